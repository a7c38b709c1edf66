"""Time and peak memory of each whole command, on some input and on ten times as much.

    python benchmarks/scale.py [NAME...]

adapt uses the prior that lstm made. It needs repair.py's fonts.
"""

import argparse
import codecs
import contextlib
import tempfile
from pathlib import Path

import numpy as np

import align
import ciphers
import read
import repair
import unpaired as up
import workloads
from processes import measured
from sequences import Recordings
from typesetting import Flaws, typeset
from unpaired.io.outputs import read_prose
from unpaired.paper.bags import words_of


def english() -> str:
    return "\n".join(map(read_prose, sorted(workloads.data_folder().glob("text/en/train/*"))))


def sequence(count: int) -> None:
    work = workloads.mnist(0, count)
    np.save("in.npy", work.items)
    work.prior.save("digits.prior")


def nights(count: int) -> None:
    """The sleep recordings over and over, each time as of new people, with a little noise."""
    data = Recordings.load("sleep")
    copies = round(count / len(data.items))
    items = np.tile(data.items, (copies, 1))
    items += np.random.default_rng(0).normal(0, 0.05 * items.std(axis=0), items.shape)
    lengths = np.tile(data.lengths, copies)
    np.savez("in.npz", items=items, lengths=lengths, group=np.arange(len(lengths)) // 2)
    np.savez("stages.npz", labels=data.prior_labels, lengths=data.prior_lengths)


def images(count: int) -> None:
    np.save("in.npy", np.resize(align.digits(), (count, 28, 28)))


def modelled(count: int) -> None:
    """A classifier that is hardly trained takes as long to apply."""
    if not Path("m.model").exists():
        work = workloads.mnist(0, 500)
        up.SequenceClassifier(work.prior, steps=16).fit(work.items).save("m.model")
    images(count)


def inverted(count: int) -> None:
    np.save("in.npy", 255 - align.digits()[-count:].reshape(-1, 28, 28))


def prose(count: int) -> None:
    Path("in.txt").write_text(english()[:count])


def cipher(count: int) -> None:
    """The test books over and over, as the prior has the others."""
    text = "\n".join(map(read_prose, sorted(workloads.data_folder().glob("text/en/test/*"))))
    Path("in.txt").write_text(codecs.encode((text * (1 + count // len(text)))[:count], "rot13"))


def batch(count: int) -> None:
    Path("in.txt").write_text("\n".join(case.cipher for case in ciphers.simple(256, count, 0)))


def tables(count: int) -> None:
    for name, side in zip("ab", align.split(align.digits(), count, 0), strict=False):
        np.save(f"{name}.npy", side)


def texts(count: int) -> None:
    sides = align.word_cipher(words_of(english())[: 2 * count], 0)
    for name, side in zip("ab", sides, strict=False):
        Path(f"{name}.txt").write_text(" ".join(map(str, side)))


def pages(count: int) -> None:
    """One book's pages over and over."""
    Path("pages").mkdir(exist_ok=True)
    for at, file in enumerate(np.resize(read.scanned_books()["corset-and-crinoline"][0], count)):
        Path(f"pages/{at}.png").write_bytes(file.read_bytes())


def pdf(count: int) -> None:
    lines = repair.manuscript("en", count, np.random.default_rng(0))
    fonts = repair.fonts_of(repair.TRUE_TYPE[0])
    Path("in.pdf").write_bytes(typeset(lines, fonts, "cid", [Flaws()] * 3))


# Each row's input, the smaller size, and its command.
ROWS = {
    "classify": (sequence, 60_000, "classify in.npy --prior digits.prior -o x.npy"),
    "runs": (nights, 100_000, "classify in.npz --prior stages.npz -o x.npy"),
    "apply": (modelled, 20_000, "apply m.model in.npy --independent -o x.npy"),
    "decipher": (cipher, 1_000_000, "decipher in.txt -o x.txt"),
    "lines": (batch, 100, "decipher in.txt --lines"),
    "columns": (tables, 3000, "align a.npy b.npy"),
    "words": (texts, 40_000, "align a.txt b.txt"),
    "read": (pages, 30, "read pages --prior en -o out"),
    "repair": (pdf, 15, "repair in.pdf -o x.pdf"),
    "ngram": (prose, 1_000_000, "prior build in.txt --form letters --order 6 -o x.prior"),
    "lstm": (images, 2000, "prior build in.npy --kind lstm -o lstm.prior"),
    "adapt": (inverted, 50, "adapt in.npy --prior lstm.prior -o x.npy"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(ROWS))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in parser.parse_args().names:
            prepare, size, command = ROWS[name]
            for count in size, 10 * size:
                prepare(count)
                run = measured(*command.split(), as_json=not command.startswith("prior"))
                figures = f"{run.seconds:.1f} s, {run.gigabytes:.2f} GB"
                print(f"{name}, {count:,}: {figures}, {run.verdict}", flush=True)
