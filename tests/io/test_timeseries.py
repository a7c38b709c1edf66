"""Recordings as people have them: times, subjects, gaps, remarks and annotations."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unpaired as up
from unpaired.core.alphabet import Alphabet
from unpaired.io.items import read_items
from unpaired.io.outputs import read_outputs
from unpaired.tasks.classify.labels import Labelling, read_labels, read_probabilities
from unpaired.ui.priors import resolve_prior

DIARY = """ID,Subject,time,x,y,remark
007,ann,-0.5,1,10,
008,ann,0.0,,20,loose strap
009,,0.5,3,#DIV/0!,
010,=bob,0.0,NaN,50,
011,=bob,0.5,9,60,
"""
CLASSES = Alphabet(("run", "sit"))


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="t.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content)
    return Path(name)


def labels_in(path):
    return [sequence.tolist() for sequence in read_outputs(Path(path))]


def test_subjects_are_found_and_gaps_are_filled_within_their_sequence():
    source = read_items(saved(DIARY))
    assert source.items.array.tolist() == [[1, 10], [2, 20], [3, 20], [9, 50], [9, 60]]
    assert (source.items.bounds.tolist(), source.groups.tolist()) == ([0, 3, 5], ["ann", "=bob"])
    assert "interpolated within their sequence: 3" in source.reading
    assert all(
        f"set aside the column '{name}'" in source.notes for name in ("ID", "time", "remark")
    )


def test_a_sequence_with_no_value_in_a_column_gets_its_median():
    source = read_items(saved("sequence,x,y\na,1,1\na,2,5\na,3,6\nb,4,"))
    assert source.items.array[-1].tolist() == [4, 5]
    assert "median" in source.reading


def test_times_and_ids_reach_the_output_as_typed():
    kept = read_items(saved(DIARY)).kept | {"Item": [*"vwxyz"]}
    Labelling(np.array(["sit"] * 5), np.ones(5), [], "", "partial", kept).write(
        out := Path("o.csv")
    )
    rows = list(csv.reader(out.read_text().splitlines()))
    assert rows[0][:6] == ["item", "ID", "Subject", "time", "input Item", "label"]
    assert rows[1] == ["0", "007", "ann", "-0.5", "v", "sit", "1.0", "partial"]
    assert rows[4][2] == "'=bob"
    assert read_labels(out, 5, [], CLASSES) == dict.fromkeys(range(5), "sit")


def test_columns_by_name():
    path = saved("trial,day,x,y,t\n1,5,0.1,2,1\n2,5,0.2,3,2\n2,6,0.3,4,3\n2,6,0.4,5,4")
    source = read_items(path, sequence="Trial", group="day", ignore=["y"])
    assert (source.items.features, source.items.bounds.tolist()) == (("x",), [0, 1, 2, 4])
    assert (source.groups.tolist(), list(source.kept)) == (["5", "5", "6"], ["trial", "day", "t"])
    assert "t" in read_items(path, features=["x", "t"]).items.features
    with pytest.raises(up.InputError, match=r"no column 'who'; choose from trial, day, x, y"):
        read_items(path, group="who")
    with pytest.raises(up.InputError, match="'subject' changes on most lines; sort"):
        read_items(saved("subject,x\n" + "a,1\nb,2\n" * 5))


@pytest.mark.parametrize(
    ("names", "spelling"),
    [
        ("stamp", "%Y-%m-%dT%H:%M:%S+01:00"),
        ("stamp", "%d/%m/%Y %H:%M"),
        ("stamp", "%m/%d/%Y %I:%M %p"),
        ("day,clock", "%d.%m.%Y,%H:%M:%S"),
        ("clock", "%H:%M"),
        ("time (s)", None),
    ],
)
def test_a_gap_in_time_starts_a_sequence_and_midnight_does_not(names, spelling):
    minutes = [*range(20), *range(200, 215)]
    times = pd.Timestamp("2024-03-01 23:50") + pd.to_timedelta(minutes, "min")
    cells = times.strftime(spelling) if spelling else minutes
    source = read_items(saved(f"{names},x\n" + "".join(f"{cell},0.5\n" for cell in cells)))
    assert (source.items.bounds.tolist(), source.items.features) == ([0, 20, 35], ("x",))


def test_uneven_or_reversed_times_make_no_gaps():
    times = np.random.default_rng(0).uniform(0.1, 2, 200).cumsum()
    for column in times, times[::-1]:
        source = read_items(saved("time,x\n" + "".join(f"{time},0.5\n" for time in column)))
        assert (source.items.bounds.tolist(), source.items.features) == ([0, 200], ("x",))
    assert "not in order" in source.reading


def test_groups_in_an_archive():
    for groups, bounds, expected in (
        ([7, 8], [0, 2, 5], [7, 8]),
        ([7, 7, 7, 8, 8], [0, 2, 3, 5], [7, 7, 8]),
    ):
        np.savez(path := Path("a.npz"), items=np.eye(5), lengths=[2, 3], group=groups)
        source = read_items(path)
        assert (source.items.bounds.tolist(), source.groups.tolist()) == (bounds, expected)
    with pytest.raises(up.InputError, match="no column 'x'"):
        read_items(path, ignore=["x"])
    np.savez(path, items=np.eye(5), lengths=[2, 3], group=[1, 2, 3])
    with pytest.raises(up.InputError, match="each of the 2 sequences"):
        read_items(path)


def test_a_prior_of_numbered_labels_and_their_names():
    np.savez("p.npz", labels=[1, 0, 1], lengths=[2, 1], names=["W", "REM"], group=[4, 5])
    assert labels_in("p.npz") == [["REM", "W"], ["REM"]]
    np.savez("p.npz", labels=[1, 2], names=["W", "REM"])
    with pytest.raises(up.InputError, match="among its 2 names"):
        labels_in("p.npz")


@pytest.mark.parametrize(
    ("suffix", "header", "row"),
    [
        ("csv", "onset_s,offset_s,label\n", "{at}.1,{at}.5,{label}\n"),
        ("txt", "", "{at}.100000\t{at}.500000\t{label}\n\\\t500.0\t900.0\n"),
        (
            "Table.1.selections.txt",
            "Selection\tView\tBegin Time (s)\tEnd Time (s)\tAnnotation\n",
            "{at}\tWaveform 1\t{at}.1\t{at}.5\t{label}\n"
            "{at}\tSpectrogram 1\t{at}.1\t{at}.5\t{label}\n",
        ),
    ],
)
def test_a_folder_of_annotations(suffix, header, row):
    songs = {"song2": ["1", "2", "1"], "song3": [], "song10": ["short call", "1"]}
    for name, labels in songs.items():
        rows = [row.format(at=at, label=label) for at, label in enumerate(labels)]
        saved(header + "".join(reversed(rows)), f"birds/{name}.{suffix}")
        saved("RIFF", f"birds/{name}.wav")
    saved("Recorded in May", "birds/README.txt")
    assert labels_in("birds") == [songs["song2"], songs["song10"]]
    assert labels_in(f"birds/song10.{suffix}") == [songs["song10"]]
    assert resolve_prior("birds").symbols_.tolist() == ["1", "2", "short call"]


def test_a_folder_without_tables_is_named():
    saved("RIFF", "birds/song.wav")
    with pytest.raises(up.InputError, match="birds: there are no tables"):
        resolve_prior("birds")


@pytest.mark.parametrize(
    "content",
    [
        "0.25,0.75\n1,0",
        ",0,1\n0,0.25,0.75\n1,1,0",
        "time,Sit,Run,label\n0,75%,25%,sit\n1,0%,100%,run",
        "p_sit,p_lie,p_run\n0.6,0.2,0.2\n0,0.5,0.5",
    ],
)
def test_probabilities_are_matched_by_name_or_else_by_order(content):
    np.testing.assert_allclose(
        read_probabilities(saved(content), 2, CLASSES), [[0.25, 0.75], [1, 0]]
    )


def test_probabilities_in_arrays():
    np.save("p.npy", values := np.array([[0.25, 0.75], [1, 0]], np.float16))
    np.savez("p.npz", values[:, ::-1], names=["sit", "run"])
    for name in "p.npy", "p.npz":
        assert read_probabilities(Path(name), 2, CLASSES).tolist() == values.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.5,0.5", r"shape \(1, 2\).* 2 items"),
        ("0.2,0.3,0.5\n0.2,0.3,0.5", "2 classes"),
        ("sit,walk\n0.5,0.5\n0.5,0.5", "no column of its own for run"),
        ("0.5,0.5\n-1.2,3.1", "row 1 .* softmax"),
        ("0.5,0.5\n0.5,", "row 1"),
        ("0.5,0.5\n7.5,3.1", "holds no probabilities"),
    ],
)
def test_bad_probabilities(content, message):
    with pytest.raises(up.InputError, match=f"t.csv: .*{message}"):
        read_probabilities(saved(content), 2, CLASSES)
