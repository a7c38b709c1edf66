"""A repair's HTML report: each broken font's glyphs with their new text, and the text."""

from collections import defaultdict
from typing import Any

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.atomic import PathLike
from unpaired.tasks.repair.model import Repair, outcome_of
from unpaired.ui.html import picture, write_page

EXCERPT = 4000  # characters; these two keep the page small, as its pictures are inside it
MOST_GLYPHS = 1500


def results(model: Repair, items: Any, lengths: Any) -> tuple[()]:
    return ()


def write(path: PathLike, repair: Repair) -> None:
    outcome, fonts = outcome_of(repair), defaultdict(list)
    codes, pictures, texts = outcome.text.codes, outcome.text.pictures, outcome.texts
    for at in sorted(outcome.listed[:MOST_GLYPHS], key=lambda at: texts[at] or ""):
        drawn = pictures is not None and picture(np.uint8(255) * ~pictures[at, 16:84, 16:80])
        confidence = outcome.reading.confidence[at]
        fonts[codes[at].font].append((codes[at], texts[at], confidence, drawn))
    write_page(
        path,
        "tasks/repair/view.html",
        repair.report,
        fonts=fonts,
        statuses=repair.fonts,
        repaired=outcome.repaired,
        excerpt=repair.text[:EXCERPT].replace("\f", "\n").split(DOUBT),
        doubt=DOUBT,
    )
