"""A decipherer's HTML report: the text with its doubtful letters marked, and the key."""

from collections import defaultdict
from typing import Any

from unpaired.core.atomic import PathLike
from unpaired.tasks.decipher.ciphertext import LAYOUT
from unpaired.tasks.decipher.model import Decipherer, Decipherment
from unpaired.tasks.decipher.verdict import SURE
from unpaired.ui.html import write_page

EXCERPT = 5000  # pieces of the text: some screens, so that the page stays small


def results(model: Decipherer, items: Any, lengths: Any) -> tuple[Decipherment]:
    return (Decipherment.of(model, items),)


def write(path: PathLike, model: Decipherer, result: Decipherment) -> None:
    plaintext, cipher, key = result.plaintext, result.plaintext.cipher, result.plaintext.key
    entries = [None if s == LAYOUT else plaintext.entries[s] for s in cipher.symbol_of]
    pieces = list(zip(cipher.spellings(plaintext.letters), entries, strict=True))
    by_letter = defaultdict(list)
    for entry in sorted(key.entries, key=lambda entry: (str(entry.letter), -entry.times)):
        by_letter[entry.letter].append(entry)
    write_page(
        path,
        "tasks/decipher/view.html",
        result.report,
        measure="nats a letter",
        step="restart",
        subject=f"A {model.kind_} cipher in {key.language.name}, read as {cipher}",
        excerpt=[pieces[piece] for piece in cipher.sequence[:EXCERPT]],
        is_whole=len(cipher.sequence) <= EXCERPT,
        key=by_letter,
        sure=SURE,
    )
