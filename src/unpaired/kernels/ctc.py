"""CTC beam search under a mixture of two n-gram models, and the posteriors of its lattice."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.automaton import START, Automaton, step
from unpaired.kernels.decoding import spell
from unpaired.kernels.runtime import kernel

BLANK = 0
SMALL, CAPITAL, CASELESS = range(3)
BEAM_WIDTH = 32  # with the margins below, trades time against search errors
BEAM_NATS = 11.0
CLASS_NATS = 11.0  # behind a frame's likeliest class, past which a class is not tried
MAX_CLASSES = 10  # that are tried in a frame
MID_WORD = -2.0  # the log-chance that a line starts, or ends, inside a word
_SLOTS = 4096  # paths that a frame can hold before it is pruned
_PATH = np.dtype(
    [(name, "i4") for name in ("prior", "own", "last", "cases", "parent", "spelling")]
    + [("score", "f8")]
)


class Channel(NamedTuple):
    """What each class of the network may stand for in the prior's text."""

    first: Ints
    """Class c has the spellings from ``first[c]`` to ``first[c + 1]``."""
    letters: Ints
    """(spellings, letters), as ``spell`` takes them."""
    log_probs: Floats
    """Of the class, given each of its spellings."""
    own: Ints
    """Each class's symbol in the document's own model."""
    case: Ints
    case_log_probs: Floats
    """(9, 3): of a class's case, after the cases of the two before it."""
    space: int
    """The class of the word space."""


@kernel
def beam_search(
    log_probs: Array,
    bonus: Floats,
    prior: Automaton,
    own: Automaton,
    share: float,
    weight: float,
    via: Channel,
) -> tuple[Ints, Ints, Array, float]:
    """The best path's spellings and their frames, the chance that each class starts at each
    frame, and the log of the lattice's total.

    A path scores the network's ``log_probs``, (frames, classes), each class's ``bonus``, and
    ``weight`` times its log-probability in a mixture where the document's ``own`` model has this
    ``share``.
    """
    frames = len(log_probs)
    paths, fresh = np.zeros((frames + 1) * BEAM_WIDTH, _PATH), np.zeros(_SLOTS, _PATH)
    table, keys = np.full(2 * _SLOTS, -1), np.zeros(_SLOTS, np.int64)
    arcs, gains = np.empty((16 * _SLOTS, 4), np.int32), np.empty(16 * _SLOTS)
    of_prior, of_own = np.log(1 - share), np.log(share)
    space = via.first[via.space]
    paths[0].prior = spell(prior.states, prior.arcs, START, via.letters, space)[0]
    paths[0].own = step(own.states, own.arcs, START, via.own[via.space])[0]
    paths[0].cases = paths[1].cases = 4 * CASELESS
    paths[1].score = weight * MID_WORD
    lo, hi, used = 0, 2, 0
    for t in range(frames):
        if used + 4 * _SLOTS > len(gains):
            arcs, gains = np.concatenate((arcs, arcs)), np.concatenate((gains, gains))
        row = log_probs[t]
        tried = np.flatnonzero(row > row.max() - CLASS_NATS)
        tried = tried[np.argsort(-row[tried])[:MAX_CLASSES]]
        count, best, begun = 0, -np.inf, used
        for at in range(lo, hi):
            old = paths[at]
            for c in tried:
                goes_on = c == BLANK or c == old.last
                if old.score + row[c] + (0 if goes_on else bonus[c]) < best - BEAM_NATS:
                    continue
                mine, cases, own_log_prob, fixed = old.own, old.cases, 0.0, 0.0
                if not goes_on:
                    mine, own_log_prob = step(own.states, own.arcs, old.own, via.own[c])
                    cases = old.cases % 3 * 3 + via.case[c]
                    fixed = bonus[c] + weight * via.case_log_probs[old.cases, via.case[c]]
                for s in range(-1, 0) if goes_on else range(via.first[c], via.first[c + 1]):
                    state, gain = old.prior, row[c] + fixed
                    if not goes_on:
                        state, log_prob = spell(prior.states, prior.arcs, state, via.letters, s)
                        log_prob += of_prior + via.log_probs[s]
                        gain += weight * np.logaddexp(log_prob, of_own + own_log_prob)
                    score = old.score + gain
                    if score < best - BEAM_NATS or used - begun == _SLOTS:
                        continue
                    best, key = max(best, score), (((state << 24) + mine) << 13) + c * 9 + cases
                    cell = key % (len(table) - 1)
                    while table[cell] >= 0 and keys[table[cell]] != key:
                        cell = (cell + 1) % len(table)
                    if table[cell] < 0:
                        table[cell], keys[count], fresh[count].score = count, key, -np.inf
                        count += 1
                    new = fresh[table[cell]]
                    if score > new.score:
                        new.prior, new.own, new.last, new.cases = state, mine, c, cases
                        new.parent, new.spelling, new.score = at, s, score
                    arcs[used], gains[used] = (at, table[cell], t, BLANK if goes_on else c), gain
                    used += 1
        table[:] = -1
        kept = np.argsort(np.array([-fresh[at].score for at in range(count)]))[:BEAM_WIDTH]
        place = np.full(count, -1)
        lo, hi = hi, hi + len(kept)
        for rank, at in enumerate(kept):
            paths[lo + rank], place[at] = fresh[at], lo + rank
        last, used = used, begun
        for arc in range(begun, last):
            if place[arcs[arc, 1]] >= 0:
                arcs[used], gains[used] = arcs[arc], gains[arc]
                arcs[used, 1] = place[arcs[arc, 1]]
                used += 1
    scores, ends = np.array([paths[at].score for at in range(hi)]), np.full(hi, -np.inf)
    for at in range(lo, hi):
        ending = spell(prior.states, prior.arcs, paths[at].prior, via.letters, space)[1]
        ends[at] = weight * np.logaddexp(ending, MID_WORD)
    spellings, at = np.empty(frames, np.int64), int(np.argmax(scores + ends))
    for t in range(frames - 1, -1, -1):
        spellings[t], at = paths[at].spelling, paths[at].parent
    onsets, starts = np.zeros_like(log_probs), np.flatnonzero(spellings >= 0)
    total = _forward_backward(arcs[:used], gains, scores, ends, onsets)
    return spellings[starts], starts, onsets, total


@kernel
def _forward_backward(
    arcs: Ints, gains: Floats, scores: Floats, ends: Floats, onsets: Array
) -> float:
    """An arc is from, to, frame and the class that it starts. Sums are kept as multiples of each
    node's best path, so that they need no logarithms."""
    top = (scores + ends).max()
    forward, backward = np.zeros(len(scores)), np.exp(scores + ends - top)
    forward[:2] = 1
    for at in range(len(arcs)):
        source, target = arcs[at, 0], arcs[at, 1]
        gains[at] = np.exp(scores[source] + gains[at] - scores[target])
        forward[target] += forward[source] * gains[at]
    total = (forward * backward).sum()
    for at in range(len(arcs) - 1, -1, -1):
        source, onward = arcs[at, 0], gains[at] * backward[arcs[at, 1]]
        backward[source] += onward
        onsets[arcs[at, 2], arcs[at, 3]] += forward[source] * onward / total
    return float(top + np.log(total))
