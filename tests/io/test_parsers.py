"""Seeded properties of each parser: what is written in any usual way is read back the same."""

import gzip
import unicodedata

import numpy as np
import pytest

import fuzz
import unpaired as up
from unpaired.core.alphabet import Alphabet
from unpaired.io.items import read_items
from unpaired.io.keys import read_key
from unpaired.io.outputs import read_outputs
from unpaired.io.sheets import read_sheet
from unpaired.tasks.align.lexicon import read_pairs
from unpaired.tasks.align.tokens import tokens_of
from unpaired.tasks.classify.labels import read_labels
from unpaired.tasks.repair.extracted import from_extracted

WORDS = ["café", "größe", "niño", "дом", "walk", "sit", "år", "naïve"]


@pytest.fixture(params=range(40))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def save(rng, tmp_path):
    """Writes rows under a header, as some spreadsheet or person might."""

    def write(header, rows):
        delimiter, end = rng.choice([",", ";", "\t"]), rng.choice(["\n", "\r\n", "\r"])
        mark = "," if delimiter == ";" and rng.random() < 0.5 else "."
        quote, case = '"' * rng.integers(2), [str.lower, str.upper, str.title][rng.integers(3)]
        lines = ["Exported on Monday", ""] * rng.integers(2)
        for row in [list(map(case, header)), *rows]:
            cells = [f"{c:.2f}".replace(".", mark) if isinstance(c, float) else c for c in row]
            lines.append(delimiter.join(f"{quote}{cell}{quote}" for cell in cells))
            lines += [delimiter * (len(row) - 1)] * (rng.random() < 0.1)
        text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), end.join(lines) + end)
        data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        (path := tmp_path / "saved.csv").write_bytes(
            gzip.compress(data) if rng.random() < 0.2 else data
        )
        return path

    return write


def test_tables(rng, save):
    values = rng.normal(0, 100, rng.integers([12, 2], [40, 7])).round(2)
    path = save(WORDS[: values.shape[1]], values.tolist())
    assert (read_items(path).items.array == values).all()
    assert ((sheet := read_sheet(path)).values == values).all()
    assert [name.casefold() for name in sheet.names] == [
        w.casefold() for w in WORDS[: len(values.T)]
    ]


def test_labels_and_outputs(rng, save):
    labels = dict(enumerate(rng.choice(WORDS, 30).tolist()))
    path = save(["item", "label"], labels.items())
    assert read_labels(path, 30, [], Alphabet(tuple(WORDS))) == labels
    assert [sequence.tolist() for sequence in read_outputs(path)] == [list(labels.values())]


def test_keys_and_pairs(rng, save):
    pairs = list(zip(WORDS, rng.permutation(WORDS).tolist(), strict=True))
    assert read_key(save(["symbol", "letter"], pairs)) == dict(pairs)
    assert read_pairs(save(["source", "target"], pairs)) == pairs


def test_idx(rng, tmp_path):
    code, kind = [(8, "u1"), (9, "i1"), (11, ">i2"), (12, ">i4"), (13, ">f4")][rng.integers(5)]
    array = rng.integers(100, size=rng.integers(2, 6, rng.integers(2, 5))).astype(kind)
    header = bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    (tmp_path / "idx").write_bytes(header + array.tobytes())
    assert (read_items(tmp_path / "idx").items.array == array).all()


def test_words(rng):
    words = rng.choice(WORDS, 30).tolist()
    gaps = rng.choice([" ", "\n", " — ", '" "', "\N{NO-BREAK SPACE}"], 30)
    text = "".join(rng.choice([w, w.title()]) + gap for w, gap in zip(words, gaps, strict=True))
    assert tokens_of(unicodedata.normalize(rng.choice(["NFC", "NFD"]), text)) == words


def test_extracted_text_is_spelled_as_it_was(rng):
    text = "a" + "".join(
        rng.choice(["(cid:7)", "(cid:120)", "(cid:", "é", "x", " ", "\n", ")"], 80)
    )
    coded = from_extracted(text)
    assert coded.spelled([code.mapped or f"(cid:{code.code})" for code in coded.codes]) == text


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_a_damaged_file_is_read_or_refused_in_words(target):
    for error in filter(None, fuzz.attempts(target, rounds=60, seed=0)):
        if not isinstance(error, up.InputError):
            raise error


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_the_same_files_are_read_when_sound(target, tmp_path):
    for name, data in fuzz.samples_of(target):
        (tmp_path / name).write_bytes(data)
        fuzz.TARGETS[target][1](tmp_path / name)
