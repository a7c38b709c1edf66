"""Whether a cipher is solved, and if not, the likely reason."""

import numpy as np

from unpaired.core.alphabet import DOUBT, Symbol, show
from unpaired.core.arrays import Floats, Ints
from unpaired.core.report import Finding, Report, grade
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.engines.substitution.problem import SubstitutionProblem
from unpaired.engines.substitution.search import QUORUM, RestartSearch
from unpaired.tasks.decipher.key import Plaintext

SURE = 0.9  # the confidence below which a symbol is uncertain
GOOD_FIT = 0.45  # prose fits about 1; this leaves room for odd spelling and a few slips
SOME_FIT = 0.35  # below this a text is no more than partly the language
# The lead over the shuffled cipher that is needed: nats, and more for each symbol to be found.
LUCK = 12.0
CLEAR_LEAD = 1.3
SOME_LEAD = 0.7
FEW_DOUBTS = 0.08  # the expected share of wrong letters that a reader can still correct
SOME_DOUBTS = 0.5  # past this, most of the text is expected to be wrong
STRUCTURE_LEAD = 0.05  # further nats a letter, as luck's lead grows with the text too
LANGUAGE_LIKE = 0.8  # of the language's index of coincidence, which a transposition keeps
LONGEST_PERIOD = 40  # longer than a keyword or a phrase
PERIOD_SAMPLE = 20_000  # symbols; plenty for that period, and it bounds the time
PERIOD_SIGMAS = 4  # rare by chance, even among all the periods that are tried
PERIOD_EXCESS = 0.15  # as in a long text even a trifling excess is many sigmas
MAX_CURVE_POINTS = 200  # enough for a plot, and a saved file stays small


def judge(
    search: RestartSearch,
    symbols: list[Symbol],
    confidence: Floats,
    has_clues: bool,
    notes: list[str],
) -> Report:
    """The verdict on the leader's key, which has a ``confidence`` for each of the ``symbols``."""
    leader, best = search.leader, search.leader.best
    counts = best.problem.cipher.unigrams[: len(symbols)]
    uncertain = [symbol for symbol, sure in zip(symbols, confidence, strict=True) if sure < SURE]
    expected_error = max(0.0, float(1 - confidence @ counts / counts.sum()))
    figures = {
        "fit": best.fit,
        "gain": best.log_likelihood_ratio,
        "restarts": len(search.curve),
        "agreeing": leader.agreeing,
        "expected_error": expected_error,
    }
    evidence = [leader.language.judge(best.fit, GOOD_FIT, SOME_FIT)]
    if search.null_ratio is not None:
        figures["shuffled_gain"] = search.null_ratio
        evidence.append(_lead(search))
    evidence += [_agreement(search), _doubts(uncertain, expected_error)]
    if Report(evidence).verdict == "not_identified" and search.ending != "interrupted":
        reason = _likely_reason(search, len(symbols), has_clues)
        evidence.append(Finding("not_identified", f"Likely reason: {reason}"))
    evidence += [Finding("identified", note) for note in notes]
    # In a simple key, two symbols are interchangeable if they could trade letters.
    trades = (best.deltas[:, best.key] > np.log(1 / SURE - 1)) & best.problem.one_to_one
    interchangeable = [[symbols[a], symbols[b]] for a, b in np.argwhere(np.triu(trades, 1))]
    curve = search.curve[:: 1 + len(search.curve) // MAX_CURVE_POINTS]
    return Report(evidence, figures, uncertain, interchangeable, curve)


def _needed(search: RestartSearch, nats_a_symbol: float) -> float:
    return LUCK + nats_a_symbol * len(search.leader.problem.free)


def _lead(search: RestartSearch) -> Finding:
    clear, some = _needed(search, CLEAR_LEAD), _needed(search, SOME_LEAD)
    return Finding(
        grade(search.lead >= clear, search.lead >= some),
        f"The key is {search.lead:,.0f} nats ahead of the best for the same symbols shuffled; "
        f"{clear:,.0f} rule out luck.",
    )


def _agreement(search: RestartSearch) -> Finding:
    leader = search.leader
    count = f"{leader.agreeing:,} of {len(leader.results):,} restarts"
    if search.ending == "agreed":
        return Finding("identified", f"{count} reached this text.")
    if search.ending == "interrupted":
        allows = grade(False, leader.best.log_likelihood_ratio >= _needed(search, 2 * CLEAR_LEAD))
        return Finding(allows, f"The search was interrupted; {count} had reached this text.")
    allows = grade(leader.agreeing >= QUORUM)
    return Finding(allows, f"Time ran out before the search settled; {count} reached this text.")


def _doubts(uncertain: list[Symbol], error: float) -> Finding:
    if not uncertain:
        return Finding("identified", "No symbol has a close second reading.")
    listing = " ".join(map(show, uncertain[:20])) + " ..." * (len(uncertain) > 20)
    return Finding(
        grade(error <= FEW_DOUBTS, error <= SOME_DOUBTS),
        f"Uncertain symbols: {listing}. Their doubts come to {error:.1%} of the text.",
    )


def _likely_reason(search: RestartSearch, symbols: int, has_clues: bool) -> str:
    cipher, prior = search.leader.problem.cipher, search.leader.problem.prior
    text = cipher.text[cipher.text < symbols][:PERIOD_SAMPLE]
    if period := period_of(text):
        return (
            f"symbols repeat {period} places apart, as in a Vigenère cipher with a key of "
            f"{period} letters. That is not one substitution."
        )
    unicity_distance = int(_needed(search, 2 * CLEAR_LEAD) / prior.mutual_information)
    if (length := cipher.unigrams[:symbols].sum()) < unicity_distance:
        return (
            f"the text is too short to fix a key. {symbols:,} different symbols take about "
            f"{unicity_distance:,} in all, and there are {length:,}. "
            "More text, known symbols or a crib would help."
        )
    if has_clues:
        return "a known symbol or a crib is wrong. Try it without them."
    if search.lead > _needed(search, CLEAR_LEAD) + STRUCTURE_LEAD * cipher.scored:
        return (
            "the order of the symbols has structure, but not this language's. "
            "Try another prior, check how the cipher was read, or look for nulls."
        )
    shares = np.delete(prior.frequencies, [] if prior.space is None else prior.space)
    if index_of_coincidence(text) >= LANGUAGE_LIKE * (shares @ shares) / shares.sum() ** 2:
        return (
            "the symbols are as uneven as a language's letters, but their order says nothing. "
            "That is the mark of a transposition."
        )
    return (
        "the symbols look random. If this is a homophonic cipher, more time, known symbols or a "
        "crib may solve it."
    )


def judge_more(plaintext: Plaintext) -> Finding:
    """Whether more text is in the key at all. No search flatters it, so a few words can tell."""
    labels, language = plaintext.labels, plaintext.key.language
    letters, text = np.unique(labels[labels != DOUBT], return_inverse=True)
    if (missing := 1 - len(text) / len(labels)) > SOME_DOUBTS:
        return Finding("not_identified", f"The key lacks {missing:.0%} of the new text's symbols.")
    forms = (language.in_form("letters"), language.in_form("spaced"))
    spelled = set(map(str, letters))
    fitting = (form for form in forms if form and spelled <= set(map(str, form.alphabet.symbols)))
    prior = next(fitting, None) or language.as_given()
    allowed = np.array([[str(s) == str(n) for s in prior.alphabet.symbols] for n in letters])
    cipher = CipherCounts(text, len(letters))
    problem = SubstitutionProblem(cipher, prior, allowed, one_to_one=False)
    score = problem.restart(1, np.random.default_rng(0), lambda: True).score
    ratio = score - cipher.passage_counts @ np.log(allowed @ prior.frequencies)
    manner = "reads" if ratio >= 0 else "hardly reads" if ratio >= -LUCK else "does not read"
    return Finding(
        grade(ratio >= 0 and missing <= FEW_DOUBTS, ratio >= -LUCK),
        f"In this key, which has {1 - missing:.0%} of its symbols, the new text {manner} like "
        f"{language.name}. The other evidence is of the cipher that was solved.",
    )


def period_of(text: Ints) -> int | None:
    """The shortest step at which symbols coincide far more often than they do overall."""
    if not (overall := index_of_coincidence(text)):
        return None
    steps = np.arange(2, min(LONGEST_PERIOD, len(text) // 5) + 1)
    excess = np.array([index_of_coincidence(text, step) for step in steps.tolist()]) / overall - 1
    pairs = len(text) * (len(text) / steps - 1) / 2
    sigmas = excess * np.sqrt(pairs * overall)
    if not len(steps) or sigmas.max() < PERIOD_SIGMAS or excess[sigmas.argmax()] < PERIOD_EXCESS:
        return None
    return int(steps[sigmas.argmax()])


def index_of_coincidence(text: Ints, step: int = 1) -> float:
    """The chance that two symbols a multiple of ``step`` apart are the same."""
    columns = np.arange(len(text)) % step
    same, every = np.unique(text * step + columns, return_counts=True)[1], np.bincount(columns)
    return int(same @ (same - 1)) / max(int(every @ (every - 1)), 1)
