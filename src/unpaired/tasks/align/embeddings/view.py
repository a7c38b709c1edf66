"""The HTML report on two spaces: their clouds before and after, and the start of the lexicon."""

from matplotlib.figure import Figure

from unpaired.core.atomic import PathLike
from unpaired.tasks.align.embeddings.aligning import SpaceAlignment
from unpaired.tasks.align.verdict import SURE
from unpaired.ui.html import chart, write_page

LISTED = 1000  # pairs; `-o` has them all


def write(path: PathLike, alignment: SpaceAlignment) -> None:
    before, after, target = alignment.clouds.astype(float)
    figure = Figure(figsize=(7, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex="row", sharey="row")
    for row, first in zip(grid, (0, 2), strict=True):
        for axes, source, title in zip(row, (before, after), ("Before", "After"), strict=True):
            for points, label in (target, "target"), (source, "source"):
                axes.scatter(*points[:, first : first + 2].T, s=5, alpha=0.5, lw=0, label=label)
            axes.set(title=f"{title}, axes {first + 1} and {first + 2}", xticks=[], yticks=[])
    grid[0, 0].legend(frameon=False, markerscale=3)
    write_page(
        path,
        "tasks/align/embeddings/view.html",
        alignment.report,
        measure="closeness",
        step="generation",
        widths=alignment.affine.matrix.shape,
        clouds=chart(figure),
        links=alignment.links[:LISTED],
        count=len(alignment.links),
        sure=SURE,
    )
