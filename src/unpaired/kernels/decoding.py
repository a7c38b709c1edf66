"""Decoding under the automaton: what fills a gap, and the best path through a page's lattice."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.kernels.automaton import GAP, START, Automaton, step
from unpaired.kernels.runtime import kernel

END = -2  # pads a spelling; a GAP in one is a letter that is not known
CONTEXT = 5  # letters on each side of a gap: as far as the bundled 6-grams reach
UNKNOWN_LETTER = -3.0  # its log-probability: about that of a letter out of context
BEAM_WIDTH = 12  # paths to a place; with the margin below, trades time against search errors
BEAM_NATS = 13.0
TRAILING_SPECKS = 8  # segments that may follow the hyphen at a line's end
MAX_SPACE_ODDS = 9.0  # nats that a gap can give, so that the language can still overrule it


class Lattice(NamedTuple):
    """A page's segments, in the order of their first atoms."""

    start: Ints
    end: Ints
    line: Ints
    sides: Floats
    groups: Ints
    """(segments, options): what each could be."""
    costs: Floats


class GlyphTable(NamedTuple):
    spellings: Ints
    """(groups, letters). A group that spells nothing is a speck."""
    bearings: Floats
    """(groups, 2): the room that each keeps on its left and right."""
    least_space: float
    """The gap, beyond the bearings, that is as likely to be a space as not."""
    space: int
    hyphen: int


@kernel
def spell(states: Array, arcs: Array, state: int, letters: Ints, row: int) -> tuple[int, float]:
    total = 0.0
    for at in range(letters.shape[1]):
        if letters[row, at] == GAP:
            state, total = START, total + UNKNOWN_LETTER
        elif letters[row, at] != END:
            state, log_prob = step(states, arcs, state, letters[row, at])
            total += log_prob
    return state, total


@kernel
def infill_log_probs(automaton: Automaton, text: Ints, spans: Ints, spellings: Ints) -> Floats:
    """(spans, spellings): the log-probability of each in each span's place, and of what follows."""
    states, arcs = automaton
    scores = np.empty((len(spans), len(spellings)))
    for span in range(len(spans)):
        before = int(np.int64(START))
        for t in range(max(spans[span, 0] - CONTEXT, 0), spans[span, 0]):
            before = START if text[t] == GAP else step(states, arcs, before, text[t])[0]
        for option in range(len(spellings)):
            state, score = spell(states, arcs, before, spellings, option)
            for t in range(spans[span, 1], min(spans[span, 1] + CONTEXT, len(text))):
                if text[t] == GAP:
                    break
                state, log_prob = step(states, arcs, state, text[t])
                score += log_prob
            scores[span, option] = score
    return scores


@kernel
def letter_log_probs(automaton: Automaton, text: Ints) -> Floats:
    """Each letter's log-probability; 0 for a ``GAP``."""
    states, arcs = automaton
    log_probs, state = np.zeros(len(text)), int(np.int64(START))
    for t in range(len(text)):
        if text[t] == GAP:
            state = START
        else:
            state, log_probs[t] = step(states, arcs, state, text[t])
    return log_probs


@kernel
def beam_search(automaton: Automaton, lattice: Lattice, table: GlyphTable) -> Ints:
    """A beam search over segments, their groups, the spaces and the hyphens together.

    Returns a row for each glyph: its segment, its group, whether a space is before it, and whether
    it is a hyphen that only breaks a word.
    """
    (states, arcs), (start, end, line, sides, groups, costs) = automaton, lattice
    spellings, bearings, least_space, space, hyphen = table
    places = end[-1] + 1
    # A path is known by its slot, of which each place has a beam's width.
    # ``glyph`` is the slot of its last glyph that is not a speck.
    score, best = np.full(places * BEAM_WIDTH, -np.inf), np.full(places, -np.inf)
    at, glyph, back = np.zeros((3, places * BEAM_WIDTH), np.int64)
    steps = np.zeros((places * BEAM_WIDTH, 4), np.int64)
    score[0] = best[0] = 0.0
    at[0] = step(states, arcs, int(np.int64(START)), space)[0]

    def offer(place: int, state: int, total: float) -> int:
        """The slot that a path has won, or -1."""
        slot = place * BEAM_WIDTH
        for other in range(place * BEAM_WIDTH, (place + 1) * BEAM_WIDTH):
            if at[other] == state and score[other] > -np.inf:
                slot = other
                break
            if score[other] < score[slot]:
                slot = other
        if total <= score[slot]:
            return -1
        at[slot], score[slot], best[place] = state, total, max(best[place], total)
        return slot

    for segment in range(len(start)):
        here, there = start[segment], end[segment]
        ends_line = line[min(segment + TRAILING_SPECKS, len(line) - 1)] != line[segment]
        for path in range(here * BEAM_WIDTH, (here + 1) * BEAM_WIDTH):
            if score[path] < best[here] - BEAM_NATS:
                continue
            last = glyph[path]
            previous, previous_group, is_joined = steps[last, 0], steps[last, 1], steps[last, 3]
            for option in range(groups.shape[1]):
                group, base = groups[segment, option], score[path] - costs[segment, option]
                if base < best[there] - BEAM_NATS or base == -np.inf:
                    continue
                if spellings[group, 0] == END:
                    slot = offer(there, at[path], base)
                    if slot >= 0:
                        glyph[slot] = last
                    continue
                if last == 0:
                    odds = -np.inf
                elif line[previous] == line[segment]:
                    base -= is_joined * 2 * BEAM_NATS  # that hyphen did not end its line after all
                    gap = sides[segment, 0] - sides[previous, 1]
                    gap -= bearings[previous_group, 1] + bearings[group, 0]
                    odds = MAX_SPACE_ODDS * min(max(gap / least_space - 1, -1.0), 1.0)
                elif spellings[previous_group, 0] == hyphen:
                    odds = -np.inf if is_joined else 0.0
                else:
                    odds = np.inf
                for spaced in range(2):
                    state, total = at[path], base + min(odds if spaced else -odds, 0.0)
                    if total < best[there] - BEAM_NATS or total == -np.inf:
                        continue
                    if spaced:
                        state, log_prob = step(states, arcs, state, space)
                        total += log_prob
                    after, log_prob = spell(states, arcs, state, spellings, group)
                    for joins in range(1 + (spellings[group, 0] == hyphen and ends_line)):
                        extra = 0.0 if joins else log_prob  # a joining hyphen is not in the text
                        slot = offer(there, state if joins else after, total + extra)
                        if slot >= 0:
                            glyph[slot], back[slot] = slot, last
                            steps[slot, 0], steps[slot, 1] = segment, group
                            steps[slot, 2], steps[slot, 3] = spaced, joins

    slots = np.zeros(places, np.int64)
    count, slot = 0, glyph[(places - 1) * BEAM_WIDTH + score[-BEAM_WIDTH:].argmax()]
    while slot:
        slots[count], count, slot = slot, count + 1, back[slot]
    return steps[slots[:count][::-1]]
