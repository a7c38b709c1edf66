"""``unpaired classify``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.priors import resolve_prior, summary_of

APPLY_TAKES = {"jobs", "device", "independent", "sequence", "group", "ignore", "initial", "format"}


@click.command()
@click.argument("items", type=options.EXISTING)
@click.option(
    "--prior",
    required=True,
    metavar="PRIOR",
    help="A language code, a saved prior, or a file or folder of example outputs.",
)
@options.of_sequences
@options.formats(options.AUDIO_FORMATS, "Of the annotation files, for audio. [default: csv]")
@click.option("--unknown", is_flag=True, help="Label as unknown any class that the prior lacks.")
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
@options.output(
    "Write the labels here instead of to stdout: .npy, .csv, .tsv or .txt; for audio, a folder.",
    options.FILE_OR_FOLDER,
)
@options.encoding
@options.of_a_task
@options.device
@options.cluster
def classify(
    items: Path, prior: str, labels: Path | None, initial: Path | None, **flags: Any
) -> None:
    """Train a classifier on sequences of unlabelled items, and label them.

    ITEMS is a table or array with an item in each row, a folder of images, or recordings of
    sounds with pauses between them.
    """
    from unpaired.priors.ngram import table_of
    from unpaired.tasks.classify.labels import read_labels, read_probabilities
    from unpaired.tasks.classify.results import Source

    delivery = Delivery.out_of(flags)
    layout = {name: flags.pop(name) for name in ("sequence", "group", "ignore", "format")}
    fitted = resolve_prior(prior)
    source = Source.read(items, delivery, [labels, initial], prior=Path(prior), **layout)
    delivery.tell(f"The prior has {summary_of(fitted)}.")
    count, alphabet = len(source.file.items), table_of(fitted).alphabet
    known = labels and read_labels(labels, count, source.file.names, alphabet)
    probabilities = initial and read_probabilities(initial, count, alphabet)

    from unpaired.nn.devices import choose_device
    from unpaired.tasks.classify.model import SequenceClassifier, infer, remember_audio

    flags["device"] = choose_device(flags["device"])
    model = SequenceClassifier(fitted, progress=not delivery.quiet, **flags)
    data, groups = source.file.items, source.file.groups
    with naming(items):
        model.fit(data, labels=known, groups=groups, initial=probabilities)
    if source.recordings:
        remember_audio(model, source.recordings.analysis)
    source.deliver(model, infer(model, data, groups, probabilities), delivery)


def apply(
    model: Any,
    path: Path,
    delivery: Delivery,
    sources: list[Path],
    independent: bool,
    initial: Path | None,
    **layout: Any,
) -> None:
    from unpaired.tasks.classify.labels import read_probabilities
    from unpaired.tasks.classify.model import infer, state_of
    from unpaired.tasks.classify.results import Source

    state = state_of(model)
    source = Source.read(path, delivery, [*sources, initial], state=state, **layout)
    items = source.file.items
    probabilities = initial and read_probabilities(initial, len(items), state.given_alphabet)
    with naming(path):
        inference = infer(model, items, source.file.groups, probabilities, independent)
    if not (independent or inference.in_context):
        delivery.tell("The items' order contradicts the prior; each was judged alone.")
    source.deliver(model, inference, delivery)
