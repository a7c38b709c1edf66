"""Finished work outlives signals and a broken stderr."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import aligned
from enciphered import PROSE, simple

UNPAIRED = [sys.executable, "-m", "unpaired"]
# Signals itself once the search has its key, and again as the file is being written.
SIGNALLED = """
import os, signal, sys
from unpaired.cli import run
from unpaired.engines.substitution import search

def stop(*_):
    os.fsync = lambda _: signal.raise_signal(number)
    signal.raise_signal(number)
    return 0

number, search.permutation_test = int(sys.argv.pop()), stop
run()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cipher.txt").write_text(simple(PROSE))


@pytest.mark.parametrize(
    ("stop", "inherited", "status"),
    [
        (signal.SIGTERM, signal.SIG_DFL, 143),
        (signal.SIGHUP, signal.SIG_DFL, 129),
        (signal.SIGHUP, signal.SIG_IGN, 0),  # nohup
    ],
)
def test_a_signal_keeps_the_best_text_so_far(stop, inherited, status):
    words = f"decipher cipher.txt --prior en --time 100 -o plain.txt {stop.value}".split()
    done = subprocess.run(
        [sys.executable, "-c", SIGNALLED, *words], preexec_fn=lambda: signal.signal(stop, inherited)
    )
    assert done.returncode == status
    assert Path("plain.txt").read_text().strip() == PROSE


def test_sigterm_keeps_the_finished_lines():
    line = " ".join(PROSE.split())
    Path("lines.txt").write_text(f"{simple(line)}\n" * 2000)
    words = "decipher lines.txt --lines --prior en --jobs 1 --json -o out.txt"
    with subprocess.Popen([*UNPAIRED, *words.split()], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        process.communicate()
    assert process.returncode == 143
    kept = Path("out.txt").read_text().splitlines()
    assert set(kept) == {f"identified\t{line}"}
    assert len(kept) < 2000


def unread():
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 2)


def full():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 2)


def closed():
    os.close(2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("spoil", [unread, full, closed])
def test_a_broken_stderr_costs_neither_the_file_nor_the_status(spoil):
    np.save("a.npy", aligned.rows(0))
    np.save("b.npy", aligned.shuffled(aligned.rows(1)))
    for target, status in ("b.npy", 0), ("cipher.txt", 2):
        words = [*UNPAIRED, "align", "a.npy", target, "-o", "mapping.npy"]
        assert subprocess.run(words, preexec_fn=spoil).returncode == status
    assert np.load("mapping.npy").tolist() == aligned.TRUTH
