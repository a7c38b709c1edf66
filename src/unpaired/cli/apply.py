"""``unpaired apply``."""

from pathlib import Path
from typing import Any

import click

from unpaired.cli import options
from unpaired.cli.delivery import Delivery, delivery_options
from unpaired.errors import InputError, naming


@click.command()
@click.argument("model", type=options.EXISTING_FILE)
@click.argument("items", type=options.EXISTING, metavar="INPUT")
@click.option("--independent", is_flag=True, help="The items are not a sequence: judge each alone.")
@delivery_options("Write the result here: .npy, or for labels also .csv, .tsv or .txt.")
def apply(
    model: Path, items: Path, independent: bool, jobs: int | None, device: str, **wanted: Any
) -> None:
    """Label, adapt or translate new items with a saved model.

    The verdict is the one on its training, except that an adapter judges the new images.
    """
    from unpaired.tasks.classify import SequenceClassifier
    from unpaired.tasks.loading import load

    delivery, loaded = Delivery(**wanted), load(model)
    if not hasattr(loaded, "set_params"):
        raise InputError(f"{model}: this is a prior, not a model; make one with --save")
    loaded.set_params(jobs=jobs, device=device, progress=not delivery.quiet)
    if isinstance(loaded, SequenceClassifier):
        delivery.check_for_labels(model, items)
        source = delivery.read(items)
        with naming(items):
            source = source._replace(items=source.items.shaped_like(loaded.item_shape_))
        delivery.labels(loaded, source, independent)
        return
    delivery.check_for_array(model, items)
    rows = delivery.read(items).items.array
    rows = rows[:, 0] if rows.shape[1:] == (1,) else rows  # a column may be labels
    with naming(items):
        result = loaded.transform(rows)
    delivery.array(loaded, rows, result)
