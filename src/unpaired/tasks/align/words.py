"""Matching two texts' words, and the verdict on that."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, logit

from unpaired.core import limits
from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.tasks.align.alignment import ALTERNATIVES, SURE, Alignment, side_by_side
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Corpus, Likeness, spelled_alike
from unpaired.tasks.align.lexicon import Link
from unpaired.tasks.align.tokens import MARKS, is_mark
from unpaired.tasks.align.word_search import refine, search, weigh

MIN_TOKENS = 100
LEAST_MATCHED, EXTRA = 1000, 500  # rarer words than those asked for are matched too, as company
KNOWN = 2.0  # a known pair's bonus, past any likeness
JUDGED = slice(20, 300)  # the ranks on which halves are compared; frequency alone pairs the first
AGREED, HALF_AGREED = 0.5, 0.15
MOSTLY, SOME = 0.7, 0.1
SHOWN = 60
# Log-odds that a pair is right: a constant, and weights for the log-odds of its share, the halves
# that chose it too, and the log of their agreement. Fitted on ciphers of the training books, and on
# translations against the half of the lexicon that is not held out.
CALIBRATION = (0.6, 0.82, 0.6, 1.3)


def align_words(
    texts: tuple[list[Symbol], list[Symbol]],
    size: int,
    known: Mapping[Any, Any],
    spelling: bool,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> Alignment:
    """``tick`` is called after each of five stages."""
    if size > limits.VOCABULARY:
        raise InputError(
            f"a vocabulary of {size:,} is past the limit of {limits.VOCABULARY:,}; lower it"
        )
    source, target = _corpora(texts, max(size, LEAST_MATCHED) + EXTRA, rng)
    pairs = {_as_word(a, source): _as_word(b, target) for a, b in known.items()}
    bonus, anchors = _hints(source, target, pairs, spelling)
    # Punctuation is matched too, as company, but is no part of the lexicon.
    rows, columns = (np.flatnonzero(~side.marks)[:size] for side in (source, target))
    tick()

    def shared_out(alike: Floats) -> Floats:
        tick()
        return weigh(alike, (rows[-1] + 1, columns[-1] + 1))[np.ix_(rows, columns)]

    def choices_in(mine: Corpus, theirs: Corpus) -> Ints:
        half = Likeness(mine, theirs, bonus)
        alike = half.given(search(half, anchors, rng).anchors, max(half.shape))
        return np.asarray(shared_out(alike).argmax(axis=1))

    first, second = map(choices_in, source.halves(), target.halves())
    likeness = Likeness(source, target, bonus)
    best = refine(likeness, lexicon := search(likeness, anchors, rng))
    shares = shared_out(likeness.thoroughly(best, max(likeness.shape), best.trust))
    targets = [target.words[column] for column in columns]
    judged = [at for at, row in enumerate(rows) if source.words[row] not in pairs]
    judged = judged[JUDGED] if len(judged) > 2 * JUDGED.start else judged
    agreement = float(np.mean((first == second)[judged])) if judged else 0.0
    sure = _confidences(shares, (first, second), agreement)
    links, match = _links([source.words[row] for row in rows], targets, shares, sure, pairs)
    absent = [a for a, b in pairs.items() if a not in source.words or b not in target.words]
    counts = np.zeros((len(links), 2, 1))
    counts[: len(rows), :, 0] = np.column_stack(
        [source.counts[rows], target.counts[columns[match]]]
    )
    tick()
    return Alignment(
        links,
        targets,
        np.pad(match, (0, len(links) - len(rows)), constant_values=-1),
        side_by_side(_affinity(source), _affinity(target), *_shown(rows, columns[match])),
        counts,
        _report(links, agreement, absent, lexicon.curve),
    )


def _corpora(
    texts: tuple[list[Symbol], list[Symbol]], size: int, rng: np.random.Generator
) -> list[Corpus]:
    """Punctuation counts only if both texts have it."""
    marks = [sum(map(is_mark, text)) for text in texts]
    punctuated = all(100 * count > len(text) for count, text in zip(marks, texts, strict=True))
    corpora = []
    for name, text, count in zip(("source", "target"), texts, marks, strict=True):
        if len(text) - count < MIN_TOKENS:
            raise InputError(
                f"the {name} has {len(text) - count} words; give at least {MIN_TOKENS}, and "
                "better 50,000, with spaces between them (the text itself, not a file's name)"
            )
        kept = text if punctuated else [token for token in text if not is_mark(token)]
        corpora.append(Corpus.of(kept, size + len(MARKS), rng))
        if corpora[-1].marks.all():
            raise InputError(f"the {name} has no words, only punctuation; give a text")
    return corpora


def _as_word(given: Any, corpus: Corpus) -> Symbol:
    word = str(given).strip().lower()
    is_number = isinstance(corpus.words[0], int) and word.lstrip("-").isdecimal()
    return int(word) if is_number else word


def _hints(
    source: Corpus, target: Corpus, pairs: dict[Symbol, Symbol], spelling: bool
) -> tuple[Floats, Anchors]:
    """A bonus for each pair of words, and the anchors to start from."""
    bonus = np.zeros((len(source.words), len(target.words)), np.float32)
    mine, theirs = ({word: at for at, word in enumerate(side.words)} for side in (source, target))
    places = [(mine[a], theirs[b]) for a, b in pairs.items() if a in mine and b in theirs]
    if spelling:
        bonus += spelled_alike(source.words, target.words)
    known = np.array(places, int).reshape(-1, 2).T
    bonus[*known] = KNOWN
    return bonus, Anchors(*known[:, known.max(axis=0) < CONTEXTS])


def _confidences(shares: Floats, halves: tuple[Ints, Ints], agreement: float) -> Floats:
    votes = (np.array(halves) == shares.argmax(axis=1)).sum(axis=0)
    signs = 1, logit(shares.max(axis=1).clip(1e-3, 0.999)), votes, np.log(agreement + 0.01)
    return np.asarray(expit(sum(w * sign for w, sign in zip(CALIBRATION, signs, strict=True))))


def _links(
    sources: list[Symbol],
    targets: list[Symbol],
    shares: Floats,
    sure: Floats,
    pairs: dict[Symbol, Symbol],
) -> tuple[list[Link], Ints]:
    """Each word's best target, which need not be its alone: languages do not pair off so."""
    ranked = np.argsort(-shares, kind="stable")[:, : ALTERNATIVES + 1]
    links = {
        word: Link(word, targets[first], float(chance), [targets[other] for other in others])
        for word, (first, *others), chance in zip(sources, ranked, sure, strict=True)
    }
    links |= {word: Link(word, partner, 1.0, [], "known") for word, partner in pairs.items()}
    return list(links.values()), ranked[:, 0]


def _report(
    links: list[Link], agreement: float, absent: list[Symbol], curve: list[float]
) -> Report:
    expected = float(np.mean([link.confidence for link in links if not link.note] or [1]))
    hopeless = " The texts may be too short, or too unlike in subject." * (agreement < HALF_AGREED)
    evidence = [
        Finding(
            grade(agreement >= AGREED, agreement >= HALF_AGREED),
            f"Fits on separate halves of the texts agree on {agreement:.0%} of the common words."
            + hopeless,
        ),
        Finding(
            grade(expected >= MOSTLY, expected >= SOME),
            f"By their confidences, {expected:.0%} of the {len(links):,} pairs are right.",
        ),
    ]
    if absent:
        evidence.append(Finding("identified", f"Known, but too rare to help: {listed(absent)}."))
    uncertain = [link.source for link in links if link.confidence < SURE]
    return Report(evidence, {"agreement": agreement, "expected": expected}, uncertain, curve=curve)


def _shown(rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    common = np.flatnonzero(columns < CONTEXTS)[:SHOWN]
    return rows[common], columns[common]


def _affinity(corpus: Corpus) -> Floats:
    """From -1 to 1: how much more often than chance each word comes before each other."""
    counts = corpus.neighbours([1])[:CONTEXTS]
    chance = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / max(counts.sum(), 1)
    return np.asarray((counts - chance) / (counts + chance + 2))
