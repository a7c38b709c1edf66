"""Damaged files for every parser and the model loader. Nothing but an InputError may come out.

    python benchmarks/fuzz.py [TARGET...] [--rounds N] [--seed N]

The tests run a few rounds of each.
"""

import argparse
import gzip
import io
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import reportlab
from PIL import Image
from pypdf import PdfWriter

import unpaired as up
from typesetting import KINDS, Flaws, typeset
from unpaired.core.alphabet import Alphabet
from unpaired.io import keys, text
from unpaired.io.items import read_items
from unpaired.io.outputs import read_outputs
from unpaired.io.scans import pages_of
from unpaired.io.sheets import read_sheet
from unpaired.tasks.align import lexicon
from unpaired.tasks.align.tokens import tokens_of
from unpaired.tasks.classify import labels
from unpaired.tasks.decipher.clues import read_with_clues
from unpaired.tasks.repair.extracted import from_extracted
from unpaired.tasks.repair.pdf.document import Pdf

MODELS = Path(__file__).parents[1] / "tests/saved"
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'(),-./019:;<>[]\\|#e\x1b\x80\xff"),
    *(piece.encode() for piece in ("\ufeff", "\u0301", "²", "٣", "İ", "\u2028", "nan", "1e999")),
    *(b"9" * 30, b"\xff" * 4, b"(cid:", b"label", b"sequence"),
]


def mutated(data: bytes, rng) -> bytes:
    for _ in range(rng.geometric(0.35)):
        at, piece = int(len(data) * rng.random() ** 2), PIECES[rng.integers(len(PIECES))]
        end, head = at + rng.geometric(0.2), data[:at]
        data = [
            head + piece + data[at:],
            head + piece + data[at + len(piece) :],
            head + rng.bytes(1) + data[at + 1 :],
            head + data[end:],
            head + data[at:end] * 9 + data[end:],
            head,
        ][rng.choice(6, p=[0.25, 0.25, 0.2, 0.15, 0.1, 0.05])]
    return data


def written(write: Callable) -> bytes:
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def tables() -> list[tuple[str, bytes]]:
    rows = [
        ["id", "a", "label", "sequence"],
        *([str(i), f"{i}.5", str(i % 2), "1"] for i in range(9)),
    ]
    plain = "\n".join(map(",".join, rows))
    european = "A title\r\n\r\n" + plain.replace(",", ";").replace(".", ",")
    kinds = plain.encode(), european.encode("utf-16"), b'"x y"\t1\n"z"\t2\n', b"1 2\n3 4"
    frame, markdown = pd.DataFrame(rows[1:], columns=rows[0]), b"|a|label|\n|--|--|\n|1%|$2|"
    return [
        *(("t.csv", data) for data in (*kinds, markdown, gzip.compress(kinds[0]))),
        ("t.xlsx", written(frame.to_excel)),
        ("t.parquet", frame.to_parquet()),
    ]


def arrays() -> list[tuple[str, bytes]]:
    array, lengths = np.arange(6), np.array([2, 4])
    return [
        ("a.npy", written(lambda file: np.save(file, array))),
        ("a.npz", written(lambda file: np.savez(file, items=array, lengths=lengths))),
        ("a.npz", written(lambda file: np.savez_compressed(file, a=np.eye(3), b=np.eye(3)))),
        ("a.idx", b"\0\0\x08\x02\0\0\0\x02\0\0\0\x03abcdef"),
    ]


def images() -> list[tuple[str, bytes]]:
    image = Image.linear_gradient("L").resize((12, 9))
    frames = {"save_all": True, "append_images": [image]}
    kinds = {"png": {}, "jpeg": {}, "bmp": {}, "gif": {}, "tiff": frames}
    return [
        (f"i.{kind}", written(lambda file: image.save(file, kind, **more)))  # noqa: B023
        for kind, more in kinds.items()
    ]


def texts(*samples: str) -> Callable:
    return lambda: [("t.txt", sample.encode()) for sample in samples]


def pdfs() -> list[tuple[str, bytes]]:
    """With their streams unpacked, so that the damage reaches what is in them."""
    font, found = Path(reportlab.__file__).parent / "fonts/Vera.ttf", []
    for kind in KINDS:
        pdf = typeset([[(0, "A line, 12")]], [font], kind, [Flaws(map="scrambled", stripped=False)])
        writer = PdfWriter(clone_from=io.BytesIO(pdf))
        for stream in filter(lambda part: hasattr(part, "get_data"), writer._objects):
            stream._data = stream.get_data()
            stream.pop("/Filter", None)
        found.append(("f.pdf", written(writer.write)))
    return found


def models() -> list[tuple[str, bytes]]:
    return [("m.model", path.read_bytes()) for path in sorted(MODELS.glob("*/*.model"))]


def cipher(path: Path) -> None:
    found, _ = read_with_clues(text.decode(text.read_bytes(path), False), *[None] * 5)
    found.spell(found.symbols)
    found.codes(breaks=True)


PAIRS = texts("symbol,letter\nX,e\n'=,(space)\n", "A = b\nC -> d", "source\ttarget\nthe\tel\n")
CIPHERS = texts(
    "#KEY: x\nGsv hrtmzo, uriv!", "12, 7 | 40;3\n8 8", "23115 40923", "(cid:1)(cid:2) a"
)
# Each target's samples, and what reads one.
TARGETS: dict[str, tuple[Callable, Callable]] = {
    "items": (lambda: tables() + arrays() + images()[:-1], read_items),
    "sheets": (lambda: tables() + arrays()[::3], lambda path: list(read_sheet(path).cells())),
    "outputs": (lambda: tables() + arrays()[:2] + texts("1 2 3\n2 1", "a b")(), read_outputs),
    "labels": (
        texts("item,label\n0,a\n2.0,space\n", "1;b"),
        lambda path: labels.read_labels(path, 5, [], Alphabet(("a", "b", " "))),
    ),
    "recordings": (
        texts(
            "time,subject,x\n2024-01-01 10:00,a,1\n2024-01-01 10:01,a,\n2024-01-02 10:00,b,3",
            "day;clock;x\n31/01/2024;23:59:59;1\n01/02/2024;00:00:00;2",
            "at,t,x\n10:00,1,5\n10:01,2,3",
        ),
        read_items,
    ),
    "annotations": (
        texts("0.1\t0.2\ta\n0.3\t0.4\tb", "Selection\tBegin Time (s)\tAnnotation\n1\t0.1\ta"),
        lambda path: read_outputs(path.parent),
    ),
    "probabilities": (
        texts("id,p_b,p_a\n0,0.2,0.8\n1,1,0", "0.5 0.5\n0.1 0.9"),
        lambda path: labels.read_probabilities(path, 2, Alphabet(("a", "b"))),
    ),
    "keys": (PAIRS, keys.read_key),
    "pairs": (PAIRS, lexicon.read_pairs),
    "ciphers": (CIPHERS, cipher),
    "words": (CIPHERS, lambda path: tokens_of(text.read_text(path))),
    "coded": (CIPHERS, lambda path: from_extracted(text.read_text(path))),
    "scans": (images, lambda path: [page.grey() for page in pages_of(path)]),
    "pdfs": (pdfs, lambda path: Pdf(path.read_bytes())),
    "models": (models, up.load),
}


@cache
def samples_of(target: str) -> list[tuple[str, bytes]]:
    return TARGETS[target][0]()


def attempts(target: str, rounds: int, seed: int) -> Iterator[Exception | None]:
    """What reading each damaged file raised."""
    rng, samples = np.random.default_rng(seed), samples_of(target)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for number in range(rounds):
            name, data = samples[number % len(samples)]
            (path := Path(folder, name)).write_bytes(mutated(data, rng))
            try:
                TARGETS[target][1](path)
                yield None
            except Exception as error:
                yield error


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS))
    parser.add_argument("--rounds", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    arguments, faults = parser.parse_args(), {}
    for target in arguments.targets:
        refused = 0
        for error in filter(None, attempts(target, arguments.rounds, arguments.seed)):
            refused += isinstance(error, up.InputError)
            if not isinstance(error, up.InputError):
                frames = traceback.extract_tb(error.__traceback__)
                last = [frame for frame in frames if "unpaired" in Path(frame.filename).parts][-1]
                faults[f"{last.filename}:{last.lineno}"] = error
        print(f"{target}: {refused:,} of {arguments.rounds:,} refused", flush=True)
    for place, error in faults.items():
        print(f"{place}: {error!r:.200}")
    sys.exit(bool(faults))
