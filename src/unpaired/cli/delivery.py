"""What a command does with a model's results: files, stdout, the summary and the exit status."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unpaired.cli import options
from unpaired.errors import InputError

if TYPE_CHECKING:
    from unpaired.formats.items import ItemFile
    from unpaired.tasks.classify import SequenceClassifier


@dataclass(frozen=True)
class Delivery:
    """Every write is made even if another fails, since a fit is costly to repeat."""

    output: Path | None
    report: Path | None
    as_json: bool
    quiet: bool
    save: Path | None = None

    def check_for_labels(self, *sources: Path | None) -> None:
        from unpaired.formats.labels import SUFFIXES

        self.check(SUFFIXES, sources)

    def check_for_array(self, *sources: Path | None) -> None:
        if not self.output:
            raise InputError("the result is an array; say where to write it with -o FILE.npy")
        self.check([".npy"], sources)

    def read(self, path: Path) -> "ItemFile":
        from unpaired.formats.items import read_items

        source = read_items(path)
        options.tell(f"Read {path} as {source.reading}.", self.quiet)
        return source

    def labels(self, model: "SequenceClassifier", source: "ItemFile", independent: bool) -> None:
        """Label the items, and deliver that."""
        from unpaired.alphabet import Alphabet
        from unpaired.formats.labels import Labelling
        from unpaired.views.classes import write_classes

        items, report = source.items, model.report_
        options.tell(str(report), self.quiet)
        with ExitStack() as writes:
            if self.save:
                writes.callback(model.save, self.save)
            posteriors, in_context = model._infer(items, independent)
            if not (independent or in_context):
                options.tell(
                    "The items' order contradicts the prior; each was judged alone.", self.quiet
                )
            labels, alphabet = (
                model.classes_[posteriors.argmax(axis=1)],
                Alphabet.of([model.classes_]),
            )
            text = "\n".join(map(alphabet.spell, items.split(labels)))
            if self.as_json:
                writes.callback(click.echo, json.dumps({**report.to_dict(), "output": text}))
            elif not self.output:
                writes.callback(click.echo, text)
            if self.report:
                writes.callback(write_classes, self.report, model, items, posteriors)
            if self.output:
                result = Labelling(
                    labels, posteriors.max(axis=1), source.names, text, report.verdict
                )
                writes.callback(result.write, self.output)
        options.exit_by(report.verdict)

    def array(self, model: Any, given: Any, result: Any) -> None:
        """Deliver the ``result`` of transforming the rows ``given``."""
        from unpaired.formats.arrays import write_numpy
        from unpaired.views.transformed import write_transformed

        assert self.output
        options.tell(str(model.report_), self.quiet)
        with ExitStack() as writes:
            if self.save:
                writes.callback(model.save, self.save)
            if self.as_json:
                writes.callback(click.echo, json.dumps(model.report_.to_dict()))
            if self.report:
                writes.callback(write_transformed, self.report, model, given, result)
            writes.callback(write_numpy, self.output, result)
        options.exit_by(model.report_.verdict)

    def check(self, suffixes: Iterable[str], sources: Iterable[Path | None]) -> None:
        if self.output and self.output.suffix.lower() not in suffixes:
            raise InputError(f"{self.output}: unknown format; end it in {', '.join(suffixes)}")
        options.check_targets([self.output, self.save, self.report], sources)


def delivery_options(result: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The flags of every command that runs a model. ``result`` is the help for ``-o``."""
    output = click.option("-o", "--output", type=options.FILE_OR_FOLDER, help=result)
    shared = (output, options.report, options.as_json, options.jobs, options.device, options.quiet)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(shared):
            command = option(command)
        return command

    return decorate
