"""An n-gram prior as a backoff automaton, and the searches that need all of its context.

A state is the longest context that the prior has seen. Its arcs are the letters seen after it;
any other letter costs the state's backoff and is looked up in the next shorter context.
"""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.lanes import count_bits
from unpaired.kernels.runtime import kernel

WORD = 32  # letters in a state's bit set
START = 0  # the state of the empty context
GAP = -1  # in a text: what follows is another passage
IMPOSSIBLE = -1e30  # as a bias; finite, so that arithmetic on it stays defined
STATE = np.dtype([("seen", "u4"), ("first", "u4"), ("shorter", "u4"), ("backoff", "f4")])
ARC = np.dtype([("to", "u4"), ("log_prob", "f4")])

_MAX_SWEEPS = 12  # bounds the time of a climb, which ends sooner once no symbol moves
_HOPELESS = 9.0  # nats behind, for a symbol seen once, at which a trial is given up
_BEST_CASE = 1.0  # nats a letter that the rest of a text is assumed to cost at least
_BEAM_WIDTH = 64  # with the margin below, trades time against a pruned best path
_BEAM_NATS = 12.0
_DELAY = 40  # letters until a choice is final; the choices since must fit in 63 bits


class Automaton(NamedTuple):
    states: Array
    """(states, words) of ``STATE``: a bit for each of ``WORD`` letters, and the first one's arc."""
    arcs: Array


class Passages(NamedTuple):
    """Symbols with a ``GAP`` after each passage, and where each symbol occurs."""

    text: Ints
    starts: Ints
    places: Ints
    """Symbol s is at ``places[starts[s]:starts[s + 1]]``."""


def passages_of(text: Ints, symbols: int) -> Passages:
    text = np.append(text, GAP).astype(np.int64)
    places = np.argsort(text, kind="stable")
    return Passages(text, np.searchsorted(text[places], np.arange(symbols + 1)), places)


@kernel
def step(states: Array, arcs: Array, state: int, letter: int) -> tuple[int, float]:
    """The next state, and the letter's log-probability."""
    word, bit, log_prob = np.uint64(letter) // np.uint64(WORD), 1 << (letter & (WORD - 1)), 0.0
    here = states[np.uint64(state), word]
    while not here.seen & bit:
        log_prob += here.backoff
        here = states[here.shorter, word]
    arc = arcs[np.uint64(here.first + count_bits(here.seen & (bit - 1)))]
    return int(np.int64(arc.to)), log_prob + arc.log_prob


@kernel
def xlogx(count: float) -> float:
    return float(count * np.log(max(count, 1.0)))


@kernel
def _make_injective(key: Ints, holder: Ints, bias: Floats, free: Ints, candidates: Array) -> None:
    """Give each letter to its commonest symbol. Any other gets a spare one, and may try all."""
    for symbol in free[::-1]:
        if holder[key[symbol]] < 0:
            holder[key[symbol]] = symbol
    for symbol in free:
        if holder[key[symbol]] != symbol:
            spare = 0
            while holder[spare] >= 0 or bias[symbol, spare] < IMPOSSIBLE / 2:
                spare += 1
            key[symbol], holder[spare], candidates[symbol] = spare, symbol, True


@kernel
def hill_climb(
    automaton: Automaton,
    passages: Passages,
    columns: Ints,
    bias: Floats,
    free: Ints,
    key: Ints,
    one_to_one: bool,
    candidates: Array,
    deltas: Floats,
) -> float:
    """Move each ``free`` symbol to the best of its ``candidates``, until none moves.

    Returns the log-probability of the passages under the prior and the key, with each letter's
    symbols, in each of the ``columns``, as likely as they are frequent. ``deltas[symbol, letter]``
    is left as what that one change would add, or ``IMPOSSIBLE`` where it is hopeless. In a
    ``one_to_one`` key a symbol trades letters with the holder of the one that it takes.
    """
    (states, arcs), (text, starts, places) = automaton, passages
    size, counts = deltas.shape[1], starts[1:] - starts[:-1]
    letter_counts, holder = np.zeros((columns.max() + 1, size)), np.full(size, -1)
    if one_to_one:
        _make_injective(key, holder, bias, free, candidates)
    for symbol in range(len(counts)):
        letter_counts[columns[symbol], key[symbol]] += counts[symbol]
    before, log_probs = np.full(len(text) + 1, START), np.zeros(len(text))
    for t in range(len(text)):
        if text[t] != GAP:
            before[t + 1], log_probs[t] = step(states, arcs, before[t], key[text[t]])

    def change(symbol: int, letter: int, floor: float, keep: bool) -> float:
        """What the change adds. The text is reread only until the states fall back into step."""
        old, other, count = key[symbol], holder[letter], counts[symbol]
        delta, channel = float(bias[symbol, letter] - bias[symbol, old]), 0.0
        i, i_end, j, j_end = starts[symbol], starts[symbol + 1], 0, 0
        if other >= 0:
            delta += bias[other, old] - bias[other, letter]
            key[other], j, j_end = old, starts[other], starts[other + 1]
        elif not one_to_one:
            left, joined = (
                letter_counts[columns[symbol], old],
                letter_counts[columns[symbol], letter],
            )
            channel = xlogx(left) - xlogx(left - count)
            channel += xlogx(joined) - xlogx(joined + count)
        key[symbol], t = letter, 0
        floor -= _HOPELESS * np.sqrt(np.sqrt(count + j_end - j))
        while (i < i_end or j < j_end) and delta > floor:
            if j == j_end or (i < i_end and places[i] < places[j]):
                place, i, delta = places[i], i + 1, delta + channel / count
            else:
                place, j = places[j], j + 1
            if place < t:
                continue
            t, state, in_step = place, before[place], False
            while not in_step and text[t] != GAP and delta > floor:
                state, log_prob = step(states, arcs, state, key[text[t]])
                delta, in_step = delta + log_prob - log_probs[t], state == before[t + 1]
                if keep:
                    before[t + 1], log_probs[t] = state, log_prob
                t += 1
        if not keep:
            key[symbol] = old
            if other >= 0:
                key[other] = letter
        elif one_to_one:
            holder[old], holder[letter] = other, symbol
        else:
            letter_counts[columns[symbol], old] -= count
            letter_counts[columns[symbol], letter] += count
        return delta if delta > floor else IMPOSSIBLE

    unchanged = 0
    for turn in range(_MAX_SWEEPS * len(free)):
        symbol = free[turn % len(free)]
        choice, best = int(key[symbol]), 1e-6
        for letter in range(size):
            tried = candidates[symbol, letter] and letter != key[symbol]
            deltas[symbol, letter] = change(symbol, letter, 0.0, False) if tried else IMPOSSIBLE
            if deltas[symbol, letter] > best:
                choice, best = letter, deltas[symbol, letter]
        unchanged += 1
        if choice != key[symbol]:
            change(symbol, choice, -np.inf, True)
            unchanged = 0
        deltas[symbol, choice] = 0.0
        if unchanged == len(free):
            break

    score = log_probs.sum()
    if not one_to_one:
        for count in counts:
            score += xlogx(count)
        for count in letter_counts.ravel():
            score -= xlogx(count)
    return float(score)


@kernel
def best_key(automaton: Automaton, text: Ints, keys: Ints, size: int, penalty: float) -> int:
    """Which of ``keys`` scores best on ``text``, less ``penalty`` for each letter used again."""
    states, arcs = automaton
    used_by, winner, best = np.full(size, -1), 0, -np.inf
    for candidate in range(len(keys)):
        score, state = 0.0, int(np.int64(START))  # not a literal, or step is compiled twice
        for symbol in range(keys.shape[1]):
            score -= penalty * (used_by[keys[candidate, symbol]] == candidate)
            used_by[keys[candidate, symbol]] = candidate
        for t in range(len(text)):
            state, log_prob = step(states, arcs, state, keys[candidate, text[t]])
            score += log_prob
            if score - _BEST_CASE * (len(text) - 1 - t) < best:
                break
        if score > best and t == len(text) - 1:
            winner, best = candidate, score
    return winner


@kernel
def segment_words(automaton: Automaton, letters: Ints, space: int) -> Array:
    """Which letters have a space before them, in the likeliest way to put spaces in.

    Each path in the beam carries its last choices as bits. A choice is final ``_DELAY`` letters
    later, when the paths have long agreed on it, so memory does not grow with the text.
    """
    states, arcs = automaton
    result = np.zeros(len(letters), np.bool_)
    at, history = np.zeros((2, 2, _BEAM_WIDTH), np.int64)
    scores, paths, leader = np.zeros((2, _BEAM_WIDTH)), 1, 0
    at[0, 0] = step(states, arcs, START, space)[0]
    for t in range(len(letters)):
        now, then, found = t % 2, 1 - t % 2, 0
        cut = scores[now, leader] - _BEAM_NATS
        for path in range(paths):
            for spaced in range(1 + (t > 0) if scores[now, path] > cut else 0):
                state, score = at[now, path], scores[now, path]
                if spaced:
                    state, log_prob = step(states, arcs, state, space)
                    score += log_prob
                state, log_prob = step(states, arcs, state, letters[t])
                slot = 0
                while slot < found and at[then, slot] != state:
                    slot += 1
                if slot < _BEAM_WIDTH and (slot == found or score + log_prob > scores[then, slot]):
                    at[then, slot], scores[then, slot] = state, score + log_prob
                    history[then, slot] = history[now, path] << 1 | spaced
                    found = max(found, slot + 1)
        paths, leader = found, int(scores[then, :found].argmax())
        for back in range(0 if t == len(letters) - 1 else _DELAY, min(t, _DELAY) + 1):
            result[t - back] = history[then, leader] >> back & 1
    return result
