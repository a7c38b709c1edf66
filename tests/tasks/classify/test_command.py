"""`classify` and `apply` on tables and recordings as people have them."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import planted
import recorded
from unpaired.cli import main

NAMES = np.array(["sit", "stand up", "walk", "lie"])


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def table_of(sequences, seed):
    """Each wearer's sensor has an offset of its own. A pause of an hour parts the recordings."""
    truth, which = (
        np.concatenate(sequences),
        np.repeat(range(len(sequences)), [*map(len, sequences)]),
    )
    rng = np.random.default_rng(seed)
    values = (
        np.eye(4)[truth]
        + rng.normal(0, 0.15, (len(truth), 4))
        + rng.normal(0, 2, (9, 4))[which // 2]
    )
    table = pd.DataFrame(values, columns=list("xyzw")).assign(battery=rng.random(len(truth)))
    table.loc[5, "x"] = np.nan
    times = pd.Timestamp("2024-05-01") + pd.to_timedelta(np.arange(len(truth)) + 3600 * which, "s")
    return table.assign(time=times, wearer=[f"00{i // 2}" for i in which], remark=""), NAMES[truth]


def test_a_table_keeps_its_times_and_ids_and_the_model_serves_a_new_wearer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "diaries").mkdir()
    for number, labels in enumerate(planted.runs(12, 1)):
        pd.DataFrame({"label": NAMES[labels]}).to_csv(f"diaries/{number}.csv", index=False)
    table, truth = table_of(planted.runs(6, 0), 0)
    table.to_csv("worn.csv", index=False)
    layout = "--group", "wearer", "--ignore", "battery"
    wanted = "--steps", 64, "-o", "out.csv", "--save", "model", "--report", "report.html"
    done = run("classify", "worn.csv", "--prior", "diaries", *layout, *wanted)
    assert done.exit_code == 0
    assert "in 6 sequences" in done.stderr
    found = pd.read_csv("out.csv", dtype=str)
    assert (found["label"] == truth).mean() > 0.97
    assert found["wearer"].tolist() == table["wearer"].tolist()
    assert found["time"].tolist() == table["time"].astype(str).tolist()
    assert "Timeline" in (tmp_path / "report.html").read_text()

    table, truth = table_of(planted.runs(2, 5), 1)
    table.to_csv("new.csv", index=False)
    pd.DataFrame({f"p_{name}": 0.1 + 0.6 * (truth == name) for name in NAMES}).to_csv("p.csv")
    assert (
        run("apply", "model", "new.csv", *layout, "--initial", "p.csv", "-o", "out.csv").exit_code
        == 0
    )
    assert (pd.read_csv("out.csv")["label"] == truth).mean() > 0.97

    done = run("classify", "worn.csv", "--prior", "diaries", "--initial", "p.csv")
    assert done.exit_code == 2
    assert "p.csv" in done.stderr


@pytest.fixture
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = planted.walk(480, 0).reshape(12, -1)
    for number, labels in enumerate(truth):
        samples, _ = recorded.song(labels, 8000, 0.05, 3000, number)
        recorded.save(tmp_path / f"songs/{number}.wav", samples, 8000)
    examples = planted.walk(3000, 1)
    times = 0.1 * np.arange(3000)[:, None] + [0, 0.045]
    recorded.annotate(tmp_path / "notes/other bird.csv", times, np.array(list("abcd"))[examples])
    return np.array(list("abcd"))[truth]


def test_recordings_become_annotations_and_the_model_cuts_new_ones(songs, tmp_path):
    (tmp_path / "songs/broken.wav").write_bytes(b"RIFF")
    wanted = "--steps", 64, "-o", "out", "--save", "model", "--report", "report.html"
    done = run("classify", "songs", "--prior", "notes", *wanted, "--json", "--quiet")
    assert list(json.loads(done.stdout)["skipped"]) == ["broken.wav"]
    found = [pd.read_csv(f"out/{number}.csv") for number in range(12)]
    assert list(found[0]) == ["onset_s", "offset_s", "label", "confidence"]
    assert (np.array([each["label"] for each in found]) == songs).mean() > 0.98

    run("apply", "model", "songs/3.wav", "-o", "again", "--format", "audacity")
    again = pd.read_csv("again/3.txt", sep="\t", header=None)
    assert again[2].tolist() == found[3]["label"].tolist()


def test_a_model_of_other_items_refuses_audio(songs, model):
    model.save("model")
    done = run("apply", "model", "songs")
    assert (done.exit_code, "not trained on audio" in done.stderr) == (2, True)
