"""``unpaired repair FOLDER``."""

import json
import os
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from unpaired.core import limits
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, needing
from unpaired.core.isolation import Crash, Isolated
from unpaired.core.parallel import count_jobs, generator, spread
from unpaired.core.progress import progress_bar
from unpaired.io.text import read_bytes
from unpaired.priors.language import Language
from unpaired.tasks.repair.model import findings_of, pdf_of, repaired
from unpaired.ui import options
from unpaired.ui.terminal import show, tell

Line = dict[str, Any]


class Done(NamedTuple):
    line: Line
    pdf: bytes | None = None
    """If it was changed."""


@dataclass(frozen=True)
class Settings:
    """All that a worker needs but the file."""

    prior: Any
    seed: int
    is_check: bool

    def repair(self, data: bytes) -> Done:
        from unpaired.tasks.repair.pdf.document import Pdf

        try:
            pdf, languages = Pdf(data), Language.candidates(self.prior)
            result = repaired(pdf.text, pdf, languages, None, generator(self.seed), jobs=1)
            line = result.report.to_dict() | findings_of(result)
            return Done(line, pdf_of(result) if result.mapping and not self.is_check else None)
        except InputError as error:
            return _failed(str(error))
        except Exception as error:  # a fault of ours must not cost the other files either
            return _failed(f"it could not be repaired ({error!r:.200}); report this, with the file")


def repair_folder(
    folder: Path, output: Path | None, settings: Settings, stamp: Any, jobs: int | None, quiet: bool
) -> None:
    """Print a line of JSON for each PDF. ``stamp`` changes when the prior does.

    ``output`` gets the PDFs, unless this is a check, and a journal by which a rerun skips them.
    """
    with needing("pdf"):
        import unpaired.tasks.repair.pdf.document  # noqa: F401
    names, counts = _pdfs_in(folder, output), Counter[str]()
    run = [stamp, settings.seed, version("unpaired")]
    stamps = {name: _state_of(folder / name) + run for name in names}
    journal = output and output / ("check.jsonl" if settings.is_check else "repair.jsonl")
    target = None if settings.is_check else output
    done = {
        name: line
        for name, line in _lines_of(journal).items()
        if line.get("stamp") == stamps.get(name, ()) and "error" not in line
        if not target or (target / name).exists()
    }
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar("Repairing", len(names), not quiet))
        if journal:  # without the lines that are out of date, or were cut short
            journal.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(journal, "".join(map(_as_json, done.values())).encode())
            record = stack.enter_context(journal.open("a", buffering=1))
        worker = Isolated(settings.repair, limits.PDF_SECONDS)
        stack.callback(worker.close)
        tasks = (_contents_of(folder / name) for name in names if name not in done)
        results: Any = spread(partial(_attempt, worker), tasks, count_jobs(jobs))
        stack.enter_context(closing(results))
        for name in names:
            if not (line := done.get(name)):
                found = _saved(next(results), folder / name, target and target / name)
                line = {"file": name, **found, "stamp": stamps[name]}
                if journal:
                    record.write(_as_json(line))
            counts["refused" if "error" in line else line["verdict"]] += 1
            with bar.external_write_mode():
                show(_as_json(line))
            bar.update()
        next(results, None)
    summary = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
    tell(f"{folder}: {summary}." + f" {len(done):,} were done before." * bool(done), quiet)
    if counts["refused"] == len(names):
        raise InputError(f"{folder}: none of its PDFs could be read; each line says why")


def _pdfs_in(folder: Path, output: Path | None) -> list[str]:
    """Their paths inside it, at any depth. Those in ``output`` are an earlier run's."""
    if output:
        options.check_folder(output)
        if folder.resolve().is_relative_to(output.resolve()):
            raise InputError(
                f"{output}: it holds the input, which is never changed; choose another"
            )
    names = []
    for parent, inner, files in os.walk(folder, onerror=lambda error: tell(f"Skipped: {error}")):
        inner[:] = [n for n in inner if not output or Path(parent, n).resolve() != output.resolve()]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        names += [p.relative_to(folder).as_posix() for p in paths if p.suffix.lower() == ".pdf"]
    if not names:
        raise InputError(f"{folder}: there is no .pdf file in it; check the path")
    return sorted(names)


def _state_of(path: Path) -> list[int]:
    with suppress(OSError):
        return [(state := path.stat()).st_size, state.st_mtime_ns]
    return []


def _lines_of(journal: Path | None) -> dict[str, Line]:
    lines = {}
    for text in journal.read_bytes().splitlines() if journal and journal.exists() else ():
        with suppress(ValueError, KeyError, TypeError):
            line = json.loads(text)
            lines[line["file"]] = line
    return lines


def _contents_of(path: Path) -> bytes | Done:
    """They are read here, as a cluster's workers have none of the files."""
    try:
        if not path.is_file():
            raise InputError("it is no file, or a link that leads nowhere")
        return read_bytes(path, limits.PDF_BYTES)
    except (InputError, OSError) as error:
        return _failed(str(error))


def _attempt(worker: Isolated[bytes, Done], contents: bytes | Done) -> Done:
    try:
        return contents if isinstance(contents, Done) else worker(contents)
    except Crash:
        return _failed(
            f"it crashed the reader, or took more than {limits.PDF_SECONDS} seconds, the limit; "
            "print it to a new PDF"
        )


def _saved(done: Done, source: Path, target: Path | None) -> Line:
    """A file that needs nothing is copied, so that the output can stand in for the input."""
    if target and "error" not in done.line:
        try:
            if target.exists() and target.samefile(source):
                return _failed(
                    f"{target} is a link to it, and it is never changed; remove that"
                ).line
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, done.pdf or source.read_bytes())
        except OSError as error:
            return _failed(str(error)).line
    return done.line


def _failed(reason: str) -> Done:
    return Done({"verdict": "not_identified", "error": reason})


def _as_json(line: Line) -> str:
    return json.dumps(line) + "\n"
