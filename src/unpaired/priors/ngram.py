"""The n-gram prior."""

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from unpaired.core import limits, modelfile
from unpaired.core.alphabet import Alphabet, as_sequences, as_symbols, warn_of_words
from unpaired.core.arrays import Array, bounds_of
from unpaired.core.errors import InputError, refuse_file_name, whole_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.kernels import trie
from unpaired.priors.forms import FORMS, in_form
from unpaired.priors.table import CountTable

if TYPE_CHECKING:
    from unpaired.priors.runs import Runs

KIND = "ngram"
VERBATIM = "verbatim"  # the name of the one table of a prior that has no form
LONG_RUNS = 3  # items on average, from which n-grams see little but "the same again"
MOST_RUN_ITEMS = 5_000_000  # of the examples, whose runs are kept; more would add nothing


class NGramPrior(Estimator):
    """A distribution over sequences in which each symbol depends on the ``order - 1`` before it.

    The counts are smoothed by interpolated modified Kneser–Ney, so every sequence over the
    alphabet has a probability above zero. Memory follows the n-grams seen. Where labels come in
    runs, the runs are kept too: their order and lengths, and how the sequences start and end.

    Parameters
    ----------
    order
        The length of the longest n-gram.
    form
        ``None`` takes the symbols as they are. For prose, ``"letters"`` keeps lower-case letters
        without accents, ``"spaced"`` adds word spaces and ``"text"`` keeps everything. A prior
        with a form counts all three; see ``with_form``.
    alphabet
        The symbols in the order of a network's outputs. By default, those seen, sorted.
    jobs
        Threads to count on; by default one a core.

    Examples
    --------
    >>> prior = up.NGramPrior(order=2).fit("abracadabra")
    >>> prior.log_prob("abra") > prior.log_prob("arba")
    True
    """

    _tables: Mapping[str, CountTable]
    _name: str  # of the table in use
    _runs: "Runs | None"

    def __init__(
        self,
        order: int = 4,
        *,
        form: str | None = None,
        alphabet: Any = None,
        jobs: int | None = None,
    ) -> None:
        self.order = order
        self.form = form
        self.alphabet = alphabet
        self.jobs = jobs

    def fit(self, outputs: Any, y: None = None) -> Self:
        """Count the n-grams of example outputs. No n-gram spans two sequences.

        Parameters
        ----------
        outputs
            A string, a 1-D array of labels or tokens, or a list of either. A list of strings is so
            many sequences of characters; for tokens, give an array of strings or a list of lists.
        y
            Ignored.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If there are fewer than two different symbols, or one is not in ``alphabet``.

        Examples
        --------
        >>> up.NGramPrior(2).fit([["wake", "doze", "sleep"], ["sleep", "wake"]]).symbols_.tolist()
        ['doze', 'sleep', 'wake']
        """
        refuse_file_name(outputs, "the outputs themselves")
        if self.form is None and self.alphabet is None:
            warn_of_words(outputs)
        order = whole_number("order", self.order, 1)
        if order > limits.ORDER:
            raise InputError(f"order {order} is past the limit of {limits.ORDER}; lower it")
        tables = {}
        for form in dict.fromkeys([self.form, *FORMS]) if self.form else [None]:
            sequences = _sequences(outputs, form)
            if not sequences:
                raise InputError("there are no outputs to count; give at least one sequence")
            given = self.alphabet is not None and form == self.form
            alphabet = Alphabet(tuple(as_symbols(self.alphabet).tolist())) if given else None
            tables[form or VERBATIM] = CountTable.count(sequences, order, alphabet, self.jobs)
        self._tables, self._name = tables, self.form or VERBATIM
        self._runs = None if self.form else _long_runs(sequences, tables[VERBATIM].alphabet)
        return self

    @property
    def symbols_(self) -> Array:
        """The alphabet. Class i of a loss or a classifier is ``symbols_[i]``."""
        return table_of(self).alphabet.array.copy()

    def log_prob(self, outputs: Any) -> float:
        """Score sequences.

        Parameters
        ----------
        outputs
            As for ``fit``.

        Returns
        -------
        float
            The natural logarithm of a sequence's probability, or its sum over several.

        Raises
        ------
        InputError
            If a symbol is not in the alphabet.

        Examples
        --------
        >>> round(up.NGramPrior(1).fit("abab").log_prob("a"), 3)
        -0.693
        """
        table = table_of(self)
        # A prior of format 1 may have letters that a form now leaves out, such as Arabic vowels.
        shaped = _sequences(outputs, self.form, table.alphabet.symbols)
        sequences = map(table.alphabet.encode, shaped)
        return float(sum(trie.log_probability(table.trie, table.smoothing, s) for s in sequences))

    def sample(self, length: int, seed: int | None = None) -> str | Array:
        """Draw a sequence.

        Parameters
        ----------
        length, seed
            The number of symbols, and the source of all chance.

        Returns
        -------
        str or ndarray
            A string if the symbols are characters.

        Raises
        ------
        InputError
            If ``length`` is negative or not whole.

        Examples
        --------
        >>> up.NGramPrior(2).fit([0, 1, 2] * 1000).sample(6, seed=0)
        array([1, 2, 0, 1, 2, 0])
        """
        table = table_of(self)
        draws = np.random.default_rng(seed).random(whole_number("length", length, 0))
        symbols = table.alphabet.array[trie.sample(table.trie, table.smoothing, draws)]
        return table.alphabet.spell(symbols) if table.alphabet.unit == "characters" else symbols

    def with_form(self, form: str) -> "NGramPrior":
        """Get the same language in another form, without counting again.

        Parameters
        ----------
        form
            ``"letters"``, ``"spaced"`` or ``"text"``.

        Returns
        -------
        NGramPrior

        Raises
        ------
        InputError
            If this prior was fitted without a form.

        Examples
        --------
        >>> up.NGramPrior(2, form="text").fit("Ab, ba!").with_form("spaced").symbols_.tolist()
        [' ', 'a', 'b']
        """
        table_of(self)
        if form not in self._tables:
            raise InputError(
                f"this prior has no form {form!r}; one built from prose with a form has "
                f"{', '.join(FORMS)}"
            )
        return from_tables(self._tables, form)

    def _contents(self) -> Contents:
        return to_saved(self)[1:]

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Any:
        return from_saved(saved)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_tables")

    def __sklearn_clone__(self) -> Self:
        # To the estimator that holds it a prior is data, so a clone keeps its counts.
        return copy.copy(self)

    def __repr__(self) -> str:
        return f"NGramPrior(order={self.order}" + (f", form={self.form!r})" if self.form else ")")


def _sequences(outputs: Any, form: str | None, kept: Iterable[object] = ()) -> list[Array]:
    if form is None:
        return as_sequences(outputs)
    texts = [outputs] if isinstance(outputs, str) else outputs
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"the form {form!r} is for text; give a string or a list of strings")
    return [as_symbols(shaped) for text in texts if (shaped := in_form(text, form, kept))]


def _long_runs(sequences: list[Array], alphabet: Alphabet) -> "Runs | None":
    labels = np.concatenate(sequences)[:MOST_RUN_ITEMS]
    if LONG_RUNS * (1 + np.count_nonzero(labels[1:] != labels[:-1])) > len(labels):
        return None
    bounds = bounds_of(map(len, sequences)).clip(max=len(labels))
    return _runs_class().of(alphabet.encode(labels), bounds, len(alphabet))


def _runs_class() -> "type[Runs]":
    from unpaired.priors.runs import Runs  # SciPy would slow the start of `decipher`

    return Runs


def runs_of(prior: NGramPrior) -> "Runs | None":
    """The runs of the prior's examples, if its labels come in runs."""
    return prior._runs


def with_sampled_runs(prior: NGramPrior) -> NGramPrior:
    """For a prior of format 1, which kept no runs: those of a sample of its n-grams stand in."""
    table = table_of(prior)
    if prior._runs or prior.form or table.order < 2:
        return prior
    if table.joint(2).reshape(len(table.alphabet), -1).trace() < 1 - 0.9 / LONG_RUNS:
        return prior
    draws = np.random.default_rng(0).random(min(table.trie.counts[0], MOST_RUN_ITEMS))
    sample = table.alphabet.array[trie.sample(table.trie, table.smoothing, draws)]
    return from_tables(prior._tables, prior._name, _long_runs([sample], table.alphabet))


def table_of(prior: object) -> CountTable:
    """The counts of a fitted prior."""
    if not isinstance(prior, NGramPrior):
        raise InputError(
            f"the prior must be an NGramPrior, not {type(prior).__name__}; "
            "use load_prior('en'), NGramPrior().fit(outputs) or `unpaired prior build`"
        )
    prior._check_fitted()
    return prior._tables[prior._name]


def forms_of(prior: NGramPrior) -> list[str]:
    return [form for form in FORMS if form in list(prior._tables)]


def from_tables(
    tables: Mapping[str, CountTable], name: str, runs: "Runs | None" = None
) -> NGramPrior:
    """The fitted prior that uses ``tables[name]``."""
    prior = NGramPrior(tables[name].order, form=None if name == VERBATIM else name)
    prior._tables, prior._name, prior._runs = tables, name, runs
    return prior


def truncated(prior: NGramPrior, order: int) -> NGramPrior:
    """``prior`` in its present form alone, without the n-grams longer than ``order``."""
    table = table_of(prior).truncated(order)
    return from_tables({prior._name: table}, prior._name, prior._runs)


def to_saved(prior: NGramPrior) -> modelfile.Saved:
    table_of(prior)
    described = {}
    arrays: dict[str, Array] = {}
    for name, table in prior._tables.items():
        described[name] = {"order": table.order, "alphabet": table.alphabet.symbols}
        arrays |= modelfile.nest(name, table.pack())
    if runs := prior._runs:
        parts = {"labels": runs.labels, "durations": runs.durations, "bounds": runs.bounds}
        arrays |= modelfile.nest("runs", parts)
    return modelfile.Saved(KIND, {"form": prior._name, "tables": described}, arrays)


def unpack_table(saved: modelfile.Saved, name: str, most: int = limits.ORDER) -> CountTable:
    """One of a saved prior's tables. N-grams longer than ``most`` are not read."""
    described = saved.meta["tables"][name]
    alphabet = Alphabet(tuple(described["alphabet"]))
    order = min(described["order"], most)
    arrays: dict[str, Array] = {}
    for n in range(1, order + 1):
        arrays |= modelfile.nest(str(n), modelfile.part(f"{name}/{n}", saved.arrays))
    return CountTable.unpack(alphabet, order, arrays)


def from_saved(saved: modelfile.Saved) -> NGramPrior:
    tables = {name: unpack_table(saved, name) for name in saved.meta["tables"]}
    parts = modelfile.part("runs", saved.arrays)
    runs = _runs_class()(len(tables[VERBATIM].alphabet), **parts) if parts else None
    return from_tables(tables, saved.meta["form"], runs)
