import csv
import io
import re
import shutil
import subprocess

import numpy as np
import pytest

from unpaired.tasks.classify.audio.annotations import FORMATS, Annotation, Sound, read_durations

LABELS = ["007", 'say "a", b', "né 鳥", "NA"]
TIMES = [(0, 0.25), (0.25, 0.5), (1.000004, 1.5), (3599.5, 3599.75)]
SOUNDS = [Sound(*times, label, 0.75) for times, label in zip(TIMES, LABELS, strict=True)]
ANNOTATION = Annotation(SOUNDS, 3600, 500, 8000)
PAUSES = [(0.5, 1.000004, ""), (1.5, 3599.5, ""), (3599.75, 3600, "")]
INTERVALS = sorted([sound[:3] for sound in SOUNDS] + PAUSES)

PRAAT_SCRIPT = """
Read from file: "a.TextGrid"
count = Get number of intervals: 1
for i to count
    onset = Get start time of interval: 1, i
    offset = Get end time of interval: 1, i
    label$ = Get label of interval: 1, i
    appendInfoLine: onset, tab$, offset, tab$, label$
endfor
"""


def rendered(format, annotation=ANNOTATION):
    return FORMATS[format].render(annotation)


def tabbed(content):
    rows = (line.split("\t") for line in content.splitlines())
    return [(float(onset), float(offset), label) for onset, offset, label in rows]


def test_csv():
    header, *rows = csv.reader(io.StringIO(rendered("csv")))
    assert header == ["onset_s", "offset_s", "label", "confidence"]
    assert [(float(a), float(b), label, float(p)) for a, b, label, p in rows] == SOUNDS


def test_audacity():
    assert tabbed(rendered("audacity")) == [sound[:3] for sound in SOUNDS]


def test_raven():
    rows = list(csv.DictReader(io.StringIO(rendered("raven")), delimiter="\t"))
    assert [row["Annotation"] for row in rows] == LABELS
    assert list(rows[2].items())[:7] == [
        ("Selection", "3"),
        ("View", "Spectrogram 1"),
        ("Channel", "1"),
        ("Begin Time (s)", "1.000004"),
        ("End Time (s)", "1.500000"),
        ("Low Freq (Hz)", "500.0"),
        ("High Freq (Hz)", "8000.0"),
    ]


def test_a_textgrid_by_its_grammar():
    """To Praat a file is its free-standing strings, numbers and flags. The rest is comment."""
    tokens = re.findall(r'(?<!\S)("(?:[^"]|"")*"|[\d.]+|<\w+>)(?!\S)', rendered("textgrid"))
    found = [float(t) if t[0].isdigit() else t[1:-1].replace('""', '"') for t in tokens]
    expected = ["ooTextFile", "TextGrid", 0, 3600, "exists", 2]
    for name in "label", "confidence":
        expected += ["IntervalTier", name, 0, 3600, len(INTERVALS)]
        for onset, offset, label in INTERVALS:
            expected += [onset, offset, label if name == "label" or not label else "0.75"]
    assert found == expected


@pytest.mark.skipif(not shutil.which("praat_nogui"), reason="needs Praat")
def test_praat_opens_a_textgrid(tmp_path):
    (tmp_path / "a.TextGrid").write_text(rendered("textgrid"), "utf-8")
    (tmp_path / "list.praat").write_text(PRAAT_SCRIPT)
    command = ["praat_nogui", "--no-pref-files", "--run", tmp_path / "list.praat"]
    assert tabbed(subprocess.check_output(command, encoding="utf-8")) == INTERVALS


def test_a_label_neither_breaks_a_row_nor_runs_as_a_formula():
    annotation = ANNOTATION._replace(sounds=[Sound(0, 1, "=1\t+\n1", 1)])
    assert tabbed(rendered("audacity", annotation)) == [(0, 1, "=1 + 1")]
    assert "'=1" in rendered("csv", annotation)


@pytest.mark.parametrize("format", ["csv", "audacity", "raven"])
def test_a_priors_durations_are_read_past_other_files(tmp_path, format):
    (tmp_path / f"a{FORMATS[format].suffix}").write_text(rendered(format), "utf-8")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "labels.csv").write_text("label\na\nb\n")
    (tmp_path / "README.txt").write_text("Recorded in spring.\n")
    np.testing.assert_allclose(read_durations(tmp_path), np.diff(TIMES).ravel())


def test_a_prior_that_is_no_file_has_no_durations(tmp_path):
    assert not len(read_durations(tmp_path / "en"))
