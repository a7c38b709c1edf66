"""``unpaired classify``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.priors import resolve_prior, summary_of

APPLY_TAKES = {"jobs", "device", "independent"}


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
    "--method",
    type=click.Choice(["likelihood", "ngram", "adversarial"]),
    default="likelihood",
    show_default=True,
    help="The objective. The default is the most accurate.",
)
@click.option(
    "--start",
    type=click.Choice(["clusters", "random"]),
    default="clusters",
    show_default=True,
    help="Start from named clusters, or leave all to the objective as the paper does.",
)
@options.steps("Training updates. [default: by the method and the number of items]")
@options.save
@options.seed
@options.output("Write the labels here instead of to stdout: .npy, .csv, .tsv or .txt.")
@options.encoding
@options.of_a_task
@options.device
@options.cluster
def classify(
    items: Path,
    prior: str,
    labels: Path | None,
    method: str,
    start: str,
    steps: int | None,
    seed: int,
    jobs: int | None,
    device: str,
    **wanted: Any,
) -> None:
    """Train a classifier on a sequence of unlabelled items, and label them.

    ITEMS is an .npy, .npz, idx or CSV file with an item in each row, or a folder of images.
    """
    from unpaired.priors.ngram import table_of
    from unpaired.tasks.classify.labels import SUFFIXES, read_labels
    from unpaired.tasks.classify.results import deliver_labels
    from unpaired.ui.items import read

    delivery = Delivery(**wanted)
    delivery.check(SUFFIXES, [items, labels, Path(prior)])
    fitted, source = resolve_prior(prior), read(items, delivery)
    delivery.tell(f"The prior has {summary_of(fitted)}.")
    known = labels and read_labels(
        labels, len(source.items), source.names, table_of(fitted).alphabet
    )

    from unpaired.nn.devices import choose_device
    from unpaired.tasks.classify.model import SequenceClassifier

    model = SequenceClassifier(
        fitted,
        method=method,
        start=start,
        steps=steps,
        device=choose_device(device),
        jobs=jobs,
        seed=seed,
        progress=not delivery.quiet,
    )
    with naming(items):
        model.fit(source.items, labels=known)
    deliver_labels(model, source, False, delivery)


def apply(
    model: Any, path: Path, delivery: Delivery, sources: list[Path], independent: bool
) -> None:
    from unpaired.tasks.classify.labels import SUFFIXES
    from unpaired.tasks.classify.results import deliver_labels
    from unpaired.ui.items import read

    delivery.check(SUFFIXES, sources)
    source = read(path, delivery)
    with naming(path):
        source = source._replace(items=model._as_fitted(source.items))
    deliver_labels(model, source, independent, delivery)
