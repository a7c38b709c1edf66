"""An aligner's input and results, for ``align`` and ``apply``."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming
from unpaired.io import arrays, tables, vectors
from unpaired.io.outputs import read_prose
from unpaired.io.sheets import read_sheet
from unpaired.tasks.align import lexicon
from unpaired.tasks.align.embeddings import files
from unpaired.tasks.align.embeddings.aligning import SpaceAlignment
from unpaired.tasks.align.model import Aligner, alignment_of, reordering_of
from unpaired.ui.delivery import Delivery, Write, view_of
from unpaired.ui.terminal import exit_by, tell

SUFFIXES = (*tables.SUFFIXES, ".npy")


def kind_of(*paths: Path) -> str:
    suffixes = {Path(path.name.lower().removesuffix(".gz")).suffix for path in paths}
    if ".vec" in suffixes or (".txt" in suffixes and any(map(vectors.holds_word_vectors, paths))):
        return "embeddings"
    if suffixes == {".txt"}:
        return "words"
    if any(map(tables.is_table, paths)) or all(map(arrays.is_numpy, paths)):
        return "columns"
    raise InputError(
        "the files' names do not say what to match; add --kind columns, words or embeddings"
    )


def read(path: Path, kind: str, quiet: bool, names: Sequence[object] = ()) -> Any:
    """A sheet, a text, or an array of words. A row of these ``names`` is a header."""
    if kind == "columns":
        sheet = read_sheet(path, names)
        tell(f"Read {path} as {sheet}.", quiet)
        return sheet
    if not arrays.is_numpy(path):
        return read_prose(path)
    with naming(path):
        return arrays.read_only_array(path)


def deliver_mapping(model: Aligner, source: Path, delivery: Delivery) -> None:
    alignment = alignment_of(model)
    rows = lexicon.rows_of(alignment.links, model.report_.verdict)

    def write(path: Path) -> None:
        if not arrays.is_numpy(path):
            tables.write_table(path, rows)
        elif isinstance(alignment, SpaceAlignment):
            files.write_mapped(alignment, source, path)
        else:
            decided = [link.target is not None for link in alignment.links]
            arrays.write_numpy(path, (alignment.match + 1) * decided - 1)

    if not (alignment.links or delivery.output or delivery.save):
        delivery.tell("Give -o FILE.npy for the mapped vectors, or --save for the map.")
    _deliver(model, delivery, write, tables.write_rows(rows, "\t") if rows[1:] else None, {})


def apply_to(model: Aligner, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    """Translate, reorder or map a file, and deliver that."""
    if isinstance(alignment := alignment_of(model), SpaceAlignment):
        delivery.check([".npy"], sources)
        if not delivery.output:
            raise InputError(f"{path}: the mapped vectors need a file; add -o FILE.npy")
        count = files.write_mapped(alignment, path, delivery.output)
        delivery.send(model.report_, {"vectors": count}, "", view=view_of(model))
        exit_by(model.report_.verdict)
        return
    layout, links = reordering_of(model), alignment.links
    delivery.check(SUFFIXES if layout else [".npy" if arrays.is_numpy(path) else ".txt"], sources)
    names = [link.source for link in links] if layout and layout.source_named else []
    given = read(path, model.kind_, delivery.quiet, names)
    with naming(path):
        if not layout:
            result = model.transform(given)
            text = result if isinstance(result, str) else " ".join(map(str, result))
            write = partial(_write_words, result=result)
        elif delivery.output and arrays.is_numpy(delivery.output):
            if given.texts:
                raise InputError("it has columns of text, which .npy cannot hold; write .csv")
            text, array = "", layout.array(given.array, given.names)
            write = partial(arrays.write_numpy, array=array)
        else:
            rows = list(layout.rows(given))
            text, write = tables.write_rows(rows, ","), partial(tables.write_table, rows=rows)
    _deliver(model, delivery, write, text, {"output": text} if text else {})


def _write_words(path: Path, result: Any) -> None:
    if isinstance(result, str):
        write_atomically(path, result.encode())
    else:
        arrays.write_numpy(path, result)


def _deliver(
    model: Aligner, delivery: Delivery, write: Write, text: str | None, more: dict[str, Any]
) -> None:
    found = {"mapping": model.mapping_, "confidence": model.confidence_, **more}
    found["alternatives"] = model.alternatives_
    text = "" if text is None else text.removesuffix("\n") + "\n"
    delivery.send(model.report_, found, text, write=write, view=view_of(model), save=model.save)
    exit_by(model.report_.verdict)
