"""``unpaired classify`` and ``unpaired apply``."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unpaired.cli import options
from unpaired.cli.prior import resolve_prior, summary_of
from unpaired.errors import InputError, naming

if TYPE_CHECKING:
    from unpaired.formats.items import ItemFile
    from unpaired.tasks.classify import SequenceClassifier


@dataclass(frozen=True)
class Delivery:
    """Where a classifier's results go."""

    output: Path | None
    report: Path | None
    as_json: bool
    quiet: bool
    save: Path | None = None

    def check(self, *sources: Path | None) -> None:
        from unpaired.formats.labels import SUFFIXES

        if self.output and self.output.suffix.lower() not in SUFFIXES:
            raise InputError(f"{self.output}: unknown format; end it in {', '.join(SUFFIXES)}")
        options.check_targets([self.output, self.save, self.report], sources)

    def read(self, path: Path) -> "ItemFile":
        from unpaired.formats.items import read_items

        source = read_items(path)
        options.tell(f"Read {path} as {source.reading}.", self.quiet)
        return source

    def deliver(self, model: "SequenceClassifier", source: "ItemFile", independent: bool) -> None:
        """Label the items, write all that was asked for, and end with the verdict's status."""
        from unpaired.alphabet import Alphabet
        from unpaired.formats.labels import Labelling
        from unpaired.views.classes import write_classes

        items, report = source.items, model.report_
        options.tell(str(report), self.quiet)
        # The stack makes every write even if something else fails: a fit is costly to repeat.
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


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    shared = (
        options.output,
        options.report,
        options.as_json,
        options.jobs,
        options.device,
        options.quiet,
    )
    for option in reversed(shared):
        command = option(command)
    return command


@click.command()
@click.argument("items", type=options.EXISTING)
@click.option(
    "--prior",
    required=True,
    metavar="PRIOR",
    help="A language code, a saved prior, or a file of example outputs.",
)
@click.option(
    "--labels",
    type=options.EXISTING_FILE,
    metavar="CSV",
    help="A few known labels, as rows of item,label. An item is its position from 0 or its file.",
)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    metavar="N",
    help="Training updates. [default: 600 to 3200, by the number of items]",
)
@options.save
@options.seed
@_shared_options
def classify(
    items: Path,
    prior: str,
    labels: Path | None,
    steps: int | None,
    seed: int,
    jobs: int | None,
    device: str,
    **wanted: Any,
) -> None:
    """Train a classifier on a sequence of unlabelled items, and label them.

    ITEMS is an .npy, .npz, idx or CSV file with an item in each row, or a folder of images.
    """
    from unpaired.formats.labels import read_labels
    from unpaired.priors.ngram import table_of

    delivery = Delivery(**wanted)
    delivery.check(items, labels, Path(prior))
    fitted, source = resolve_prior(prior), delivery.read(items)
    options.tell(f"The prior has {summary_of(fitted)}.", delivery.quiet)
    known = labels and read_labels(
        labels, len(source.items), source.names, table_of(fitted).alphabet
    )

    from unpaired.solvers.devices import choose_device
    from unpaired.tasks.classify import SequenceClassifier

    model = SequenceClassifier(
        fitted,
        steps=steps,
        device=choose_device(device),
        jobs=jobs,
        seed=seed,
        progress=not delivery.quiet,
    )
    with naming(items):
        model.fit(source.items, labels=known)
    delivery.deliver(model, source, independent=False)


@click.command()
@click.argument("model", type=options.EXISTING_FILE)
@click.argument("items", type=options.EXISTING, metavar="INPUT")
@click.option("--independent", is_flag=True, help="The items are not a sequence: judge each alone.")
@_shared_options
def apply(
    model: Path, items: Path, independent: bool, jobs: int | None, device: str, **wanted: Any
) -> None:
    """Label new items with a saved model. The verdict is the one on its training."""
    from unpaired.tasks.classify import SequenceClassifier
    from unpaired.tasks.loading import load

    delivery = Delivery(**wanted)
    delivery.check(model, items)
    loaded = load(model)
    if not isinstance(loaded, SequenceClassifier):
        raise InputError(f"{model}: this is a prior, not a model; make one with `classify --save`")
    source = delivery.read(items)
    with naming(items):
        source = source._replace(items=source.items.shaped_like(loaded.item_shape_))
    delivery.deliver(loaded.set_params(jobs=jobs, device=device), source, independent)
