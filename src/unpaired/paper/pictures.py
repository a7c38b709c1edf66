"""The paper's kind of picture: rows of digits."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from unpaired.core.arrays import Array

COLUMNS = 12  # as many digits as fit the figure's width


def rows_of_digits(rows: Mapping[str, Array]) -> Figure:
    """The first images of each set, from 0 to 255, beside its name."""
    figure = Figure(figsize=(8, 0.56 * len(rows) + 0.1), layout="constrained")
    panels = figure.subplots(len(rows), squeeze=False)[:, 0]
    for axes, (name, images) in zip(panels, rows.items(), strict=True):
        axes.imshow(np.hstack(list(images[:COLUMNS].reshape(-1, 28, 28))), "gray", vmin=0, vmax=255)
        axes.set(xticks=[], yticks=[], anchor="E")
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    return figure
