import json
from pathlib import Path

import pytest
from pdfminer.high_level import extract_text

from commands import run
from pdfs import LINES, make
from typesetting import Flaws
from unpaired.core.isolation import Crash, Isolated
from unpaired.tasks.repair import batch


@pytest.fixture(autouse=True)
def files(folder):
    Path("in/deep").mkdir(parents=True)
    Path("in/deep/broken.PDF").write_bytes(make(lines=LINES[:3]))
    Path("in/sound.pdf").write_bytes(make(flaws=[Flaws(map="sound")] * 3, lines=LINES[:3]))
    Path("in/bad.pdf").write_text("<html>Not found</html>")
    Path("in/notes.txt").write_text("No PDF")


@pytest.fixture
def seen(monkeypatch):
    """The files that are worked on, which is then done in this process."""
    found = []

    def call(self, task):
        found.append(task)
        if b"crash" in task:
            raise Crash
        return self._work(task)

    monkeypatch.setattr(Isolated, "__call__", call)
    return found


def lines_of(command):
    return {line["file"]: line for line in map(json.loads, run(command).stdout.splitlines())}


def test_each_pdf_gets_a_line_and_a_bad_one_costs_no_other(seen):
    lines = lines_of("repair in -o out --prior en --jobs 1")
    assert list(lines) == ["bad.pdf", "deep/broken.PDF", "sound.pdf"]
    assert "damaged" in lines["bad.pdf"]["error"]
    assert set(lines["deep/broken.PDF"]["fonts"].values()) == {"unmapped"}
    assert extract_text("out/deep/broken.PDF").startswith("The Bundle of Letters, 12")
    assert Path("out/sound.pdf").read_bytes() == Path("in/sound.pdf").read_bytes()
    assert not Path("out/bad.pdf").exists()


def test_a_rerun_does_only_what_is_new_changed_or_missing(seen):
    Path("in/bad.pdf").unlink()
    command = "repair in -o in/out --prior en --jobs 2"
    first = lines_of(command)
    with Path("in/out/repair.jsonl").open("a") as journal:
        journal.write('{"file": "cut sho')
    assert (lines_of(command), len(seen)) == (first, 2)
    Path("in/out/sound.pdf").unlink()
    assert (lines_of(command), len(seen)) == (first, 3)
    Path("in/deep/broken.PDF").write_bytes(Path("in/sound.pdf").read_bytes())
    assert (lines_of(command)["deep/broken.PDF"]["mapping"], len(seen)) == ({}, 4)
    lines_of(f"{command} --seed 1")
    assert len(seen) == 6


def test_a_check_writes_no_pdf_and_a_crash_is_that_of_one_file(seen):
    Path("in/bad.pdf").write_text("crash")
    lines = lines_of("repair in --check -o out --prior en")
    assert "crashed" in lines["bad.pdf"]["error"]
    assert lines["sound.pdf"]["verdict"] == "identified"
    assert list(Path("out").iterdir()) == [Path("out/check.jsonl")]


def test_a_fault_of_ours_is_that_of_one_file(seen, monkeypatch):
    monkeypatch.setattr(batch, "repaired", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in run("repair in --check", 2).stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("in", "add -o DIR"),
        ("in -o in", "never changed"),
        ("in/deep -o in", "never changed"),
        ("in -o in.pdf", "may not be written"),
        ("in --check --report r.html", "for one file"),
        ("in/deep/empty --check", "no .pdf file"),
    ],
)
def test_a_run_that_cannot_work_is_refused_at_once(flags, message):
    Path("in/deep/empty").mkdir()
    assert message in run(f"repair {flags}", 2).stderr
