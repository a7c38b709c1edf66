"""The families of ciphers, a file each, and the order in which they are first tried."""

from collections.abc import Callable
from itertools import chain

from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.families import (
    affine,
    layered,
    periodic,
    polyalphabetic,
    quagmire,
    substitution,
    transposition,
)
from unpaired.tasks.decipher.steps import Reversal, Unspacing

KINDS = ("simple", "homophonic", "affine", "periodic", "transposition")
# Nats, for how seldom a cipher is disguised in each way.
UNSPACING_COST = 2.0
REVERSAL_COST = 3.0


def turns_for(
    written: Cryptogram, as_letters: Cryptogram, kind: str | None, contest: Contest
) -> list[Turns]:
    """Each family that ``kind`` allows, on each view of the cipher, the quickest first.

    ``as_letters`` is the cipher with only its letters as symbols, or else the same as ``written``.
    """
    plain = substitution.search(written, contest, kind)
    with_nulls = substitution.search_with_nulls(written, contest)
    if kind in ("simple", "homophonic"):
        return [plain, with_nulls] if kind == "homophonic" else [plain]

    forwards = [as_letters]
    if as_letters.has_breaks:
        forwards.append(as_letters.after(Unspacing(), UNSPACING_COST))
    backwards = [view.after(Reversal(by_word=False), REVERSAL_COST) for view in forwards]
    by_word = [as_letters.after(Reversal(by_word=True), REVERSAL_COST)] * as_letters.has_breaks

    def each(search: Callable[..., Turns], views: list[Cryptogram], **how: bool) -> list[Turns]:
        return [search(view, contest, **how) for view in views]

    mixed = each(quagmire.search, forwards[:1]) + each(polyalphabetic.search, forwards[:1])
    # Both reversals have the same words, so they share a turn and neither wins by coming first.
    reversed_affine = chain(*each(affine.search, backwards + by_word))
    disguised = each(transposition.search, backwards) + each(layered.search, forwards)
    disguised += [substitution.search_reversed(backwards[0], view, contest) for view in by_word]
    disguised += each(substitution.search_view, backwards[-1:])

    # With its kind given, a family offers its best even where it would not have been tried.
    if kind == "affine":
        return each(affine.search, forwards, insist=True)
    if kind == "periodic":
        return each(periodic.search, forwards, insist=True) + mixed
    if kind == "transposition":
        return [reversed_affine, *each(transposition.search, forwards, insist=True), *disguised]
    first = [periodic.search(as_letters, contest)]
    if affine.could_be(as_letters):  # which saves a long text from being read in each view
        moved = each(transposition.search, forwards)
        first = [*each(affine.search, forwards), reversed_affine, *first, *moved]
    return [
        *first,
        plain,
        *each(periodic.search, forwards[1:] + backwards + by_word),
        *disguised,
        *each(substitution.search_view, forwards[1:]),
        with_nulls,
        *mixed,
    ]
