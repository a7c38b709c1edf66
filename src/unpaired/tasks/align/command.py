"""``unpaired align``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError, naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery

APPLY_TAKES = set[str]()
IDLE = {
    "columns": ["spelling", "vocabulary"],
    "words": ["different_units"],
    "embeddings": ["different_units", "spelling", "vocabulary"],
}


@click.command()
@click.argument("source", type=options.EXISTING_FILE)
@click.argument("target", type=options.EXISTING_FILE)
@click.option(
    "--kind",
    type=click.Choice(["columns", "words", "embeddings"]),
    help="What to match. [default: columns for tables and .npy, words for .txt, embeddings for "
    "word vectors]",
)
@options.number("--vocabulary", "How many of the commonest words to match.", least=2, default=1000)
@options.known("Rows of source,target.")
@click.option("--spelling", is_flag=True, help="Let words that are spelled alike attract.")
@click.option("--different-units", is_flag=True, help="Ignore the columns' means and spreads.")
@options.output(
    "Write the mapping here: .tsv or .csv; or .npy for each column's index in the target, or for "
    "the mapped vectors."
)
@options.save
@options.seed
@options.encoding
@options.of_a_task
def align(
    source: Path, target: Path, kind: str | None, known: Path | None, **settings: Any
) -> None:
    """Match the columns, words or embeddings of SOURCE to those of TARGET.

    The two need share no rows, passages or items. `apply` then reorders, translates or maps more.
    """
    from unpaired.tasks.align import results
    from unpaired.tasks.align.embeddings import files
    from unpaired.tasks.align.lexicon import read_pairs
    from unpaired.tasks.align.model import Aligner

    kind = kind or results.kind_of(source, target)
    options.no_effect(IDLE[kind], f"on {kind}")
    delivery = Delivery.out_of(settings)
    delivery.check(results.SUFFIXES[: -1 if kind == "words" else None], [source, target, known])
    listed = read_pairs(known) if known else []
    pairs = dict(reversed(listed))  # of several targets for one word, the first counts
    if kind == "columns" and (twice := [a for a, b in listed if pairs[a] != b]):
        raise InputError(f"{known}: it gives the column {twice[0]!r} two targets; keep one")
    sides = [
        files.read(path, delivery.output)
        if kind == "embeddings"
        else results.read(path, kind, delivery.quiet)
        for path in (source, target)
    ]
    with naming(f"{source} and {target}"):
        model = Aligner(kind, progress=not delivery.quiet, **settings)
        model.fit(sides[0], target=sides[1], known=pairs)
    results.deliver_mapping(model, source, delivery)


def apply(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    from unpaired.tasks.align import results

    results.apply_to(model, path, delivery, sources)
