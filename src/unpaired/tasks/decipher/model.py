"""Solving a substitution cipher."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.alphabet import Symbol, as_symbols, show
from unpaired.core.errors import InputError, one_of, positive_number
from unpaired.core.estimator import Contents, Estimator
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.progress import progress_bar
from unpaired.core.report import Report
from unpaired.engines.substitution.screening import screen
from unpaired.engines.substitution.search import RestartSearch
from unpaired.io.keys import Entry
from unpaired.priors.language import Language
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.clues import Clues, read_with_clues
from unpaired.tasks.decipher.consensus import consensus
from unpaired.tasks.decipher.hypotheses import KINDS, hypotheses_of
from unpaired.tasks.decipher.key import Key, Plaintext
from unpaired.tasks.decipher.notation import Notation
from unpaired.tasks.decipher.verdict import judge, judge_more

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
            report = replace(report, evidence=[judge_more(plaintext), *report.evidence])
        return cls(plaintext, report)


class Decipherer(Estimator):
    """Finds the key under which a substitution cipher is likeliest to be the prior's language.

    It maximises log P(plaintext) + log P(symbols | letters) over keys by annealing, from fresh
    starts until they agree.

    Parameters
    ----------
    prior
        An ``NGramPrior`` or a language code. By default the bundled languages compete.
    kind
        ``"simple"``, with one symbol for each letter, or ``"homophonic"``, with several. By
        default both compete.
    time
        The most seconds to search for. Reading the cipher and compiling do not count.
    nulls
        Symbols that stand for nothing.
    split
        What a symbol is: ``"letters"`` (case and punctuation are layout), ``"characters"``,
        ``"tokens"`` or ``"pairs"``. By default it is detected.
    spaces
        What the cipher's spaces are: ``"words"``, ``"ignore"`` or ``"symbol"``. By default that
        is detected.
    jobs, seed, progress
        Threads, the source of all chance, and whether to show a progress bar. A search that ends
        before its time is up gives the same result for the same seed on any number of threads.

    Attributes
    ----------
    key_, confidence_
        For each symbol, its letter and the chance that this is right.
    plaintext_
        The cipher in plain text.
    language_, kind_
        The language's code (``None`` for a prior of your own) and the kind of cipher.
    report_
        The verdict and its evidence.

    Examples
    --------
    >>> cipher = "Zrrg zr ng gur byq zvyy nsgre qnex, naq oevat gur yrggref jvgu lbh."
    >>> up.Decipherer("en").fit(cipher).plaintext_
    'Meet me at the old mill after dark, and bring the letters with you.'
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
            Maps symbols to letters, or runs of symbols to words.
        cribs
            Words that are somewhere in the plaintext.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If there are no symbols or too many, or no key can satisfy ``known`` and ``cribs``.

        Examples
        --------
        >>> up.Decipherer("en", time=0.2).fit("nggnpx ng qnja", cribs=["attack"]).key_["x"]
        'k'
        """
        seconds, jobs = positive_number("time", self.time), count_jobs(self.jobs)
        kind = None if self.kind is None else one_of("kind", self.kind, KINDS)
        languages, rng = Language.candidates(self.prior), generator(self.seed)
        cipher, clues = read_with_clues(
            ciphertext, self.split, self.spaces, known, cribs, self.nulls
        )
        integers = not isinstance(ciphertext, str) and as_symbols(ciphertext).dtype.kind == "i"
        hypotheses = partial(hypotheses_of, cipher, kind=kind, clues=clues)
        search = RestartSearch(hypotheses(screen(languages, hypotheses, seconds, rng, jobs)))
        try:
            with progress_bar("Searching", 100, self.progress) as bar:
                search.run(seconds, rng, jobs, lambda share: bar.update(100 * share - bar.n))
        finally:
            if search.has_key:  # as it may have after an interrupt, too
                self._adopt(search, cipher, clues, integers)
        if not search.has_key:
            raise InputError("no key was found that has all the cribs; leave one out")
        return self

    @property
    def key_(self) -> dict[Symbol, Symbol]:
        """Each symbol's letter; a null's is ``""``. Correct it through ``fit(known=...)``."""
        return {entry.symbol: entry.letter for entry in self._fitted_key().entries}

    @property
    def confidence_(self) -> dict[Symbol, float]:
        return {entry.symbol: entry.confidence for entry in self._fitted_key().entries}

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
        model._key = Key(entries, language, notation)
        model.nulls = model._key.nulls or None
        model.language_, model.kind_ = language.code, meta["cipher"]
        model.plaintext_, model.report_ = meta["plaintext"], Report._from_dict(meta["report"])
        return model

    def _adopt(
        self, search: RestartSearch, cipher: Ciphertext, clues: Clues, integers: bool
    ) -> None:
        leader, alphabet = search.leader, search.leader.problem.prior.alphabet
        key, confidence = consensus(leader)
        confidence = confidence[: len(cipher.symbols)]  # the key goes on to the word break

        def name(symbol: str) -> Symbol:
            if integers and symbol.lstrip("-").isdecimal():
                return int(symbol)
            return symbol.upper() if cipher.in_capitals and len(symbol.upper()) == 1 else symbol

        symbols = list(map(name, cipher.symbols))
        letters, times = [alphabet.symbols[n] for n in key], np.bincount(cipher.codes(breaks=False))
        absent = {s: n for s, n in clues.letters_in(alphabet).items() if s not in cipher.symbols}
        entries = list(map(Entry, symbols, letters, confidence.tolist(), times.tolist()))
        entries += [Entry(name(s), alphabet.symbols[n], 1.0, 0) for s, n in absent.items()]
        entries += [Entry(name(null), "", 1.0, 0) for null in sorted(clues.nulls)]
        self._key = Key(entries, leader.language, cipher.notation)
        self._solved = self._key.apply(cipher)
        self.language_, self.plaintext_ = leader.language.code, self._solved.text
        self.kind_ = "simple" if leader.problem.one_to_one else "homophonic"
        notes = [f"Known, but not in this text: {' '.join(map(show, absent))}."] if absent else []
        if unused := sorted(clues.nulls - cipher.dropped):
            notes.append(f"Named as nulls, but not in this text: {' '.join(map(show, unused))}.")
        self.report_ = judge(search, symbols, confidence, bool(clues.known or clues.cribs), notes)

    def _fitted_key(self) -> Key:
        self._check_fitted()
        return self._key

    def _apply(self, ciphertext: Any) -> Plaintext:
        key = self._fitted_key()
        return key.apply(key.read(ciphertext, self.spaces))
