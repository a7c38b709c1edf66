"""The families of ciphers, a file each, and the order in which they are first tried."""

from collections.abc import Iterator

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
) -> Iterator[Turns]:
    """Each family that ``kind`` allows, on each view of the cipher, the quickest first.

    ``as_letters`` is the cipher with only its letters as symbols, or else the same as ``written``.
    """
    if kind in ("simple", "homophonic"):
        yield substitution.search(written, contest, kind)
        if kind == "homophonic":
            yield substitution.search_with_nulls(written, contest)
        return
    forwards = [as_letters]
    if as_letters.has_breaks:
        forwards.append(as_letters.after(Unspacing(), UNSPACING_COST))
    backwards = [view.after(Reversal(by_word=False), REVERSAL_COST) for view in forwards]
    if as_letters.has_breaks:
        backwards.append(as_letters.after(Reversal(by_word=True), REVERSAL_COST))

    # With a kind given, a family offers its best even where it would not have been tried.
    if kind == "affine":
        yield from (affine.search(view, contest, insist=True) for view in forwards)
        return
    if kind == "periodic":
        yield from (periodic.search(view, contest, insist=True) for view in forwards)
    elif kind == "transposition":
        yield from (affine.search(view, contest) for view in backwards)
        yield from (transposition.search(view, contest, insist=True) for view in forwards)
    else:
        yield from (affine.search(view, contest) for view in forwards + backwards)
        yield periodic.search(as_letters, contest)
        yield from (transposition.search(view, contest) for view in forwards)
        yield substitution.search(written, contest)
        yield from (periodic.search(view, contest) for view in forwards[1:] + backwards)
    if kind != "periodic":
        yield from (layered.search(view, contest) for view in forwards)
        yield from (substitution.search_view(view, contest) for view in backwards)
        yield from (transposition.search(view, contest) for view in backwards[: len(forwards)])
    if kind is None:
        yield from (substitution.search_view(view, contest) for view in forwards[1:])
        yield substitution.search_with_nulls(written, contest)
    if kind != "transposition":
        yield quagmire.search(as_letters, contest)
        yield polyalphabetic.search(as_letters, contest)
