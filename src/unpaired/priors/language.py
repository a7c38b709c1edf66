"""A prior as a cipher sees it: in whichever form suits the way the cipher is written."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.alphabet import as_symbols
from unpaired.core.errors import InputError, one_of
from unpaired.core.estimator import Contents
from unpaired.core.report import Finding, grade
from unpaired.priors import bundled, ngram
from unpaired.priors.cache import compile_language, compile_table
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import fold_table, script_of
from unpaired.priors.forms import in_form
from unpaired.priors.ngram import VERBATIM, NGramPrior, forms_of, from_tables, table_of
from unpaired.priors.table import CountTable

RESAMPLED = 1_000_000  # characters drawn to count again without spaces: a long book's worth


@dataclass(frozen=True)
class Language:
    """A bundled language's ``code``, or else a ``prior``, and the ``form`` that it was given in."""

    code: str | None
    form: str | None
    prior: NGramPrior | None = None
    variant: bundled.Variant = "full"

    @classmethod
    def of(cls, prior: Any) -> Self:
        """From a prior, its path or a language code. A code's counts are not read."""
        if isinstance(prior, str) and bundled.is_language(prior):
            return cls(*bundled.code_and_form(prior))
        table_of(prior := bundled.as_prior(prior))
        code = bundled.code_of(prior)
        return cls(code, prior.form, None if code else prior)

    @classmethod
    def candidates(cls, prior: Any) -> list[Self]:
        """The one that is given, or with none, all the bundled ones: shortlist before loading."""
        return [cls.of(each) for each in (bundled.LANGUAGES if prior is None else [prior])]

    def contents(self) -> Contents:
        """Its part of a model's file. A bundled language is saved by its code."""
        prior, arrays = ngram.to_saved(self.prior)[1:] if self.prior else ({}, {})
        language = {"code": self.code, "form": self.form, "variant": self.variant}
        return {"language": language, "prior": prior}, modelfile.nest("prior", arrays)

    @classmethod
    def from_saved(cls, saved: modelfile.Saved) -> Self:
        code, form = saved.meta["language"]["code"], saved.meta["language"]["form"]
        if code is not None:
            named = cls.of(f"{one_of('language', code, bundled.LANGUAGES)}:{form}")
            # A model of format 1 was fitted with the books alone, and so goes on with them.
            return replace(named, variant=saved.meta["language"].get("variant", "books"))
        own = saved._replace(meta=saved.meta["prior"], arrays=modelfile.part("prior", saved.arrays))
        return cls.of(ngram.from_saved(own))

    def as_prior(self) -> NGramPrior | str:
        """As an estimator takes it."""
        return self.prior or f"{self.code}:{self.form}"

    @property
    def name(self) -> str:
        return bundled.LANGUAGES[self.code] if self.code else "the prior's language"

    @property
    def script(self) -> str:
        """As Unicode names it, such as ``LATIN``. A bundled language's counts are not read."""
        if self.code:
            letters = bundled.describe(self.code)["letters"]["alphabet"]
            return script_of(next(filter(str.isalpha, letters)))
        return script_of(self.commonest_letter)

    @property
    def sketch(self) -> Self:
        """A bundled language with trigrams only, which loads in a moment. Any other is itself."""
        return replace(self, variant="sketch") if self.code else self

    @property
    def commonest_letter(self) -> str:
        bare = self.in_fold("bare")
        letters = bare.alphabet.array
        return str(letters[(bare.frequencies * np.char.isalpha(letters)).argmax()])

    def judge(self, fit: float, good: float, some: float, advice: str = "") -> Finding:
        """Whether a text reads like it. ``advice`` is for one that does not."""
        manner = "reads" if fit >= good else "partly reads" if fit >= some else "does not read"
        return Finding(
            grade(fit >= good, fit >= some),
            f"The text {manner} like {self.name}: it fits {fit:.2f}, where ordinary prose fits "
            f"about 1 and letters in no order 0 or less. {advice * (fit < some)}".strip(),
        )

    def as_given(self) -> CompiledPrior:
        if self.code and self.form:
            return compile_language(self.code, self.form, self.variant)
        return compile_table(table_of(self.prior))

    def in_form(self, form: str) -> CompiledPrior | None:
        """As ``"letters"`` or ``"spaced"``, if it can be had so."""
        if self.code:
            return compile_language(self.code, form, self.variant)
        assert self.prior
        if form in forms_of(self.prior):
            return compile_table(table_of(self.prior.with_form(form)))
        if self.as_given().space is not None and self.as_given().alphabet.unit == "characters":
            return self.as_given() if form == "spaced" else _unspaced(table_of(self.prior))
        return self.as_given() if form == "letters" else None

    def in_fold(self, name: str) -> CompiledPrior:
        """A fold of the fullest text that the prior has."""
        if self.code:
            return compile_language(self.code, name, self.variant)
        assert self.prior
        forms = forms_of(self.prior)
        table = table_of(self.prior.with_form(forms[-1]) if forms else self.prior)
        if table.alphabet.unit != "characters" or " " not in table.alphabet.symbols:
            raise InputError(
                "the prior is not of text with word spaces; build it from such a text, as it is"
            )
        return _folded(table, name)


@lru_cache(6)
def _folded(table: CountTable, name: str) -> CompiledPrior:
    return CompiledPrior.of(fold_table(table, name))


@lru_cache(4)
def _unspaced(table: CountTable) -> CompiledPrior:
    """Counts of spaced text do not give those of its letters, but a long sample from them does."""
    text = str(from_tables({VERBATIM: table}, VERBATIM).sample(RESAMPLED, seed=0))
    letters = in_form(text, "letters") if text.swapcase() != text else text.replace(" ", "")
    return CompiledPrior.of(CountTable.count([as_symbols(letters)], table.order))
