"""``unpaired adapt``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery

APPLY_TAKES = {"jobs", "device", "cluster"}


@click.command()
@click.argument("images", type=options.EXISTING)
@click.option(
    "--prior",
    required=True,
    type=options.EXISTING,
    metavar="PRIOR",
    help="A prior from `prior build --kind lstm`, or clean images to train one on.",
)
@options.steps("Steps for each image. [default: 50]")
@options.save
@options.seed
@options.output("Write the images here, as .npy, on the scale of the prior's.")
@options.encoding
@options.of_a_task
@options.device
@options.cluster
def adapt(images: Path, prior: Path, steps: int | None, **settings: Any) -> None:
    """Undo an unknown shift, such as inversion or blur, in each image alone.

    IMAGES is an .npy, .npz, idx or CSV file with an image in each row, one image, or a folder.
    """
    from unpaired.ui import items

    delivery = Delivery.out_of(settings)
    settings["progress"] = not delivery.quiet
    items.check_for_array(delivery, images, prior)
    source = items.read(images, delivery).items.array

    from unpaired.core.modelfile import is_model_file
    from unpaired.core.parallel import CLUSTER
    from unpaired.nn.devices import choose_device
    from unpaired.priors import lstm
    from unpaired.priors.bundled import load_prior
    from unpaired.tasks.adapt.model import Adapter

    if not CLUSTER.get():  # whose workers look for themselves
        choose_device(settings["device"])
    if prior.is_file() and is_model_file(prior):
        fitted = load_prior(prior)
        if CLUSTER.get():
            options.no_effect(["jobs"], "on a cluster's workers")
    else:
        examples = items.read(prior, delivery).items
        with naming(f"{images} and {prior}"):  # before the minutes that training takes
            lstm.Scale(examples.shape, 0, 1).check(source)
        with naming(prior):
            fitted = lstm.LSTMPrior(**settings).fit(examples.array)
    if not (_is_text(images) or _is_text(prior)):
        options.no_effect(["encoding"], "where no input is text")
    with naming(prior):
        lstm.model_of(fitted)
    items.deliver_transform(Adapter(fitted, steps=steps, **settings), images, source, delivery)


def apply(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    from unpaired.ui import items

    items.check_for_array(delivery, *sources)
    items.deliver_transform(model, path, items.read(path, delivery).items.array, delivery)


def _is_text(path: Path) -> bool:
    from unpaired.core.modelfile import is_model_file
    from unpaired.io import arrays, images

    kinds = Path.is_dir, arrays.is_numpy, images.is_image, is_model_file
    return not any(is_kind(path) for is_kind in kinds)
