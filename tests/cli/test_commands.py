import json
import re
import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import planted
import unpaired as up
from commands import run

FIT = f"classify items.npy --prior outputs.npy --steps {planted.STEPS}"


@pytest.fixture(autouse=True)
def inputs(truth, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("items.npy", planted.vectors(truth))
    np.save("outputs.npy", planted.walk(10_000, 1))
    model.save("old.model")


def test_classify_then_apply(truth):
    result = run(f"{FIT} -o labels.npy --save new.model")
    assert result.stdout == ""
    assert "2,000 vectors of 6 values in 1 sequence" in result.stderr
    assert "Verdict: identified" in result.stderr
    assert (np.load("labels.npy") == truth).mean() > 0.98

    applied = run("apply new.model items.npy --quiet")
    assert applied.stdout.split() == np.load("labels.npy").astype(str).tolist()
    assert applied.stderr == ""
    answer = json.loads(run("apply new.model items.npy --independent --json").stdout)
    assert (answer["verdict"], answer["uncertain"]) == ("identified", [])
    assert (np.array(answer["output"].split(), int) == truth).mean() > 0.98


def test_named_features_are_found_in_any_order(truth):
    frame = pd.DataFrame(planted.vectors(truth), columns=list("abcdef"))
    planted.fit(frame).save("named.model")
    frame.assign(spare=1).iloc[:, ::-1].rename(columns=str.upper).to_csv("turned.csv")
    frame.to_csv("bare.csv", header=False, index=False)
    frame.rename(columns={"c": "x"}).to_csv("renamed.csv")
    for name in "turned", "bare":
        labels = run(f"apply named.model {name}.csv --independent").stdout.split()
        assert (np.array(labels, int) == truth).mean() > 0.98
    assert (
        "renamed.csv: the column 'c' is missing" in run("apply named.model renamed.csv", 2).stderr
    )


def test_items_in_other_units_are_not_identified(truth, model):
    items = planted.vectors(truth)
    np.save("alike.npy", items[truth == 0])
    np.save("scaled.npy", items / 255)
    run("apply old.model alike.npy --independent")
    assert "in the same units" in run("apply old.model scaled.npy", 3).stderr
    with pytest.warns(UserWarning, match="in the same units"):
        model.predict(items * 255)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("repair page.png", "use `unpaired read`"),
        ("decipher page.pdf", "unpaired repair"),
        ("classify old.model --prior outputs.npy", "a saved model or prior"),
        ("prior build items.npy -o x.prior", "--kind lstm"),
    ],
)
def test_a_file_of_another_kind_is_called_what_it_is(command, advice):
    for name in "page.png", "page.pdf":
        Image.new("L", (9, 9)).save(name)
    assert advice in run(command, 2).stderr


def test_a_folder_with_labels_gives_a_table_and_a_safe_report(truth, tmp_path):
    names = np.array(["<script>", "b", "c", "d"])
    (tmp_path / "scans").mkdir()
    for i, pixels in enumerate(planted.images(truth[:800], colour=True)):
        Image.fromarray(pixels).save(f"scans/{i}.png")
    (tmp_path / "outputs.txt").write_text("\n".join(names[planted.walk(5000, 1)]))
    (tmp_path / "known.csv").write_text(f"item,label\n10.png,{names[truth[10]]}\n")
    run("classify scans --prior outputs.txt --labels known.csv --steps 64 -o o.csv --report r.html")
    rows = np.loadtxt("o.csv", str, delimiter=",", skiprows=1)
    assert rows[10, 0] == "10.png"
    assert (rows[:, 1] == names[truth[:800]]).mean() > 0.98
    page = (tmp_path / "r.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert sources == ["data:"] * (4 * 16 + 3)


def test_a_guess_is_written_marked_and_exits_3(truth):
    np.save("items.npy", np.random.default_rng(0).permutation(planted.vectors(truth)))
    result = run(f"{FIT} -o labels.npy --save guess.model --report r.html --json --quiet", status=3)
    assert json.loads(result.stdout)["verdict"] == "not_identified"
    assert "only a best guess" in result.stderr
    assert np.load("labels.npy").shape == truth.shape
    run("apply guess.model items.npy", status=3)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify missing.npy --prior en", "missing.npy"),
        ("classify items.npy --prior xx", "xx: neither a file nor a bundled language"),
        ("classify items.npy --prior items.npy", "items.npy: an array has shape"),
        ("classify items.npy --prior old.model", "not a prior"),
        (f"{FIT} -o out.xlsx", "unknown format"),
        (f"{FIT} -o items.npy", "already an input"),
        (f"{FIT} --save no/such/model", "no folder"),
        (f"{FIT} --device abacus", "no device"),
        ("demo -o .", "items.npy: the demo would overwrite it"),
        ("apply items.npy items.npy", "items.npy: not a saved model"),
        ("apply old.model outputs.npy", "outputs.npy: each item has shape"),
    ],
)
def test_bad_input_exits_2_with_the_cause(command, message):
    assert message in run(command, status=2).stderr


def test_ctrl_c_in_training_leaves_the_model_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = (tmp_path / "old.model").read_bytes()
    monkeypatch.setattr("unpaired.nn.training.Trainer.step", interrupt)
    assert "Interrupted" in run(f"{FIT} --save old.model", status=130).stderr
    assert (tmp_path / "old.model").read_bytes() == before


def test_a_full_disk_spares_the_model_file_and_the_other_results(truth, tmp_path):
    before = (tmp_path / "old.model").read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    result = subprocess.run(
        [sys.executable, "-m", "unpaired", *FIT.split(), "--save", "old.model"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1])),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert "Error: old.model: File too large" in result.stderr
    assert len(result.stdout.split()) == len(truth)
    assert (tmp_path / "old.model").read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_prior_commands(tmp_path):
    (tmp_path / "book.txt").write_text("A café, a cab.\n")
    run("prior build book.txt --form spaced --order 2 -o book.prior")
    assert "".join(up.load_prior("book.prior").symbols_) == " abcef"
    assert json.loads(run("prior show book.prior --json").stdout)["counted"] == len("a cafe a cab ")
    assert "4 integers: 0 1 2 3" in run("prior show outputs.npy").stdout
    listed = {line[:2]: line for line in run("prior list").stdout.splitlines()}
    assert list(listed)[:7] == ["en", "es", "de", "fr", "it", "la", "ru"]
    assert len(listed) >= 30
    assert listed["en"].endswith("order 6")
    assert listed["da"].endswith("order 4 (thin: little text)")
