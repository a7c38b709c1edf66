"""The languages that ship with the package, and loading a prior by name.

A language's counts are the sum of its layers: those of books, and those of modern sentences.
"""

import json
import operator
import os
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any, Literal

import numpy as np

from unpaired.core import modelfile, registry
from unpaired.core.atomic import PathLike
from unpaired.core.errors import InputError
from unpaired.priors import ngram
from unpaired.priors.forms import FORMS
from unpaired.priors.table import CountTable

LANGUAGES = {
    "en": "English",
    "es": "Spanish",
    "de": "German",
    "fr": "French",
    "it": "Italian",
    "la": "Latin",
    "ru": "Russian",
    "ar": "Arabic",
    "bg": "Bulgarian",
    "ca": "Catalan",
    "cs": "Czech",
    "cy": "Welsh",
    "da": "Danish",
    "el": "Greek",
    "eo": "Esperanto",
    "et": "Estonian",
    "eu": "Basque",
    "fa": "Persian",
    "fi": "Finnish",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "sk": "Slovak",
    "sv": "Swedish",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "ur": "Urdu",
    "vi": "Vietnamese",
}
FOLDER = Path(__file__).parent / "languages"
LAYERS = ("books", "sentences")
ORDER = 6  # of a language that has text enough; a thin one has less
SKETCH_ORDER = 3  # enough to tell languages apart, and a hundredth of the counts

# ``books`` is a language as format 1 knew it, and ``sketch`` has only its short n-grams.
Variant = Literal["full", "books", "sketch"]


def load_prior(source: PathLike) -> Any:
    """Open a bundled language or a saved prior.

    Parameters
    ----------
    source
        A path, or a language code as ``unpaired prior list`` gives them. ``"en"`` is English as
        bare letters; ``"en:spaced"`` and ``"en:text"`` are its other forms.

    Returns
    -------
    NGramPrior or LSTMPrior

    Raises
    ------
    InputError
        If there is no such language or file, or the file is damaged or is not a prior.

    Examples
    --------
    >>> "".join(up.load_prior("en").symbols_)
    'abcdefghijklmnopqrstuvwxyz'
    """
    if isinstance(source, str) and is_language(source):
        code, form = code_and_form(source)
        return ngram.from_tables(Tables(code), form)
    if not Path(source).exists():
        raise InputError(
            f"{source}: neither a file nor a bundled language ({', '.join(LANGUAGES)}); "
            "check the name, or make a prior with `unpaired prior build`"
        )
    with modelfile.read(source) as saved:
        if saved.kind not in registry.PRIORS:
            raise InputError(f"this is a saved {saved.kind}, not a prior; give a prior")
        return registry.class_of(saved.kind)._from_saved(saved)


def as_prior(prior: Any) -> Any:
    """``prior`` itself, or the prior that a language code or a path names."""
    return load_prior(prior) if isinstance(prior, str | os.PathLike) else prior


def is_language(name: str) -> bool:
    return name.lower().partition(":")[0] in LANGUAGES


def code_and_form(name: str) -> tuple[str, str]:
    code, _, form = name.lower().partition(":")
    if form and form not in FORMS:
        raise InputError(f"{name}: there is no such form; choose from {', '.join(FORMS)}")
    return code, form or FORMS[0]


def code_of(prior: ngram.NGramPrior) -> str | None:
    """The prior's language code, if it is a bundled one."""
    return prior._tables.code if isinstance(prior._tables, Tables) else None


def layers_of(code: str, variant: Variant = "full") -> list[Path]:
    """The files of counts that add up to a language."""
    layers = ["books"] if variant == "books" else LAYERS
    paths = (FOLDER / layer / f"{code}.npz" for layer in layers)
    return [path for path in paths if path.exists()]


@cache
def describe(code: str) -> dict[str, Any]:
    """For each form of a language, its ``order`` and ``alphabet``, which all its layers share."""
    return dict(_meta_of(layers_of(code)[0])["tables"])


def _meta_of(layer: Path) -> Any:
    return json.loads(layer.with_suffix(".json").read_bytes())


class Tables(Mapping[str, CountTable]):
    """A language's tables by form, each read when it is first used."""

    def __init__(self, code: str, variant: Variant = "full") -> None:
        self.code, self.variant = code, variant
        self._read: dict[str, CountTable] = {}

    def __getitem__(self, form: str) -> CountTable:
        if form not in self._read:
            layers = (self._layer(path, form) for path in layers_of(self.code, self.variant))
            self._read[form] = reduce(operator.add, layers)
        return self._read[form]

    def __iter__(self) -> Iterator[str]:
        return iter(FORMS)

    def __len__(self) -> int:
        return len(FORMS)

    def _layer(self, path: Path, form: str) -> CountTable:
        order = SKETCH_ORDER if self.variant == "sketch" else ORDER
        with np.load(path) as arrays:
            saved = modelfile.Saved(ngram.KIND, _meta_of(path), arrays)
            return ngram.unpack_table(saved, form, order)
