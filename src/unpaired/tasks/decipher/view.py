"""A decipherer's HTML report: the text with its doubtful letters marked, and the key."""

from collections import defaultdict
from itertools import groupby
from typing import Any

import numpy as np

from unpaired.core.atomic import PathLike
from unpaired.tasks.decipher.along import Scan
from unpaired.tasks.decipher.ciphertext import LAYOUT
from unpaired.tasks.decipher.model import Decipherer, Decipherment
from unpaired.tasks.decipher.results import describe
from unpaired.tasks.decipher.verdict import SURE
from unpaired.ui.html import write_page

EXCERPT = 5000  # pieces of the text: some screens, so that the page stays small


def results(model: Decipherer, items: Any, lengths: Any) -> tuple[Decipherment]:
    return (Decipherment.of(model, items),)


def write(path: PathLike, model: Decipherer, result: Decipherment) -> None:
    plaintext, cipher, key = result.plaintext, result.plaintext.cipher, result.plaintext.key
    entries = [None if s == LAYOUT else plaintext.entries[s] for s in cipher.symbol_of]
    pieces = list(zip(cipher.spellings(plaintext.letters), entries, strict=True))
    is_unread, places = np.zeros(len(cipher.sequence), bool), np.flatnonzero(cipher.is_symbol)
    for stretch in Scan(plaintext).stretches if result.report.verdict == "partial" else ():
        is_unread[places[stretch.start] : places[stretch.stop - 1] + 1] = True
    shown = zip(cipher.sequence[:EXCERPT], is_unread, strict=False)
    runs = groupby(shown, key=lambda pair: pair[1])
    by_letter = defaultdict(list)
    for entry in sorted(key.entries, key=lambda entry: (str(entry.letter), -entry.times)):
        by_letter[entry.letter].append(entry)
    write_page(
        path,
        "tasks/decipher/view.html",
        result.report,
        measure="nats a letter",
        step="try",
        subject=f"Read as {plaintext.written}. The best fit is {describe(model.kind_, key)}.",
        excerpt=[(unread, [pieces[piece] for piece, _ in run]) for unread, run in runs],
        written_key=key.name,
        is_whole=len(cipher.sequence) <= EXCERPT,
        key=by_letter,
        sure=SURE,
    )
