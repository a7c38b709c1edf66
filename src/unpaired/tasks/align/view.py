"""An aligner's HTML report: the two sides' statistics next to each other, and every pair."""

from typing import Any

import numpy as np
from matplotlib import colormaps

from unpaired.core.atomic import PathLike
from unpaired.tasks.align.embeddings import view
from unpaired.tasks.align.embeddings.aligning import SpaceAlignment
from unpaired.tasks.align.model import Aligner, alignment_of
from unpaired.tasks.align.verdict import SURE
from unpaired.ui.html import picture, write_page


def results(model: Aligner, items: Any, lengths: Any) -> tuple[()]:
    return ()


def write(path: PathLike, model: Aligner) -> None:
    if isinstance(alignment := alignment_of(model), SpaceAlignment):
        view.write(path, alignment)
        return
    matrices = alignment.matrices.astype(np.float32)
    reach = np.quantile(np.abs(matrices), 0.99) if matrices.size else 1
    colours = colormaps["RdBu_r"](0.5 + matrices / max(2 * reach, 1e-6), bytes=True)[..., :3]
    write_page(
        path,
        "tasks/align/view.html",
        alignment.report,
        measure="certainty" if model.kind_ == "columns" else "likeness",
        kind=model.kind_,
        pictures=[picture(pixels) for pixels in colours if pixels.size],
        shown=matrices.shape[1],
        pairs=list(zip(alignment.links, alignment.figures.tolist(), strict=True)),
        sure=SURE,
    )
