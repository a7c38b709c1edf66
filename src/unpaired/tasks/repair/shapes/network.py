"""A small network that knows characters by their shapes. scripts/build_shapes.py trains it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")
# The last three classes, for whatever has none of its own.
HAN, OTHER_LETTER, SIGN = "<Chinese, Japanese or Korean>", "<another script>", "<sign>"
# Most faces draw these alike, in Latin, Greek and Cyrillic: to tell them apart is noise.
_HOMOGLYPHS = (
    "AΑА BΒВ CС EΕЕ HΗН IΙІ JЈ KΚК MΜМ NΝ OΟО PΡР SЅ TΤТ XΧХ YΥ ZΖ 3З ΓГ ΠП ΦФ "
    "aа cс eе iі jј oοо pр sѕ xх yу ëё ïї"
)


class Network(NamedTuple):
    classes: list[str]
    layers: list[tuple[Floats, Floats]]
    homoglyphs: list[list[int]]

    def log_likelihoods(self, inputs: Floats) -> Floats:
        """(glyphs, classes), in nats below the likeliest."""
        for weights, biases in self.layers[:-1]:
            inputs = np.maximum(inputs @ weights + biases, 0)
        weights, biases = self.layers[-1]
        logits = inputs @ weights + biases
        for columns in self.homoglyphs:
            logits[:, columns] = logits[:, columns].max(axis=1, keepdims=True)
        return np.asarray(logits - logits.max(axis=1, keepdims=True))


@cache
def network() -> Network:
    with np.load(WEIGHTS) as arrays:
        layers = [
            (arrays[f"weights{at}"].astype(np.float32), arrays[f"biases{at}"].astype(np.float32))
            for at in range(3)
        ]
        classes = arrays["classes"].tolist()
    return Network(
        classes, layers, [list(map(classes.index, each)) for each in _HOMOGLYPHS.split()]
    )
