"""The sources of evidence on what each code means.

Each takes the ``Scene`` and gives nats for every open code and option. ``inference`` adds them up.
A source that a file may have wrong counts only as far as it agrees with the rest of its font.
"""

from collections.abc import Callable

from unpaired.core.arrays import Floats
from unpaired.tasks.repair.evidence import fonts, language, shapes, words
from unpaired.tasks.repair.evidence.scene import Scene

SOURCES: dict[str, Callable[[Scene], Floats]] = {
    "frequency": language.frequency,
    "context": language.context,
    "shape": shapes.shape,
    "script": shapes.script,
    "twins": shapes.twins,
    "old map": fonts.old_map,
    "ActualText": fonts.actual_text,
    "font tables": fonts.font_tables,
    "code order": fonts.code_order,
    "code page": fonts.code_page,
    "numbers": words.numbers,
    "case": words.case,
    "vocabulary": words.vocabulary,
}
