"""Where a command's results go: files, stdout, the summary and the exit status."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from unpaired.core import registry
from unpaired.core.errors import InputError
from unpaired.core.report import Report
from unpaired.ui import options, terminal

Write = Callable[[Path], object]


@dataclass(frozen=True)
class Delivery:
    """The flags that say what is wanted."""

    output: Path | None = None
    report: Path | None = None
    as_json: bool = False
    quiet: bool = False
    save: Path | None = None

    @classmethod
    def out_of(cls, flags: dict[str, Any]) -> Self:
        """Takes its own from a command's ``flags``, which leaves the model's settings."""
        return cls(**{field.name: flags.pop(field.name, field.default) for field in fields(cls)})

    def check(self, suffixes: Iterable[str], sources: Iterable[Path | None]) -> None:
        """Refuse, before any work is done, what could not be delivered."""
        if self.output and self.output.suffix.lower() not in suffixes:
            raise InputError(f"{self.output}: unknown format; end it in {', '.join(suffixes)}")
        options.check_targets([self.output, self.save, self.report], sources)

    def tell(self, message: str) -> None:
        terminal.tell(message, self.quiet)

    def send(
        self,
        report: Report,
        found: Mapping[str, Any],
        text: str,
        *,
        write: Write | None = None,
        view: Write,
        save: Write | None = None,
    ) -> None:
        """Make every write even if another fails, since a fit is costly to repeat.

        ``found`` is for ``--json``, and ``text`` for stdout where there is neither that nor ``-o``.
        """
        self.tell(str(report))
        with ExitStack() as writes:
            if self.as_json:
                writes.callback(terminal.show, json.dumps({**report.to_dict(), **found}) + "\n")
            elif not self.output:
                writes.callback(terminal.show, text)
            for path, writer in (self.report, view), (self.output, write), (self.save, save):
                if path and writer:
                    writes.callback(writer, path)


def view_of(model: Any, *results: Any) -> Write:
    """The HTML report, whose libraries are slow to import and so are not until it is written."""

    return lambda path: registry.task_of(model).module("view").write(path, model, *results)
