"""The starting weights, which ``scripts/recogniser`` trains on rendered fonts."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from unpaired.core import modelfile
from unpaired.core.arrays import Array
from unpaired.nn.weights import rebuilt, weights_of
from unpaired.tasks.read.network.recogniser import Recogniser

FILE = Path(__file__).with_name("fonts.safetensors")
UNSEEN = -4.0  # the logit of a class that no font had


def composition(characters: Sequence[str], parts: Sequence[str]) -> Array:
    """(characters, parts): 1 for a character's letter and for each of its accents."""
    decomposed = [list(unicodedata.normalize("NFD", each)) or [""] for each in characters]
    return np.array([[part in own for part in parts] for own in decomposed], np.float32)


def write(path: Path, network: Recogniser, parts: list[str]) -> None:
    halved = {name: array.astype(np.float16) for name, array in weights_of(network).items()}
    modelfile.write(path, modelfile.Saved("recogniser", {"parts": parts}, halved))


def recogniser_of(characters: Sequence[str]) -> Recogniser:
    """A network with these classes. One that no font had starts as a rare one with no shape."""
    with modelfile.read(FILE) as saved:
        parts, weights = saved.meta["parts"], dict(saved.arrays)
    made_of = composition([c.replace("ſ", "s") for c in characters], parts)
    for name in "head.weight", "head.bias":
        weights[name] = made_of @ weights[name]
    weights["head.bias"][~made_of.any(axis=1)] = UNSEEN
    return rebuilt(lambda: Recogniser(len(characters)), weights)
