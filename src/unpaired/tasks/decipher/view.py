"""A decipherer's HTML report: the text with its doubtful letters marked, and the key."""

from collections import defaultdict
from typing import Any

from unpaired.core.atomic import PathLike
from unpaired.tasks.decipher.ciphertext import LAYOUT
from unpaired.tasks.decipher.key import Plaintext
from unpaired.tasks.decipher.model import Decipherer
from unpaired.tasks.decipher.verdict import SURE
from unpaired.ui.html import write_page

EXCERPT = 5000  # pieces of the text


def results(model: Decipherer, items: Any, lengths: Any) -> tuple[Plaintext]:
    return (model._apply(items),)


def write(path: PathLike, model: Decipherer, plaintext: Plaintext) -> None:
    cipher = plaintext.cipher
    entries = [None if s == LAYOUT else plaintext.entries[s] for s in cipher.symbol_of]
    pieces = list(zip(cipher.spellings(plaintext.letters), entries, strict=True))
    by_letter = defaultdict(list)
    for entry in sorted(model._key.entries, key=lambda entry: (str(entry.letter), -entry.times)):
        by_letter[entry.letter].append(entry)
    write_page(
        path,
        "tasks/decipher/view.html",
        model._report_on(plaintext),
        measure="nats a letter",
        step="restart",
        subject=f"A {model.kind_} cipher in {model._key.language.name}, read as {cipher}",
        excerpt=[pieces[piece] for piece in cipher.sequence[:EXCERPT]],
        is_whole=len(cipher.sequence) <= EXCERPT,
        key=by_letter,
        sure=SURE,
    )
