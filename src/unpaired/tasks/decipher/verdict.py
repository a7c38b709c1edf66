"""Whether a cipher is solved."""

from typing import Any

import numpy as np

from unpaired.core.alphabet import Symbol, show
from unpaired.core.report import Finding, Report, grade
from unpaired.engines.substitution.search import QUORUM, RestartSearch
from unpaired.tasks.decipher import fluency
from unpaired.tasks.decipher.along import FEW_DOUBTS, LUCK, SOME_DOUBTS, Scan
from unpaired.tasks.decipher.body import title_and_body
from unpaired.tasks.decipher.key import Key, Plaintext
from unpaired.tasks.decipher.reasons import likely_reason
from unpaired.tasks.decipher.solution import CLEAR_FIT, CLEAR_LEAD, Solution

SURE = 0.9  # the confidence below which a symbol is uncertain
GOOD_FIT = 0.45  # prose fits about 1; this leaves room for odd spelling and a few slips
SOME_FIT = 0.35  # below this a text is no more than partly the language
SOME_LEAD = 4.5  # nats over chance, which luck gives once in a hundred at most
# A substitution's lead over the shuffled cipher must be LUCK, and this for each symbol to be found.
CLEAR_SYMBOL_LEAD = 1.3
SOME_SYMBOL_LEAD = 0.7
READABLE_SHARE = 0.3  # of a text; if less reads, that is too little to call it partly solved
MAX_CURVE_POINTS = 200  # enough for a plot, and a saved file stays small


def judge(
    solution: Solution,
    plaintext: Plaintext,
    curve: list[float],
    is_interrupted: bool,
    notes: list[str],
) -> Report:
    search, scan = solution.search, Scan(plaintext)
    fit, lead = search.leader.best.fit if search else solution.fit, solution.lead
    is_part = bool(scan.stretches) and _reads_elsewhere(scan, solution)
    if is_part:
        fit = float(scan.rest.mean()) / scan.prior.mutual_information
        lead = max(lead, _lead_elsewhere(scan, solution))
    evidence = [solution.reading.language.judge(fit, GOOD_FIT if search else CLEAR_FIT, SOME_FIT)]
    figures = {"fit": fit, "lead": lead, "unread_share": 1 - len(scan.rest) / len(scan.gains)}

    listed = [entry for entry in plaintext.key.entries if entry.times]
    uncertain = [entry.symbol for entry in listed if entry.confidence < SURE]
    error, interchangeable = solution.source.doubt + solution.reading.doubt, []
    if search:
        error += np.average([1 - e.confidence for e in listed], weights=[e.times for e in listed])
        evidence += _search_evidence(search, solution.source.cost)
        figures |= _search_figures(search)
        interchangeable, curve = _interchangeable(search, [e.symbol for e in listed]), search.curve
    else:
        evidence += _key_evidence(solution, lead, is_interrupted)
        figures |= {"gain": solution.lead + solution.cost, "restarts": len(curve), "agreeing": 1}
    figures["expected_error"] = error = float(np.clip(error, 0, 1))
    evidence.append(_doubts(uncertain if search else [], error))

    if Report(evidence).verdict != "not_identified":
        evidence += scan.findings()
    elif not is_interrupted:
        evidence.append(Finding("not_identified", f"Likely reason: {likely_reason(solution)}"))
    evidence += [Finding("identified", note) for note in notes]
    curve = curve[:: 1 + len(curve) // MAX_CURVE_POINTS]
    return Report(evidence, figures, uncertain, interchangeable, curve)


def notes_on(solution: Solution, key: Key, ciphertext: Any) -> list[str]:
    """What was left out of the cipher, and which clues had no part in it."""
    cipher, clues = solution.source.cipher, solution.source.clues
    found = [entry.symbol for entry in key.entries if entry.letter == "" and entry.times]
    lists: dict[str, list[Any]] = {
        "Found to be nulls": found,
        "Known, but not in this text": [s for s in clues.known if s not in cipher.symbols],
        "Named as nulls, but not in this text": sorted(clues.nulls - cipher.dropped),
    }
    notes = [f"{name}: {' '.join(map(show, items))}." for name, items in lists.items() if items]
    if isinstance(ciphertext, str) and (title := title_and_body(ciphertext)[0]):
        notes.append(f'Taken for a title, and left out: "{title}".')
    return notes


def _reads_elsewhere(scan: Scan, solution: Solution) -> bool:
    if len(scan.rest) < READABLE_SHARE * len(scan.gains):
        return False
    is_fluent = scan.rest.mean() >= CLEAR_FIT * scan.prior.mutual_information
    return bool(is_fluent and _lead_elsewhere(scan, solution) >= CLEAR_LEAD)


def _lead_elsewhere(scan: Scan, solution: Solution) -> float:
    """What the rest gains from its order alone, less the key and the choice of the stretches."""
    return float(scan.rest.sum()) - solution.cost - fluency.STRETCH_LOSS * len(scan.stretches)


def _key_evidence(solution: Solution, lead: float, is_interrupted: bool) -> list[Finding]:
    evidence = [
        Finding(
            grade(lead >= CLEAR_LEAD, lead >= SOME_LEAD),
            f"With the {solution.cost:,.0f} nats of its key paid for, it is {lead:,.0f} ahead of "
            f"symbols in no order; {CLEAR_LEAD:.0f} rule out luck.",
        )
    ]
    if is_interrupted or not solution.is_settled:
        cause = "The search was interrupted" if is_interrupted else "Time ran out"
        evidence.append(Finding("partial", f"{cause} before a better key was ruled out."))
    return evidence


def _search_evidence(search: RestartSearch, cost: float) -> list[Finding]:
    """Of a substitution, which must also make up the ``cost`` of any transposition under it."""
    leader, evidence = search.leader, []

    def needed(nats_a_symbol: float) -> float:
        return LUCK + cost + nats_a_symbol * len(leader.problem.free)

    if search.null_ratio is not None:
        clear, some = needed(CLEAR_SYMBOL_LEAD), needed(SOME_SYMBOL_LEAD)
        text = (
            f"The key is {search.lead:,.0f} nats ahead of the best for the same symbols shuffled; "
            f"{clear:,.0f} rule out luck."
        )
        evidence.append(Finding(grade(search.lead >= clear, search.lead >= some), text))
    count = f"{leader.agreeing:,} of {len(leader.results):,} restarts"
    if search.ending == "agreed":
        agreement = Finding("identified", f"{count} reached this text.")
    elif search.ending == "interrupted":
        allows = grade(False, leader.best.log_likelihood_ratio >= needed(2 * CLEAR_SYMBOL_LEAD))
        agreement = Finding(allows, f"The search was interrupted; {count} had reached this text.")
    else:
        text = f"Time ran out before the search settled; {count} reached this text."
        agreement = Finding(grade(leader.agreeing >= QUORUM), text)
    return [*evidence, agreement]


def _search_figures(search: RestartSearch) -> dict[str, float]:
    figures = {
        "gain": search.leader.best.log_likelihood_ratio,
        "restarts": len(search.curve),
        "agreeing": search.leader.agreeing,
    }
    return figures if search.null_ratio is None else figures | {"shuffled_gain": search.null_ratio}


def _interchangeable(search: RestartSearch, symbols: list[Symbol]) -> list[list[Symbol]]:
    """The pairs of symbols that could trade letters in a simple key."""
    best = search.leader.best
    trades = (best.deltas[:, best.key] > np.log(1 / SURE - 1)) & best.problem.one_to_one
    return [[symbols[a], symbols[b]] for a, b in np.argwhere(np.triu(trades, 1))]


def _doubts(uncertain: list[Symbol], error: float) -> Finding:
    allows = grade(error <= FEW_DOUBTS, error <= SOME_DOUBTS)
    if uncertain:
        listing = " ".join(map(show, uncertain[:20])) + " ..." * (len(uncertain) > 20)
        text = f"Uncertain symbols: {listing}. Their doubts come to {error:.1%} of the text."
    elif error > (1 - SURE) / 10:
        text = f"Similar keys fit nearly as well. Their doubts come to {error:.1%} of the text."
    else:
        text = "No symbol has a close second reading."
    return Finding(allows, text)
