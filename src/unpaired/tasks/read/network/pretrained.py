"""The starting weights, which ``scripts/recogniser`` trains on rendered fonts."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from unpaired.core import modelfile
from unpaired.core.arrays import Array
from unpaired.nn.weights import weights_of
from unpaired.tasks.read.network.recogniser import Recogniser

FILE = Path(__file__).with_name("fonts.safetensors")


def composition(characters: Sequence[str], parts: Sequence[str]) -> Array:
    """(characters, parts): 1 for a character's letter and for each of its accents."""
    decomposed = [list(unicodedata.normalize("NFD", each)) or [""] for each in characters]
    return np.array([[part in own for part in parts] for own in decomposed], np.float32)


def write(path: Path, network: Recogniser, parts: list[str]) -> None:
    halved = {name: array.astype(np.float16) for name, array in weights_of(network).items()}
    modelfile.write(path, modelfile.Saved("recogniser", {"parts": parts}, halved))
