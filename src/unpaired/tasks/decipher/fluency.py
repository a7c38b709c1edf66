"""How well a text reads, letter by letter, and where it does not."""

from collections.abc import Iterable

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.scoring import NO_SPACE, log_probs
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.forms import in_form

WORST_GAIN = -4.0  # nats, so that one slip or odd name does not outweigh the words around it
STRETCH_LOSS = 25.0  # nats; a foreign name loses about ten, and a wrong key one or two a letter
SHORTEST_STRETCH = 25  # letters; less may be a signature, or the padding of a last row
LONG_STRETCH = 200  # letters, which matter however long the text is
SMALL_SHARE = 0.03  # of a text; a shorter stretch may be a quotation
MAX_STRETCHES = 8  # are looked for, the worst first
SCATTERED_LOSS = 12.0  # nats: five standard deviations, for a few letters of prose
SIGMAS = 4.5  # and as many of the text's own, since one with many slips varies more
LONGEST_CYCLE = 40  # as the longest period or row that is searched
CYCLE_SAMPLE = 10_000  # letters; plenty for that, and it bounds the time


def numbers_of(letters: Iterable[object], prior: CompiledPrior) -> Ints:
    """Each letter's number. An accent that the prior lacks is dropped.

    A symbol that is not known counts as a common letter, and any other as the rarest.
    """
    numbers = {str(symbol): number for number, symbol in enumerate(prior.alphabet.symbols)}
    by_frequency = np.argsort(prior.frequencies)
    numbers[DOUBT] = by_frequency[-2]  # the commonest may be the space

    def number(letter: str) -> int:
        if letter in numbers:
            return numbers[letter]
        spellings = (in_form(letter, "letters")[:1], letter.upper())
        return int(next((numbers[s] for s in spellings if s in numbers), by_frequency[0]))

    return np.array([number(str(letter)) for letter in letters], np.uint8)


def log_probs_of(prior: CompiledPrior, texts: Ints) -> Floats:
    """(texts, length): each letter's log-probability."""
    return log_probs(prior.automaton, texts, NO_SPACE)


def gains_of(prior: CompiledPrior, text: Ints) -> Floats:
    """The nats that each letter's context saves. Prose gains about one, and nonsense loses."""
    gains = log_probs_of(prior, text[None])[0] - np.log(prior.frequencies)[text]
    return np.asarray(gains.clip(min=WORST_GAIN))


def unread_stretches(gains: Floats) -> list[range]:
    """The runs of letters that are likelier in no order than as language, first to last."""
    found: list[range] = []
    parts = [range(len(gains))]
    while parts and len(found) < MAX_STRETCHES:
        part = parts.pop(0)
        totals = np.append(0, gains[part.start : part.stop].cumsum())
        losses = np.maximum.accumulate(totals) - totals
        end = int(losses.argmax())
        if losses[end] >= STRETCH_LOSS:
            worst = part[int(totals[:end].argmax()) : end]
            found.append(worst)
            parts += [range(part.start, worst.start), range(worst.stop, part.stop)]
    found = [stretch for stretch in found if len(stretch) >= SHORTEST_STRETCH]
    if sum(map(len, found)) < min(LONG_STRETCH, SMALL_SHARE * len(gains)):
        return []
    return sorted(found, key=lambda stretch: stretch.start)


def unread_cycle(gains: Floats) -> range | None:
    """Evenly spaced letters that do not read: a wrong key letter, or rows out of order."""
    gains = gains[:CYCLE_SAMPLE]
    mean, spread = gains.mean(), gains.std()
    places, worst, found = np.arange(len(gains)), -SCATTERED_LOSS, None
    for cycle in range(2, min(LONGEST_CYCLE, len(gains) // 3) + 1):
        totals = np.bincount(places % cycle, gains)
        rows = len(gains) / cycle
        if totals.min() < min(worst, rows * mean - SIGMAS * spread * np.sqrt(rows)):
            worst, found = totals.min(), range(int(totals.argmin()), len(gains), cycle)
    return found


def gains_from(gains: Floats) -> Floats:
    """Each letter's gain with that of the next two, which a wrong letter spoils as well."""
    return np.convolve(gains, np.ones(3))[2:]


def has_misread_symbol(gains: Floats, symbols: Ints) -> bool:
    """Whether the text stumbles at some symbol wherever it comes, as it does at a null."""
    return bool(np.bincount(symbols, gains_from(gains)).min() < -SCATTERED_LOSS)
