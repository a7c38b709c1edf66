"""Whatever is in a user's file, or its name, stays text."""

from pathlib import Path

import numpy as np
import pytest

import aligned
import planted
from commands import run
from enciphered import PROSE, simple

TITLE = "\x1b]0;x\x07"  # sets a terminal's title


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_escaped(result):
    assert "\\x1b]" in result.output
    assert not {"\x1b", "\x07"} & set(result.output)


def test_in_an_error():
    Path(f"{TITLE}.npy").write_text("no array")
    assert_escaped(run(f"classify {TITLE}.npy --prior en", 2))


@pytest.mark.parametrize("flags", ["", "--lines"])
def test_in_a_plaintext(flags):
    cipher = simple(" ".join(PROSE.split())) + TITLE
    assert_escaped(run(f"decipher --prior en --split letters {flags}", stdin=cipher))


def test_in_a_column_name():
    names = ",".join(f"{TITLE}{at}" for at in range(12))
    for seed in 0, 1:
        np.savetxt(f"{seed}.csv", aligned.rows(seed), "%.3f", ",", header=names, comments="")
    assert_escaped(run("align 0.csv 1.csv"))


def test_in_a_label(truth):
    np.save("items.npy", planted.vectors(truth))
    np.save("outputs.npy", np.char.add(TITLE, planted.walk(20_000, 1).astype(str)))
    assert_escaped(run("prior show outputs.npy"))
    assert_escaped(run("classify items.npy --prior outputs.npy --steps 64 -o x.txt"))
    assert TITLE in Path("x.txt").read_text()
