"""The routes of transposition ciphers, and annealing the order of their columns.

The plaintext is written in rows of a ``width``. Unless a route says otherwise, ``key[j]`` is the
turn at which its column j is read out.
"""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.runtime import kernel
from unpaired.kernels.scoring import Quadgrams, accepts, below, quick_score

COLUMNS = 0  # read out column by column
BLOCKS = 1  # read out row by row
WHOLE_BLOCKS = 2  # the same, but a short last row is left as it is
DOWNWARDS = 3  # written down the columns, ``key[0]`` first, and read out row by row
GRID_COLUMNS = 4  # grid after grid, whose rows are ordered by the rest of the key
GRID_ROWS = 5  # the same, read out row by row
RAILS = 6  # a zigzag over ``width`` rails, which starts ``key[0]`` steps in

TRIGRAM_WEIGHT = 3  # of a repeated trigram beside a bigram, as it is that much rarer by chance

# Shares of the moves. Most slide a run of columns, as an order is right in runs before it is whole.
_SWAPS = 0.3
_REVERSALS = 0.05
_ROTATIONS = 0.1


@kernel
def _trace_rails(rails: int, offset: int, length: int, places: Ints) -> None:
    cycle, starts = 2 * rails - 2, np.zeros(rails + 1, np.int64)
    for first in range(min(cycle, length)):
        phase = (first + offset) % cycle
        starts[min(phase, cycle - phase) + 1] += (length - 1 - first) // cycle + 1
    for rail in range(rails):
        starts[rail + 1] += starts[rail]
    for i in range(len(places)):
        phase = (i + offset) % cycle
        rail = min(phase, cycle - phase)
        places[i] = starts[rail]
        starts[rail] += 1


@kernel
def trace(route: int, width: int, key: Ints, length: int, places: Ints) -> None:
    """Fill ``places`` with where the plaintext's first letters are in a cipher of ``length``."""
    rows, extra = divmod(length, width)
    if route == RAILS:
        _trace_rails(width, key[0], length, places)
    elif route == DOWNWARDS:
        done = 0
        for column in key:
            for place in range(column, min(length, column + width * (len(places) - done)), width):
                places[done] = place
                done += 1
    elif route in (GRID_COLUMNS, GRID_ROWS):
        height = len(key) - width
        across, down = (height, 1) if route == GRID_COLUMNS else (1, width)
        for row in range(len(places) // width + 1):
            start = row // height * height * width + key[width + row % height] * down
            for column in range(min(width, len(places) - row * width)):
                places[row * width + column] = start + key[column] * across
    else:
        for column in range(width):
            longer = 0  # the columns that reach the short last row, and are read before this one
            for other in range(extra):
                longer += key[other] < key[column]
            place, stride = key[column] * rows + longer, 1
            if route != COLUMNS:
                place, stride = key[column], width
            for i in range(column, len(places), width):
                places[np.uint64(i)] = place
                place += stride
            if route != COLUMNS and rows * width + column < len(places):
                last_row = rows * width
                places[last_row + column] = last_row + (longer if route == BLOCKS else column)


@kernel
def rearranged(text: Ints, route: int, width: int, keys: Ints, count: int) -> Ints:
    """(keys, count): the start of the plaintext under each key."""
    plains, places = np.empty((len(keys), count), np.uint8), np.empty(count, np.uint32)
    for row in range(len(keys)):
        trace(route, width, keys[row], len(text), places)
        for i in range(count):
            plains[row, i] = text[places[i]]
    return plains


@kernel
def _propose(key: Ints, first: int, last: int, new: Ints, rng: np.random.Generator) -> None:
    """Copy ``key`` to ``new``, with one change from ``first`` up to ``last``."""
    for i in range(len(key)):
        new[i] = key[i]
    a, b = first + below(last - first, rng), first + below(last - first - 1, rng)
    a, b = (a, b + 1) if b >= a else (b, a)
    move = rng.random()
    if move < _SWAPS:
        new[a], new[b] = key[b], key[a]
    elif move < _SWAPS + _REVERSALS:
        for i in range(a, b + 1):
            new[i] = key[a + b - i]
    else:  # two runs change places
        if move < _SWAPS + _REVERSALS + _ROTATIONS:
            a, b = first, last - 1
        source = a + 1 + below(b - a, rng)
        for i in range(a, b + 1):
            new[i] = key[source]
            source = source + 1 if source < b else a


@kernel
def anneal_links(
    text: Ints,
    route: int,
    key: Ints,
    bigrams: Floats,
    depth: int,
    temperatures: Floats,
    rng: np.random.Generator,
) -> tuple[float, Ints]:
    """The best score and key for ``COLUMNS`` or ``BLOCKS``, by the ``bigrams`` of ``depth`` rows.

    The score of two columns side by side is worked out once, so a step takes no pass over the
    text. A column is known by its turn and by how many of those before it are the longer ones.
    """
    width = len(key)
    rows, extra = divmod(len(text), width)
    apart, stride, extra = (rows, 1, extra) if route == COLUMNS else (1, width, 0)
    links = np.full((width, extra + 2, width, extra + 2), np.inf, np.float32)
    new, winner, longer = key.copy(), key.copy(), np.zeros(width + 1, np.int64)
    score, best = -np.inf, -np.inf
    for temperature in temperatures:
        _propose(key, 0, width, new, rng)
        for turn in range(width + 1):
            longer[turn] = 0
        for column in range(extra):
            longer[new[column] + 1] = 1
        for turn in range(width):
            longer[turn + 1] += longer[turn]
        proposed = 0.0
        for column in range(width):
            wraps = column == width - 1  # and so leads on to the first column, a row down
            a, b = new[column], new[0 if wraps else column + 1]
            link = a, longer[a], b, longer[b] + wraps
            if links[link] == np.inf:
                left, right, total = a * apart + link[1] * stride, b * apart + link[3] * stride, 0.0
                for down in range(0, min(depth, rows - 1) * stride, stride):
                    total += bigrams[text[left + down], text[right + down]]
                links[link] = total
            proposed += links[link]
        if accepts(proposed - score, temperature, rng):
            key, new, score = new, key, proposed
            if score > best:
                best, winner = score, key.copy()
    return best, winner


@kernel
def repeats(text: Ints, seen: Ints) -> float:
    """The pairs of equal bigrams and trigrams, whose number no substitution changes.

    ``seen`` is (symbols + 1, symbols, symbols) of zeros, and is left so.
    """
    total, pairs = 0, seen[-1]
    for t in range(len(text) - 2):
        a, b, c = text[t], text[t + 1], text[t + 2]
        total += pairs[a, b] + TRIGRAM_WEIGHT * seen[a, b, c]
        pairs[a, b] += 1
        seen[a, b, c] += 1
    for t in range(len(text) - 2):
        pairs[text[t], text[t + 1]] = seen[text[t], text[t + 1], text[t + 2]] = 0
    return float(total)


@kernel
def anneal_order(
    text: Ints,
    route: int,
    width: int,
    key: Ints,
    count: int,
    table: Quadgrams | None,
    temperatures: Floats,
    rng: np.random.Generator,
) -> tuple[float, Ints]:
    """The best score and key for the first ``count`` letters: by ``table``, or by ``repeats``."""
    new, winner = key.copy(), key.copy()
    places, plain = np.empty(count, np.uint32), np.empty(count, np.uint8)
    symbols = int(text.max()) + 1 if table is None else 0
    seen = np.zeros((symbols + 1, symbols, symbols), np.uint16)
    score, best = -np.inf, -np.inf
    for temperature in temperatures:
        first, last = (0, width) if below(len(key), rng) < width else (width, len(key))
        _propose(key, first, last, new, rng)
        trace(route, width, new, len(text), places)
        for i in range(count):
            plain[i] = text[places[i]]
        proposed = repeats(plain, seen) if table is None else quick_score(table, plain)
        if accepts(proposed - score, temperature, rng):
            key, new, score = new, key, proposed
            if score > best:
                best, winner = score, key.copy()
    return best, winner
