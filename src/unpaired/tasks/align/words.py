"""Matching two texts' words."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from unpaired.core import limits
from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError, within_limit
from unpaired.engines.assignment import UNMATCHED
from unpaired.tasks.align.alignment import ALTERNATIVES, Alignment, side_by_side
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Corpus, Similarity
from unpaired.tasks.align.lexicon import Link
from unpaired.tasks.align.reranking import reranked
from unpaired.tasks.align.tokens import MARKS, is_mark
from unpaired.tasks.align.verdict import judge_words, word_confidences
from unpaired.tasks.align.word_search import refine, self_learn, transport_plan

MIN_TOKENS = 100  # fewer are more likely a slip, such as a file's name, than a text
MIN_VOCABULARY = 1000  # rarer words than those asked for are matched too, to serve as context
SPARE_WORDS = 500  # and so many more, since a word's partner may be rarer than it is
TOKENS_PER_MARK = 100  # a text with less punctuation has had it stripped
KNOWN_BONUS = 2.0  # past any cosine
SPELLING_WEIGHT = 0.25  # small enough for context to overrule a false friend
JUDGED = slice(20, 300)  # the ranks on which halves are compared; frequency alone pairs the first
SHOWN = 60  # words in the report's pictures; rarer ones' rows are mostly empty


def align_words(
    texts: tuple[list[Symbol], list[Symbol]],
    size: int,
    known: Mapping[Any, Any],
    spelling: bool,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> Alignment:
    """``tick`` is called after each of five stages."""
    within_limit(size, limits.VOCABULARY, "a vocabulary of {:,} is", "lower it")
    source, target = _corpora(texts, max(size, MIN_VOCABULARY) + SPARE_WORDS, rng)
    pairs = {_as_word(a, source): _as_word(b, target) for a, b in known.items()}
    bonus, anchors = _supervision(source, target, pairs, spelling)
    # Punctuation is matched too, as context, but is no part of the lexicon.
    rows, columns = (np.flatnonzero(~side.marks)[:size] for side in (source, target))
    tick()

    def choices_in(mine: Corpus, theirs: Corpus) -> Ints:
        half = Similarity(mine, theirs, bonus)
        cosines = half.given(self_learn(half, anchors, rng).anchors, max(half.shape))
        tick()
        plan = transport_plan(cosines, (rows[-1] + 1, columns[-1] + 1))
        return np.asarray(plan[np.ix_(rows, columns)].argmax(axis=1))

    first, second = map(choices_in, source.halves(), target.halves())
    similarity = Similarity(source, target, bonus)
    lexicon = self_learn(similarity, anchors, rng)
    cosines = similarity.with_procrustes(refine(similarity, lexicon), max(similarity.shape))
    tick()
    plan = reranked(source, target, similarity, cosines)[np.ix_(rows, columns)]
    targets = [target.words[column] for column in columns]
    judged = [at for at, row in enumerate(rows) if source.words[row] not in pairs]
    judged = judged[JUDGED] if len(judged) > 2 * JUDGED.start else judged
    agreement = float(np.mean((first == second)[judged])) if judged else 0.0
    confidences = word_confidences(plan, (first, second), agreement)

    # A word's best target need not be its alone: languages do not pair off so.
    ranked = np.argsort(-plan, kind="stable")[:, : ALTERNATIVES + 1]
    by_word = {}
    for row, places, confidence in zip(rows, ranked, confidences.tolist(), strict=True):
        best, *others = (targets[place] for place in places)
        by_word[source.words[row]] = Link(source.words[row], best, confidence, others)
    by_word |= {word: Link(word, partner, 1.0, [], "known") for word, partner in pairs.items()}
    links, partners = list(by_word.values()), columns[ranked[:, 0]]
    absent = [a for a, b in pairs.items() if a not in source.words or b not in target.words]

    counts = np.zeros((len(links), 2, 1))
    counts[: len(rows), :, 0] = np.column_stack([source.counts[rows], target.counts[partners]])
    shown = np.flatnonzero(partners < CONTEXTS)[:SHOWN]
    tick()
    match = np.pad(ranked[:, 0], (0, len(links) - len(rows)), constant_values=UNMATCHED)
    sides = side_by_side(_association(source), _association(target), rows[shown], partners[shown])
    report = replace(judge_words(links, agreement, absent), curve=lexicon.curve)
    return Alignment(links, targets, match, sides, counts, report)


def _corpora(
    texts: tuple[list[Symbol], list[Symbol]], size: int, rng: np.random.Generator
) -> list[Corpus]:
    """Punctuation counts only if both texts have it."""
    marks = [sum(map(is_mark, text)) for text in texts]
    punctuated = all(TOKENS_PER_MARK * n > len(text) for n, text in zip(marks, texts, strict=True))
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


def _supervision(
    source: Corpus, target: Corpus, pairs: dict[Symbol, Symbol], spelling: bool
) -> tuple[Floats, Anchors]:
    """A bonus for each pair of words, and the anchors to start from."""
    bonus = np.zeros((len(source.words), len(target.words)), np.float32)
    mine, theirs = ({word: at for at, word in enumerate(side.words)} for side in (source, target))
    places = [(mine[a], theirs[b]) for a, b in pairs.items() if a in mine and b in theirs]
    if spelling:
        bonus += _spelling_similarity(source.words, target.words)
    known = np.array(places, int).reshape(-1, 2).T
    bonus[*known] = KNOWN_BONUS
    return bonus, Anchors(*known[:, known.max(axis=0) < CONTEXTS])


def _spelling_similarity(source: list[Symbol], target: list[Symbol]) -> Floats:
    """(source, target): a bonus for words that share most of their pairs of letters."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    pairs = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 2), strip_accents="unicode", dtype=np.float32
    ).fit_transform(map(str, source + target))
    cosines = (pairs[: len(source)] @ pairs[len(source) :].T).toarray()
    return np.asarray(SPELLING_WEIGHT * (2 * cosines - 1).clip(min=0))


def _association(corpus: Corpus) -> Floats:
    """From -1 to 1: how much more often than chance each word comes before each other."""
    counts = corpus.cooccurrences([1])[:CONTEXTS]
    chance = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / max(counts.sum(), 1)
    return np.asarray((counts - chance) / (counts + chance + 2))
