"""Solving a classical cipher."""

from dataclasses import dataclass, replace
from typing import Any, Self

from unpaired.core import modelfile
from unpaired.core.alphabet import Symbol, as_symbols
from unpaired.core.errors import one_of, positive_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.engines.substitution.search import NULL_SHARE
from unpaired.io.keys import Entry
from unpaired.priors.language import Language
from unpaired.tasks.decipher import steps
from unpaired.tasks.decipher.along import judge_more
from unpaired.tasks.decipher.clock import Clock
from unpaired.tasks.decipher.contest import Contest
from unpaired.tasks.decipher.cryptogram import read_cryptograms
from unpaired.tasks.decipher.entries import key_of
from unpaired.tasks.decipher.families import KINDS, substitution, turns_for
from unpaired.tasks.decipher.key import Key, Plaintext
from unpaired.tasks.decipher.notation import Notation
from unpaired.tasks.decipher.verdict import judge, notes_on

SAVED_NOTATION = ("split", "spaces", "punctuated")  # the keys of format 1


@dataclass(frozen=True)
class Decipherment:
    """A text in a model's key with the verdict on it, which is what commands and views show."""

    plaintext: Plaintext
    report: Report

    @classmethod
    def solved_by(cls, model: "Decipherer") -> Self:
        """Of the cipher that the model was fitted on."""
        return cls(model._solved, model.report_)

    @classmethod
    def of(cls, model: "Decipherer", ciphertext: Any) -> Self:
        """Of any text. If it is new, the report also says whether the key suits it."""
        plaintext, report = model._apply(ciphertext), model.report_
        if plaintext.text != model.plaintext_:
            report = replace(report, evidence=[*judge_more(plaintext), *report.evidence])
        return cls(plaintext, report)


class Decipherer(Estimator):
    """Finds the key under which a classical cipher is likeliest to be the prior's language.

    Each family of ciphers searches its own keys. The winner has the highest log P(cipher | key)
    less the nats that it takes to describe the key.

    Parameters
    ----------
    prior
        An ``NGramPrior`` or a language code. By default the bundled languages compete.
    kind
        ``"simple"`` or ``"homophonic"`` substitution, ``"affine"`` (such as Caesar's),
        ``"periodic"`` (such as Vigenère's) or ``"transposition"``. By default all compete.
    time
        The most seconds to search for. Reading the cipher and compiling do not count.
    nulls
        Symbols that stand for nothing.
    split
        What a symbol is: ``"letters"`` (case and punctuation are layout), ``"characters"``,
        ``"tokens"``, ``"pairs"`` or ``"fives"``. By default it is detected.
    spaces
        What the cipher's spaces are: ``"words"``, ``"ignore"`` or ``"symbol"``. By default that
        is detected.
    jobs, seed, progress
        Threads, the source of all chance, and whether to show a progress bar. A search that ends
        before its time is up gives the same result for the same seed on any number of threads.

    Attributes
    ----------
    key_, confidence_
        For each symbol, its letter and the chance that this is right. In a periodic cipher no
        symbol has one letter, so they are empty.
    written_key_
        The cipher and its key as people write them, such as ``"Vigenère, key SHADOW"``. It is
        empty where the key is only a table.
    plaintext_
        The cipher in plain text.
    language_, kind_
        The language's code (``None`` for a prior of your own) and the kind of cipher.
    report_
        The verdict and its evidence.

    Examples
    --------
    >>> cipher = "Zrrg zr ng gur byq zvyy nsgre qnex, naq oevat gur yrggref jvgu lbh."
    >>> model = up.Decipherer("en").fit(cipher)
    >>> model.plaintext_
    'Meet me at the old mill after dark, and bring the letters with you.'
    >>> model.written_key_
    'Caesar, shift 13'
    """

    def __init__(
        self,
        prior: Any = None,
        *,
        kind: str | None = None,
        time: float = 5.0,
        nulls: Any = None,
        split: str | None = None,
        spaces: str | None = None,
        jobs: int | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.prior, self.kind, self.time = prior, kind, time
        self.nulls, self.split, self.spaces = nulls, split, spaces
        self.jobs, self.seed, self.progress = jobs, seed, progress

    def fit(self, ciphertext: Any, y: None = None, *, known: Any = None, cribs: Any = None) -> Self:
        """Solve a cipher. After a ``KeyboardInterrupt`` the model holds the best key so far.

        Parameters
        ----------
        ciphertext
            A string as it was typed, or a sequence of symbols.
        y
            Ignored.
        known
            Maps symbols to letters, or runs of symbols to words. It rules out a periodic cipher.
        cribs
            Words that are somewhere in the plaintext.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If there are no symbols or too many, or no key suits ``kind``, ``known`` and ``cribs``.

        Examples
        --------
        >>> up.Decipherer("en", time=0.2).fit("nggnpx ng qnja", cribs=["attack"]).key_["x"]
        'k'
        """
        seconds, jobs = positive_number("time", self.time), count_jobs(self.jobs)
        kind = None if self.kind is None else one_of("kind", self.kind, KINDS)
        contest = Contest(Clock(seconds * (1 - NULL_SHARE)), generator(self.seed), jobs)
        how = self.split, self.spaces, known, cribs, self.nulls
        with contest.clock.paused():
            languages = Language.candidates(self.prior)
            views = read_cryptograms(ciphertext, languages, contest.clock, *how)
        try:
            with progress_bar("Searching", 100, self.progress) as bar:
                contest.run(turns_for(*views, kind, contest), lambda n: bar.update(100 * n - bar.n))
            if error := contest.failure(kind):
                raise error
            substitution.conclude(contest, max(contest.clock.left, 0) + NULL_SHARE * seconds)
        except KeyboardInterrupt:
            if contest.leader:
                self._adopt(contest, ciphertext, is_interrupted=True)
            raise
        self._adopt(contest, ciphertext, is_interrupted=False)
        return self

    @property
    def key_(self) -> dict[Symbol, Symbol]:
        """Each symbol's letter; a null's is ``""``. Correct it through ``fit(known=...)``."""
        return {entry.symbol: entry.letter for entry in self._fitted_key().entries}

    @property
    def confidence_(self) -> dict[Symbol, float]:
        return {entry.symbol: entry.confidence for entry in self._fitted_key().entries}

    @property
    def written_key_(self) -> str:
        return self._fitted_key().name

    def predict(self, ciphertext: Any) -> str:
        """Decipher more text in the same key.

        Parameters
        ----------
        ciphertext
            Written as the cipher that was solved is.

        Returns
        -------
        str
            The plaintext. A symbol that the key lacks becomes U+FFFD.

        Raises
        ------
        InputError
            If there has been no fit, or the text has no symbols.

        Examples
        --------
        >>> model = up.Decipherer("en").fit("nggnpx ng qnja", known={"nggnpxqja": "attackdwn"})
        >>> model.predict("jnag n png")
        'want a cat'
        """
        return self._apply(ciphertext).text

    def _contents(self) -> Contents:
        key = self._fitted_key()
        meta, arrays = key.language.contents()
        meta["language"]["given"] = self.prior is not None
        meta |= {
            "settings": modelfile.settings_of(self, "kind", "time", "split", "spaces", "seed"),
            "notation": {name: getattr(key.notation, name) for name in SAVED_NOTATION},
            "cipher": self.kind_,
            "key": [[e.symbol, e.letter, e.confidence, e.times] for e in key.entries],
            "steps": list(map(steps.to_saved, key.steps)),
            "written_key": key.name,
            "is_literal": key.is_literal,
            "plaintext": self.plaintext_,
            "report": self.report_.to_dict(),
        }
        return meta, arrays

    @classmethod
    def _from_saved(cls, saved: modelfile.Saved) -> Self:
        meta, language = saved.meta, Language.from_saved(saved)
        model = cls(language.as_prior() if meta["language"]["given"] else None, **meta["settings"])
        entries = [Entry(symbol=s, letter=n, confidence=p, times=t) for s, n, p, t in meta["key"]]
        notation = Notation(*(meta["notation"][name] for name in SAVED_NOTATION))
        undone = [steps.from_saved(*step) for step in meta.get("steps", [])]  # format 1 has none
        name, is_literal = meta.get("written_key", ""), meta.get("is_literal", False)
        model._key = Key(entries, language, notation, undone, name, is_literal)
        model.nulls = model._key.nulls or None
        model.language_, model.kind_ = language.code, meta["cipher"]
        model.plaintext_, model.report_ = meta["plaintext"], Report._from_dict(meta["report"])
        return model

    def _adopt(self, contest: Contest, ciphertext: Any, is_interrupted: bool) -> None:
        solution = contest.leader
        assert solution is not None
        integers = not isinstance(ciphertext, str) and as_symbols(ciphertext).dtype.kind == "i"
        self._key = key_of(solution, integers)
        self._solved = self._key.apply(solution.source.written)
        self.language_, self.kind_ = solution.reading.language.code, solution.kind
        self.plaintext_ = self._solved.text
        notes = notes_on(solution, self._key, ciphertext)
        self.report_ = judge(solution, self._solved, contest.curve, is_interrupted, notes)

    def _fitted_key(self) -> Key:
        self._check_fitted()
        return self._key

    def _apply(self, ciphertext: Any) -> Plaintext:
        key = self._fitted_key()
        return key.apply(key.read(ciphertext, self.spaces))
