"""``unpaired apply``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError, naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.terminal import exit_by


@click.command()
@click.argument("model", type=options.EXISTING_FILE)
@click.argument(
    "items", type=click.Path(exists=True, allow_dash=True, path_type=Path), metavar="INPUT"
)
@click.option("--independent", is_flag=True, help="The items are not a sequence: judge each alone.")
@options.output(
    "Write the result here: .npy, .csv, .tsv or .txt; for pages, a folder.", options.FILE_OR_FOLDER
)
@options.of_a_task
@options.device
@options.cluster
def apply(
    model: Path, items: Path, independent: bool, jobs: int | None, device: str, **wanted: Any
) -> None:
    """Label, decipher, read, reorder, adapt or translate new input with a saved model.

    The verdict is on its training. A classifier also checks the input's units, and an adapter, a
    key or a page reader judges the input itself.
    """
    from unpaired.core.loading import load
    from unpaired.io import tables
    from unpaired.io.scans import pages_of
    from unpaired.tasks.align import results as aligned
    from unpaired.tasks.align.model import Aligner
    from unpaired.tasks.classify import labels
    from unpaired.tasks.decipher import results as plaintext
    from unpaired.tasks.decipher.model import Decipherer
    from unpaired.tasks.read import results as transcripts
    from unpaired.tasks.read.model import PageReader
    from unpaired.ui.items import check_for_array, deliver_array, deliver_labels, read

    if model.suffix.lower() in tables.SUFFIXES:
        raise InputError(f"{model}: not a saved model; to use a key, run `decipher --known`")
    delivery, loaded = Delivery(**wanted), load(model)
    if not hasattr(loaded, "set_params"):
        raise InputError(f"{model}: this is a prior, not a model; make one with --save")
    if independent and not hasattr(loaded, "predict_proba"):
        raise InputError(f"{model}: --independent is for a classifier; leave it out")
    if str(items) == "-" and not isinstance(loaded, Decipherer):
        raise InputError(f"{model}: only a cipher's key reads standard input; give a file")
    if isinstance(loaded, Decipherer):
        delivery.check(plaintext.SUFFIXES, [model, items])
        name, text = plaintext.read_cipher(items)
        with naming(name):
            result = loaded._apply(text)
        exit_by(plaintext.deliver(loaded, name, result, delivery))
        return
    if isinstance(loaded, Aligner):
        aligned.apply_to(loaded, items, delivery, [model, items])
        return
    if isinstance(loaded, PageReader):
        transcripts.check(pages := pages_of(items), delivery, [model])
        loaded.set_params(jobs=jobs, progress=not delivery.quiet)
        transcripts.deliver(loaded, pages, {}, delivery)
        return
    loaded.set_params(jobs=jobs, device=device, progress=not delivery.quiet)
    if hasattr(loaded, "predict_proba"):
        delivery.check(labels.SUFFIXES, [model, items])
        source = read(items, delivery)
        with naming(items):
            source = source._replace(items=loaded._as_fitted(source.items))
        deliver_labels(loaded, source, independent, delivery)
        return
    check_for_array(delivery, model, items)
    rows = read(items, delivery).items.array
    rows = rows[:, 0] if rows.shape[1:] == (1,) else rows  # a column may be labels
    with naming(items):
        result = loaded.transform(rows)
    deliver_array(loaded, rows, result, delivery)
