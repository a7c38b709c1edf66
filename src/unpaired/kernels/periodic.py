"""Searching for the key of a periodic cipher.

A ``tableau[key letter, cipher letter]`` is the plain letter. ``ticks`` says how far the key has
moved on at each place of a text. A place that holds no letter of the tableau, such as a word break,
has a number past its end and stays as it is.
"""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.annealing import MAX_ORDER, NATS_A_UNIT
from unpaired.kernels.lanes import NARROW_LANES, add, fill, load, peak, times
from unpaired.kernels.runtime import kernel
from unpaired.kernels.scoring import Quadgrams, accepts, below, quick_score, window_cost


@kernel
def decipher(tableau: Ints, text: Ints, ticks: Ints, keys: Ints, autokey: bool) -> Ints:
    """(keys, length): the text under each key. An ``autokey`` goes on with the plaintext."""
    plains = np.empty((len(keys), len(text)), np.uint8)
    for row in range(len(keys)):
        key = keys[row].copy()
        for t in range(len(text)):
            plains[row, t] = text[t]
            if text[t] < tableau.shape[1]:
                column = np.uint32(ticks[t]) % np.uint32(len(key))
                plains[row, t] = tableau[key[column], text[t]]
                if autokey:
                    key[column] = plains[row, t]
    return plains


@kernel
def column_counts(tableau: Ints, text: Ints, ticks: Ints, period: int, autokey: bool) -> Floats:
    """(period, key letters, letters): how often each column would have each plain letter."""
    count, size = tableau.shape
    counts, keys = np.zeros((period, count, size), np.float32), np.empty((period, count), np.uint8)
    for cell in range(period * count):
        keys[cell // count, cell % count] = cell % count
    for t in range(len(text)):
        if text[t] < size:
            column = np.uint32(ticks[t]) % np.uint32(period)
            for letter in range(count):
                plain = tableau[keys[column, letter], text[t]]
                counts[column, letter, plain] += 1
                if autokey:
                    keys[column, letter] = plain
    return counts


@kernel
def anneal_key(
    table: Quadgrams,
    options: Ints,
    columns: Ints,
    bias: Floats,
    key: Ints,
    temperatures: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Redraw each letter of ``key`` at each temperature (Gibbs sampling).

    ``options[letter]`` is the plaintext if the whole key were that letter, and ``columns`` gives
    the part of the key that each place is under. Returns the last scores, (period, key letters).
    """
    scores, places = np.zeros(bias.shape), np.empty(len(columns), np.int64)
    plain = np.empty(len(columns), np.uint8)
    for t in range(len(plain)):
        plain[t] = options[key[columns[t]], t]
    for temperature in temperatures:
        for column in range(len(key)):
            count, best = 0, -np.inf
            for t in range(len(plain)):
                places[count] = t
                count += columns[t] == column
            for letter in range(len(options)):
                for t in places[:count]:
                    plain[t] = options[letter, t]
                cost, done = 0, 0
                for t in places[:count]:
                    cost += window_cost(table, plain, max(t, done), t + MAX_ORDER)
                    done = t + MAX_ORDER
                scores[column, letter] = bias[column, letter] - NATS_A_UNIT * cost
                drawn = scores[column, letter] - temperature * np.log(-np.log(rng.random()))
                if drawn > best:
                    key[column], best = letter, drawn
            for t in places[:count]:
                plain[t] = options[key[column], t]
    return scores


@kernel
def anneal_alphabets(
    table: Quadgrams,
    cells: Ints,
    counts: Floats,
    numbers: Ints,
    log_shares: Floats,
    alphabets: Ints,
    side: int,
    temperatures: Floats,
    rng: np.random.Generator,
) -> tuple[float, Ints, Ints]:
    """Anneal ``alphabets[side]`` of a Quagmire cipher, by swaps of two letters.

    A cipher letter c in column j stands for ``alphabets[1, alphabets[0, c] - shifts[j]]``. The
    shifts are not searched: for any alphabets, each column takes the one that fits its ``counts``
    (period, letters) best. ``cells`` is the text as ``j * len(numbers) + c``, and ``numbers`` are
    the letters in the table's terms. Returns the best score, alphabets and shifts.
    """
    (period, size), every = counts.shape, len(numbers)
    shifts = np.zeros(period, np.uint8)
    meanings, plain = np.empty(period * every, np.uint8), np.empty(len(cells), np.uint8)
    for cell in range(len(meanings)):
        meanings[cell] = numbers[cell % every]
    # The plain alphabet backwards and twice over, so that all shifts lie side by side.
    backwards = np.zeros(2 * size + NARROW_LANES, np.uint8)
    shares = np.zeros(2 * size + NARROW_LANES, np.float32)
    padding = np.zeros(NARROW_LANES, np.float32)
    padding[size:] = -1e30

    score, best, winners = -np.inf, -np.inf, (alphabets.copy(), shifts.copy())
    for temperature in temperatures:
        a, b = below(size, rng), below(size, rng)
        alphabets[side, a], alphabets[side, b] = alphabets[side, b], alphabets[side, a]
        for place in range(size):
            letter = alphabets[1, size - 1 - place]
            backwards[place] = backwards[place + size] = numbers[letter]
            shares[place] = shares[place + size] = log_shares[letter]
        for column in range(period):
            fits = load(padding, (0,))
            for letter in range(size):
                row = load(shares, (size - 1 - alphabets[0, letter],))
                fits = add(fits, times(row, fill(counts[column, letter])))
            shifts[column] = peak(fits)[0]
            for letter in range(size):
                place = size - 1 - alphabets[0, letter] + shifts[column]
                meanings[np.uint64(column * every + letter)] = backwards[np.uint64(place)]
        for t in range(len(cells)):
            plain[t] = meanings[cells[t]]
        proposed = quick_score(table, plain)
        if not accepts(proposed - score, temperature, rng):
            alphabets[side, a], alphabets[side, b] = alphabets[side, b], alphabets[side, a]
            continue
        score = proposed
        if score > best:
            best, winners = score, (alphabets.copy(), shifts.copy())
    return best, winners[0], winners[1]
