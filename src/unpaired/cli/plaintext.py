"""A cipher's way in and its plaintext's way out, for ``decipher`` and ``apply``."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from unpaired.alphabet import show
from unpaired.atomic import write_atomically
from unpaired.cli import options
from unpaired.cli.delivery import Delivery
from unpaired.errors import InputError, naming
from unpaired.formats.arrays import write_numpy
from unpaired.formats.keys import write_key
from unpaired.formats.text import decode, read_bytes
from unpaired.tasks.decipher import Decipherer
from unpaired.tasks.decipher_key import UNKNOWN, Plaintext

KEY_SUFFIXES = (".csv", ".tsv")
SUFFIXES = (".txt", *KEY_SUFFIXES, ".npy")
OVERRULE = "--split and --spaces overrule that"


def read_cipher(file: Path) -> tuple[str, str]:
    """The file's name for messages, and its text."""
    piped = str(file) == "-"
    with naming(name := "standard input" if piped else str(file)):
        data = sys.stdin.buffer.read() if piped else read_bytes(file)
        if not (text := decode(data, prose=False)).strip():
            raise InputError("it is empty; give the ciphertext")
        return name, text


def summary_of(model: Decipherer, plaintext: Plaintext) -> dict[str, Any]:
    """What ``--json`` prints."""
    return {
        **model._report_on(plaintext).to_dict(),
        "output": plaintext.text,
        "language": model.language_,
        "kind": model.kind_,
        "mapping": model.key_,
        "confidence": {symbol: round(sure, 4) for symbol, sure in model.confidence_.items()},
    }


def deliver(
    model: Decipherer, name: str, plaintext: Plaintext, delivery: Delivery, hint: str = ""
) -> str:
    """Returns the verdict. Every write is made even if another fails."""
    output, key, report = delivery.output, model._key, model._report_on(plaintext)
    lines = [
        f"Read {name} as {plaintext.cipher}{hint}.",
        f"The best fit is a {model.kind_} cipher in {key.language.name}.",
        str(report),
    ]
    if new := [show(entry.symbol) for entry in plaintext.entries if entry.letter == UNKNOWN]:
        lines.append(f"Not in the key, and so shown as {UNKNOWN}: {' '.join(new[:40])}")
    options.tell("\n".join(lines), delivery.quiet)
    suffix = output.suffix.lower() if output else ""
    with ExitStack() as writes:
        if delivery.save:
            writes.callback(model.save, delivery.save)
        if delivery.report:
            from unpaired.views.deciphered import write_deciphered

            writes.callback(write_deciphered, delivery.report, model, plaintext)
        if output and suffix in KEY_SUFFIXES:
            writes.callback(write_key, output, key.entries, report.verdict)
        elif output and suffix == ".npy":
            writes.callback(write_numpy, output, plaintext.labels)
        elif output:
            writes.callback(write_atomically, output, f"{plaintext.text}\n".encode())
        if delivery.as_json:
            writes.callback(click.echo, json.dumps(summary_of(model, plaintext)))
        elif not output or suffix in KEY_SUFFIXES:
            writes.callback(click.echo, plaintext.text)
    return report.verdict
