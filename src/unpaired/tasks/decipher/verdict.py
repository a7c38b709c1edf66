"""Whether a cipher is solved, and if not, the likely reason."""

from dataclasses import dataclass

import numpy as np

from unpaired.core.alphabet import DOUBT, Symbol, show
from unpaired.core.arrays import Ints
from unpaired.core.report import Finding, Report, grade
from unpaired.engines.substitution.annealing import Attempt, Puzzle
from unpaired.engines.substitution.contest import QUORUM, Contest, fit_of, gain_of
from unpaired.engines.substitution.digest import Digest
from unpaired.priors.language import Language
from unpaired.tasks.decipher.consensus import Solution
from unpaired.tasks.decipher.key import Plaintext

SURE = 0.9  # the confidence below which a symbol is uncertain
GOOD_FIT, SOME_FIT = 0.45, 0.35
# The lead over the shuffled cipher that is needed: nats, and more for each symbol to be found.
LUCK, CLEAR_LEAD, SOME_LEAD = 12.0, 1.3, 0.7
FEW_DOUBTS, SOME_DOUBTS = 0.08, 0.5  # the expected share of wrong letters
LONGEST_PERIOD, PERIOD_SAMPLE = 40, 20_000
MOST_CURVE_POINTS = 200


@dataclass(frozen=True)
class Outcome:
    """What a search found. ``best`` is the leader's best attempt, polished."""

    contest: Contest
    best: Attempt
    solution: Solution
    symbols: list[Symbol]
    language: Language
    has_clues: bool

    def report(self, notes: list[str]) -> Report:
        unsure = self.solution.confidence[: len(self.symbols)] < SURE
        uncertain = [symbol for symbol, doubt in zip(self.symbols, unsure, strict=True) if doubt]
        fit = self.language.judge(fit_of(self.best), GOOD_FIT, SOME_FIT)
        evidence = [fit, *self._lead(), self._agreement(), self._doubts(uncertain)]
        if Report(evidence).verdict == "not_identified" and self.contest.ending != "interrupted":
            evidence.append(Finding("not_identified", self._reason()))
        figures = {
            "fit": fit_of(self.best),
            "gain": gain_of(self.best),
            "restarts": len(self.contest.curve),
            "agreeing": self.contest.leader.agreeing,
            "expected_error": self._expected_error,
        }
        if self.contest.shuffled_gain is not None:
            figures["shuffled_gain"] = self.contest.shuffled_gain
        curve = self.contest.curve[:: 1 + len(self.contest.curve) // MOST_CURVE_POINTS]
        evidence += [Finding("identified", note) for note in notes]
        return Report(evidence, figures, uncertain, self._interchangeable(), curve)

    @property
    def _counts(self) -> Ints:
        return self.best.puzzle.digest.counts[: len(self.symbols)]

    @property
    def _expected_error(self) -> float:
        sure = self.solution.confidence[: len(self.symbols)]
        return max(0.0, float(1 - sure @ self._counts / self._counts.sum()))

    def _needed(self, nats_a_symbol: float) -> float:
        return LUCK + nats_a_symbol * len(self.contest.leader.puzzle.free)

    def _lead(self) -> list[Finding]:
        if self.contest.shuffled_gain is None:
            return []
        lead, needed = gain_of(self.best) - self.contest.shuffled_gain, self._needed(CLEAR_LEAD)
        text = (
            f"The key is {lead:,.0f} nats ahead of the best for the same symbols shuffled; "
            f"{needed:,.0f} rule out luck."
        )
        return [Finding(grade(lead >= needed, lead >= self._needed(SOME_LEAD)), text)]

    def _agreement(self) -> Finding:
        leader, ending = self.contest.leader, self.contest.ending
        count = f"{leader.agreeing:,} of {len(leader.attempts):,} restarts"
        if ending == "agreed":
            return Finding("identified", f"{count} reached this text.")
        if ending == "interrupted":
            allows = grade(False, gain_of(self.best) >= self._needed(2 * CLEAR_LEAD))
            return Finding(allows, f"The search was interrupted; {count} had reached this text.")
        allows = grade(leader.agreeing >= QUORUM)
        return Finding(
            allows, f"Time ran out before the search settled; {count} reached this text."
        )

    def _doubts(self, uncertain: list[Symbol]) -> Finding:
        if not uncertain:
            return Finding("identified", "No symbol has a close second reading.")
        error, listing = self._expected_error, " ".join(map(show, uncertain[:20]))
        return Finding(
            grade(error <= FEW_DOUBTS, error <= SOME_DOUBTS),
            f"Uncertain symbols: {listing}{' ...' * (len(uncertain) > 20)}. "
            f"Their doubts come to {error:.1%} of the text.",
        )

    def _interchangeable(self) -> list[list[Symbol]]:
        """Pairs of symbols in a simple key that could trade letters."""
        if not self.best.puzzle.one_to_one:
            return []
        trades = self.best.odds[:, self.best.key] > np.log(1 / SURE - 1)
        return [[self.symbols[a], self.symbols[b]] for a, b in np.argwhere(np.triu(trades, 1))]

    def _reason(self) -> str:
        puzzle, length = self.best.puzzle, int(self._counts.sum())
        text = puzzle.digest.text[puzzle.digest.text < len(self.symbols)][:PERIOD_SAMPLE]
        if period := period_of(text):
            return (
                f"Likely reason: symbols repeat {period} places apart, as in a Vigenère cipher "
                f"with a key of {period} letters. That is not one substitution."
            )
        enough = int(self._needed(2 * CLEAR_LEAD) / puzzle.prior.mutual_information)
        if length < enough:
            return (
                f"Likely reason: the text is too short to fix a key. {len(self.symbols):,} "
                f"different symbols take about {enough:,} in all, and there are {length:,}. "
                "More text, known symbols or a crib would help."
            )
        if self.has_clues:
            return "Likely reason: a known symbol or a crib is wrong. Try it without them."
        lead = gain_of(self.best) - (self.contest.shuffled_gain or 0)
        if lead > self._needed(CLEAR_LEAD) + 0.05 * puzzle.digest.seen.sum():
            return (
                "Likely reason: the order of the symbols has structure, but not this language's. "
                "Try another prior, check how the cipher was read, or look for nulls."
            )
        shares = np.delete(
            puzzle.prior.frequencies, [] if puzzle.prior.space is None else puzzle.prior.space
        )
        if _coincidence(text, 1) >= 0.8 * (shares @ shares) / shares.sum() ** 2:
            return (
                "Likely reason: the symbols are as uneven as a language's letters, but their order "
                "says nothing. That is the mark of a transposition."
            )
        return (
            "Likely reason: the symbols look random. If this is a homophonic cipher, more time, "
            "known symbols or a crib may solve it."
        )


def judge_more(plaintext: Plaintext, language: Language) -> Finding:
    """Whether more text is in the key at all. No search flatters it, so a few words can tell."""
    labels = plaintext.labels
    letters, text = np.unique(labels[labels != DOUBT], return_inverse=True)
    if (missing := 1 - len(text) / len(labels)) > SOME_DOUBTS:
        return Finding("not_identified", f"The key lacks {missing:.0%} of the new text's symbols.")
    forms = (language.in_form("letters"), language.in_form("spaced"))
    spelled = set(map(str, letters))
    fitting = (form for form in forms if form and spelled <= set(map(str, form.alphabet.symbols)))
    prior = next(fitting, None) or language.as_given()
    allowed = np.array([[str(s) == str(n) for s in prior.alphabet.symbols] for n in letters])
    puzzle = Puzzle(Digest(text, len(letters)), prior, allowed, one_to_one=False)
    score = puzzle.attempt(1, np.random.default_rng(0), lambda: True).score
    gain = score - puzzle.digest.seen @ np.log(allowed @ prior.frequencies)
    manner = "reads" if gain >= 0 else "hardly reads" if gain >= -LUCK else "does not read"
    return Finding(
        grade(gain >= 0 and missing <= FEW_DOUBTS, gain >= -LUCK),
        f"In this key, which has {1 - missing:.0%} of its symbols, the new text {manner} like "
        f"{language.name}. The other evidence is of the cipher that was solved.",
    )


def period_of(text: Ints) -> int | None:
    """The shortest step at which symbols coincide far more often than they do overall."""
    if not (overall := _coincidence(text, 1)):
        return None
    steps = np.arange(2, min(LONGEST_PERIOD, len(text) // 5) + 1)
    excess = np.array([_coincidence(text, step) for step in steps.tolist()]) / overall - 1
    pairs = len(text) * (len(text) / steps - 1) / 2
    sigmas = excess * np.sqrt(pairs * overall)
    if not len(steps) or sigmas.max() < 4 or excess[sigmas.argmax()] < 0.15:
        return None
    return int(steps[sigmas.argmax()])


def _coincidence(text: Ints, step: int) -> float:
    """The chance that two symbols a multiple of ``step`` apart are the same."""
    columns = np.arange(len(text)) % step
    same, every = np.unique(text * step + columns, return_counts=True)[1], np.bincount(columns)
    return int(same @ (same - 1)) / max(int(every @ (every - 1)), 1)
