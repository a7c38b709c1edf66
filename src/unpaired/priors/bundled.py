"""The languages that ship with the package, and loading a prior by name."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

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
}
FOLDER = Path(__file__).parent / "languages"


def load_prior(source: PathLike) -> Any:
    """Open a bundled language or a saved prior.

    Parameters
    ----------
    source
        A language code (en, es, de, fr, it, la or ru) or a path. ``"en"`` is English as bare
        letters; ``"en:spaced"`` and ``"en:text"`` are its other forms.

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
        return ngram.from_tables(_Language(code), form)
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
    return prior._tables.code if isinstance(prior._tables, _Language) else None


def describe(code: str) -> modelfile.Saved:
    """A language's metadata, without its counts."""
    return modelfile.Saved(ngram.KIND, json.loads((FOLDER / f"{code}.json").read_bytes()), {})


class _Language(Mapping[str, CountTable]):
    """A language's tables by form, each read when it is first used."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._read: dict[str, CountTable] = {}

    def __getitem__(self, form: str) -> CountTable:
        if form not in self._read:
            with np.load(FOLDER / f"{self.code}.npz") as arrays:
                saved = describe(self.code)._replace(arrays=arrays)
                self._read[form] = ngram.unpack_table(saved, form)
        return self._read[form]

    def __iter__(self) -> Iterator[str]:
        return iter(FORMS)

    def __len__(self) -> int:
        return len(FORMS)
