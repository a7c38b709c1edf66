"""``unpaired apply``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core import registry
from unpaired.core.errors import InputError
from unpaired.ui import options
from unpaired.ui.delivery import Delivery


@click.command()
@click.argument("model", type=options.EXISTING_FILE)
@click.argument(
    "items", type=click.Path(exists=True, allow_dash=True, path_type=Path), metavar="INPUT"
)
@click.option("--independent", is_flag=True, help="The items are not a sequence: judge each alone.")
@options.of_sequences
@options.line_images
@options.formats(
    [*options.AUDIO_FORMATS, *options.PAGE_FORMATS],
    "Of audio's annotations [default: csv], or to write beside a page's text [default: hocr].",
)
@options.output(
    "Write the result here: .npy, .csv, .tsv or .txt; for pages or audio, a folder.",
    options.FILE_OR_FOLDER,
)
@options.encoding
@options.of_a_task
@options.device
@options.cluster_address
def apply(model: Path, items: Path, **flags: Any) -> None:
    """Label, decipher, read, reorder, adapt or translate new input with a saved model.

    A classifier, an adapter, a key and a page reader judge the new input. For the others the
    verdict is on their training.
    """
    from unpaired.core.loading import load
    from unpaired.core.parallel import on_cluster

    if model.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"{model}: not a saved model; to use a key, run `decipher --known`")
    delivery, loaded = Delivery.out_of(flags), load(model)
    if (kind := registry.kind_of(loaded)) in registry.PRIORS:
        raise InputError(f"{model}: this is a prior, not a model; make one with --save")
    command = registry.task_of(loaded).module("command")
    if flags["independent"] and "independent" not in command.APPLY_TAKES:
        raise InputError(f"{model}: --independent is for a classifier; leave it out")
    if str(items) == "-" and "-" not in command.APPLY_TAKES:
        raise InputError(f"{model}: only a cipher's key reads standard input; give a file")
    options.no_effect(flags.keys() - command.APPLY_TAKES, f"on a saved {kind}")
    taken = {name: value for name, value in flags.items() if name in command.APPLY_TAKES}
    settings = {name: taken.pop(name) for name in ("jobs", "device") if name in taken}
    loaded.set_params(progress=not delivery.quiet, **settings)
    with on_cluster(taken.pop("cluster", None)):
        command.apply(loaded, items, delivery, [model, items], **taken)
