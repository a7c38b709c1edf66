"""Aligning two tables' columns, or two texts' words."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core import modelfile
from unpaired.core.alphabet import Symbol
from unpaired.core.errors import InputError, naming, one_of, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.progress import progress_bar
from unpaired.io.sheets import Sheet
from unpaired.tasks.align.alignment import Alignment
from unpaired.tasks.align.columns import align_columns
from unpaired.tasks.align.layout import Layout, Reordering
from unpaired.tasks.align.tokens import reworded, tokens_of
from unpaired.tasks.align.words import align_words

KINDS = ("columns", "words")
STAGES = 5
_SETTINGS = ("kind", "vocabulary", "different_units", "spelling", "seed")


class Aligner(Estimator):
    """Finds which column of one table, or word of one text, is which in another.

    The two share no rows or passages. It seeks the one-to-one match P under which their
    co-occurrence statistics agree, A ≈ P B Pᵀ, by a series of linear assignments.

    Parameters
    ----------
    kind
        ``"columns"`` or ``"words"``. By default a string or a flat sequence has words.
    vocabulary
        How many of each text's commonest words to match.
    different_units
        Ignore the columns' means and spreads.
    spelling
        Let words that are spelled alike attract each other.
    jobs, seed, progress
        Threads, the source of all chance, and whether to show a progress bar.

    Attributes
    ----------
    mapping_
        Each source word or column's target. A column is its name, or else its index. One that is
        undecidable or has no partner is left out.
    confidence_, alternatives_
        For each source, the chance that its target is right, and the next best targets.
    kind_, report_
        What was aligned, and the verdict with its evidence.
    """

    def __init__(
        self,
        kind: str | None = None,
        *,
        vocabulary: int = 1000,
        different_units: bool = False,
        spelling: bool = False,
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.kind = kind
        self.vocabulary = vocabulary
        self.different_units = different_units
        self.spelling = spelling
        self.jobs = jobs
        self.seed = seed
        self.progress = progress

    def fit(self, source: Any, y: None = None, *, target: Any, known: Any = None) -> Self:
        """Align two tables (arrays or data frames) or two texts (strings or arrays of words).

        ``known`` maps a few source columns or words to their targets.
        """
        kind = _kind_of(source) if self.kind is None else one_of("kind", self.kind, KINDS)
        rng, size = generator(self.seed), whole_number("vocabulary", self.vocabulary, 2)
        try:
            pairs = dict({} if known is None else known)
        except (TypeError, ValueError):
            raise InputError("known must map sources to targets, as in {'the': 'el'}") from None
        layout, jobs = None, count_jobs(self.jobs)
        with (
            threadpool_limits(jobs, user_api="blas"),
            progress_bar("Aligning", STAGES, self.progress) as bar,
        ):
            if kind == "words":
                texts = _both(tokens_of, source, target)
                alignment = align_words(texts, size, pairs, bool(self.spelling), rng, bar.update)
            else:
                a, b = _both(Sheet.of, source, target)
                alignment = align_columns(
                    (a, b), pairs, bool(self.different_units), rng, jobs, bar.update
                )
                layout = Layout([*a.shape], [*b.shape], a.names is not None, b.names is not None)
        return self._adopt(alignment, layout)

    def transform(self, source: Any) -> Any:
        """Rows with their columns in the target's order, or a text in the target's words.

        Values are moved and never changed. Undecidable columns fill their places in one of the
        orders that fit, and a column that the source lacks is NaN. A word that is not in the
        mapping is put in brackets; among integers it is -1.
        """
        self._check_fitted()
        if self._layout:
            return self._reordering.of(source)
        if isinstance(source, str):
            words = {str(word): partner for word, partner in self.mapping_.items()}
            return reworded(source, words.get)
        if isinstance(source, Iterable) and all(isinstance(part, str) for part in source):
            return [self.transform(part) for part in source]
        return np.array([self.mapping_.get(token, -1) for token in tokens_of(source)])

    def _contents(self) -> Contents:
        _, meta, arrays = self._alignment.saved()
        meta["settings"] = modelfile.settings_of(self, *_SETTINGS)
        meta["layout"] = self._layout and asdict(self._layout)
        return meta, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        layout = saved.meta["layout"] and Layout(**saved.meta["layout"])
        return cls(**saved.meta["settings"])._adopt(Alignment.from_saved(saved), layout)

    def _adopt(self, alignment: Alignment, layout: Layout | None) -> Self:
        self._alignment, self._layout, links = alignment, layout, alignment.links
        self.kind_, self.report_ = "columns" if layout else "words", alignment.report
        self.mapping_: dict[Symbol, Symbol] = {
            link.source: link.target for link in links if link.target is not None
        }
        self.confidence_ = {link.source: link.confidence for link in links}
        self.alternatives_ = {link.source: list(link.alternatives) for link in links}
        return self

    @property
    def _reordering(self) -> Reordering:
        assert self._layout
        return Reordering(self._alignment, self._layout)


def _kind_of(source: Any) -> str:
    flat = isinstance(source, list | tuple) and all(map(np.isscalar, source[:1]))
    return (
        "words" if isinstance(source, str) or flat or getattr(source, "ndim", 2) == 1 else "columns"
    )


def _both(read: Any, source: Any, target: Any) -> tuple[Any, Any]:
    with naming("the source"):
        first = read(source)
    with naming("the target"):
        return first, read(target)
