"""A cipher's way in and its plaintext's way out, for ``decipher`` and ``apply``."""

import sys
from pathlib import Path
from typing import Any

from unpaired.core.alphabet import DOUBT, show
from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming
from unpaired.io.arrays import is_numpy, write_numpy
from unpaired.io.keys import write_key
from unpaired.io.tables import SUFFIXES as KEY_SUFFIXES
from unpaired.io.tables import write_table
from unpaired.io.text import decode, read_bytes, read_stream
from unpaired.tasks.decipher.key import Key
from unpaired.tasks.decipher.model import Decipherer, Decipherment
from unpaired.ui import terminal
from unpaired.ui.delivery import Delivery, view_of

SUFFIXES = (".txt", *KEY_SUFFIXES, ".npy")
OVERRULE = "--split and --spaces overrule that"


def read_cipher(file: Path) -> tuple[str, str]:
    """The file's name for messages, and its text."""
    piped = str(file) == "-"
    with naming(name := "standard input" if piped else str(file)):
        data = read_stream(sys.stdin.buffer) if piped else read_bytes(file)
        if not (text := decode(data, prose=False)).strip():
            raise InputError("it is empty; give the ciphertext")
        return name, text


def describe(kind: str, key: Key) -> str:
    cipher = f"{'an' if kind == 'affine' else 'a'} {kind} cipher in {key.language.name}"
    return f"{cipher}: {key.name}" if key.name else cipher


def findings_of(model: Decipherer, result: Decipherment) -> dict[str, Any]:
    """What ``--json`` prints besides the report."""
    return {
        "output": result.plaintext.text,
        "language": model.language_,
        "kind": model.kind_,
        "key": model.written_key_,
        "mapping": model.key_,
        "confidence": {symbol: round(sure, 4) for symbol, sure in model.confidence_.items()},
    }


def deliver(
    model: Decipherer, name: str, result: Decipherment, delivery: Delivery, hint: str = ""
) -> str:
    """Returns the verdict."""
    plaintext, report = result.plaintext, result.report
    key, text = plaintext.key, f"{plaintext.text}\n"
    delivery.tell(f"Read {name} as {plaintext.written}{hint}.")
    delivery.tell(f"The best fit is {describe(model.kind_, key)}.")
    if new := [show(entry.symbol) for entry in plaintext.entries if entry.letter == DOUBT]:
        delivery.tell(f"Not in the key, and so shown as {DOUBT}: {' '.join(new[:40])}")

    def write(path: Path) -> None:
        if path.suffix.lower() in KEY_SUFFIXES:
            terminal.show("" if delivery.as_json else text)
            _write_key(path, key, report.verdict)
        elif is_numpy(path):
            write_numpy(path, plaintext.labels)
        else:
            write_atomically(path, text.encode())

    found, view = findings_of(model, result), view_of(model, result)
    delivery.send(report, found, text, write=write, view=view, save=model.save)
    return report.verdict


def _write_key(path: Path, key: Key, verdict: str) -> None:
    """A periodic key or a transposition is one row, unless it has a table of symbols too."""
    if key.steps and key.is_literal:
        write_table(path, [("key", "verdict"), (key.name, verdict)])
    else:
        write_key(path, key.entries, verdict)
