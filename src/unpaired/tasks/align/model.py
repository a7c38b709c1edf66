"""Aligning two tables' columns, two texts' words, or two spaces of embeddings."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core import modelfile
from unpaired.core.errors import InputError, naming, one_of, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.io.sheets import Sheet
from unpaired.io.vectors import Vectors
from unpaired.tasks.align.alignment import Alignment
from unpaired.tasks.align.columns import align_columns
from unpaired.tasks.align.embeddings.aligning import SpaceAlignment, align_embeddings
from unpaired.tasks.align.lexicon import Link
from unpaired.tasks.align.reordering import Reordering
from unpaired.tasks.align.tokens import reworded, tokens_of
from unpaired.tasks.align.words import align_words

KINDS = ("columns", "words", "embeddings")
STAGES = 5  # of the progress bar


class Aligner(Estimator):
    """Finds which column of one table, or word of one text, is which in another.

    The two share no rows or passages. It seeks the one-to-one match P under which their
    co-occurrence statistics agree, A ≈ P B Pᵀ, by a series of linear assignments. For two spaces
    of embeddings it seeks the rotation that lays one cloud of vectors on the other.

    Parameters
    ----------
    kind
        ``"columns"``, ``"words"`` or ``"embeddings"``. By default a string or a flat sequence has
        words, and a table has columns.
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
        undecidable or has no partner is left out, and so are vectors with no names.
    confidence_, alternatives_
        For each source, the chance that its target is right, and the next best targets.
    kind_, report_
        What was aligned, and the verdict with its evidence.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal([0, 5, 9], size=(400, 3))
    >>> model = up.Aligner().fit(rows[:200], target=rows[200:, ::-1])
    >>> model.mapping_, model.report_.verdict
    ({0: 2, 1: 1, 2: 0}, 'identified')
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
        self.kind, self.vocabulary = kind, vocabulary
        self.different_units, self.spelling = different_units, spelling
        self.jobs, self.seed, self.progress = jobs, seed, progress

    def fit(self, source: Any, y: None = None, *, target: Any, known: Any = None) -> Self:
        """Align two tables, two texts or two sets of vectors.

        Parameters
        ----------
        source, target
            Arrays or data frames; or strings, or 1-D arrays of words or integers. Vectors are
            rows, and may be named by a data frame's index or a dict's keys.
        y
            Ignored; it is for pipelines.
        known
            A mapping from a few source columns or words to their targets. A vector is its name,
            or else its row's index.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a side is too short or past a limit, or ``known`` names a column that it lacks.

        Examples
        --------
        >>> rows = np.random.default_rng(0).normal([0, 0, 9], size=(400, 3))
        >>> up.Aligner().fit(rows[:200], target=rows[200:], known={0: 1}).mapping_
        {0: 1, 1: 0, 2: 2}
        """
        kind = _kind_of(source) if self.kind is None else one_of("kind", self.kind, KINDS)
        rng, size = generator(self.seed), whole_number("vocabulary", self.vocabulary, 2)
        try:
            pairs = dict({} if known is None else known)
        except (TypeError, ValueError):
            raise InputError("known must map sources to targets, as in {'the': 'el'}") from None
        jobs = count_jobs(self.jobs)
        with (
            threadpool_limits(jobs, user_api="blas"),
            progress_bar("Aligning", STAGES, self.progress) as bar,
        ):
            if kind == "words":
                texts = _both(tokens_of, source, target)
                found = align_words(texts, size, pairs, bool(self.spelling), rng, bar.update)
                return self._adopt(found, None)
            if kind == "embeddings":
                sides = _both(Vectors.of, source, target)
                return self._adopt(align_embeddings(sides, pairs, rng, jobs, bar.update), None)
            a, b = _both(Sheet.of, source, target)
            found = align_columns((a, b), pairs, bool(self.different_units), rng, jobs, bar.update)
        named = a.names is not None, b.names is not None
        return self._adopt(found, Reordering(found, [*a.shape], [*b.shape], *named))

    def transform(self, source: Any) -> Any:
        """Put rows into the target's order, a text into its words, or vectors into its space.

        Parameters
        ----------
        source
            More rows, or one row, or more text or vectors, like the source of ``fit``.

        Returns
        -------
        array, data frame, str or list
            As given. Values are moved and never changed. Undecidable columns fill their places
            in one of the orders that fit, and a column that the source lacks is NaN. A word that
            is not in the mapping is put in brackets; among integers it is -1. Vectors come
            as an array of single precision.

        Raises
        ------
        InputError
            If there has been no fit, or the columns or the width are not the source's.

        Examples
        --------
        >>> rows = np.random.default_rng(0).normal([0, 5, 9], size=(400, 3))
        >>> up.Aligner().fit(rows[:200], target=rows[200:, ::-1]).transform([[1, 4, 8]])
        array([[8, 4, 1]])
        """
        if reordering := reordering_of(self):
            return reordering.of(source)
        if isinstance(spaces := self._alignment, SpaceAlignment):
            mapped = np.vstack(list(spaces.mapped(vectors := Vectors.of(source))))
            return mapped[0] if vectors.is_single else mapped
        if isinstance(source, str):
            words = {str(word): partner for word, partner in self.mapping_.items()}
            return reworded(source, words.get)
        if isinstance(source, Iterable) and all(isinstance(part, str) for part in source):
            return [self.transform(part) for part in source]
        return np.array([self.mapping_.get(token, -1) for token in tokens_of(source)])

    def _contents(self) -> Contents:
        found, order = self._alignment, self._reordering
        names = ("kind", "vocabulary", "different_units", "spelling", "seed")
        settings = modelfile.settings_of(self, *names)
        if isinstance(found, SpaceAlignment):
            meta, arrays = found.contents()
            return meta | {"settings": settings}, arrays
        links = [[a.source, a.target, a.confidence, a.alternatives, a.note] for a in found.links]
        meta = {
            "links": links,
            "targets": found.targets,
            "report": found.report.to_dict(),
            "settings": settings,
            "layout": order and order.to_dict(),
        }
        return meta, {"match": found.match, "matrices": found.matrices, "figures": found.figures}

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        if "matrix" in arrays:
            return cls(**meta["settings"])._adopt(SpaceAlignment.from_saved(saved), None)
        links, targets = [Link(*link) for link in meta["links"]], meta["targets"]
        match, report = arrays["match"], Report._from_dict(meta["report"])
        if match.shape != (len(links),) or not np.isin(match, range(-1, len(targets))).all():
            raise InputError("the file is damaged (its match does not fit); copy or save it again")
        found = Alignment(links, targets, match, arrays["matrices"], arrays["figures"], report)
        reordering = meta["layout"] and Reordering.from_dict(found, meta["layout"])
        return cls(**meta["settings"])._adopt(found, reordering)

    def _adopt(self, alignment: Alignment | SpaceAlignment, reordering: Reordering | None) -> Self:
        self._alignment, self._reordering, links = alignment, reordering, alignment.links
        other = "words" if isinstance(alignment, Alignment) else "embeddings"
        self.kind_, self.report_ = "columns" if reordering else other, alignment.report
        self.mapping_ = {link.source: link.target for link in links if link.target is not None}
        self.confidence_ = {link.source: link.confidence for link in links}
        self.alternatives_ = {link.source: list(link.alternatives) for link in links}
        return self


def alignment_of(model: Aligner) -> Alignment | SpaceAlignment:
    model._check_fitted()
    return model._alignment


def reordering_of(model: Aligner) -> Reordering | None:
    """How a model of columns reorders rows; ``None`` for any other."""
    model._check_fitted()
    return model._reordering


def _kind_of(source: Any) -> str:
    if isinstance(source, list | tuple):
        return "words" if all(map(np.isscalar, source[:1])) else "columns"
    return "words" if isinstance(source, str) or getattr(source, "ndim", 2) == 1 else "columns"


def _both(read: Any, source: Any, target: Any) -> tuple[Any, Any]:
    with naming("the source"):
        first = read(source)
    with naming("the target"):
        return first, read(target)
