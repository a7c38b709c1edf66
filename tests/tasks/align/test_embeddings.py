import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unpaired as up
from aligned import encoded, meanings, top_1
from commands import run
from unpaired.tasks.align.embeddings import samples
from unpaired.tasks.align.embeddings.neighbours import nearest
from unpaired.tasks.align.embeddings.spaces import unit
from unpaired.tasks.align.embeddings.transport import procrustes

SOURCE, TARGET = encoded(meanings(0), 32), encoded(meanings(1), 48)
QUERIES, ANSWERS = (encoded(meanings(2, 1000), width) for width in (32, 48))


def fit(source, target, **given):
    return up.Aligner("embeddings").fit(source, target=target, **given)


def write_words(path, prefix, vectors, order):
    lines = (f"{prefix}{at} {' '.join(map(str, vectors[at]))}\n" for at in order)
    Path(path).write_text(f"{len(order)} {vectors.shape[1]}\n{''.join(lines)}")


@pytest.fixture(scope="module")
def model():
    return fit(SOURCE, TARGET)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    model.save("map.model")
    np.save("a.npy", SOURCE[:60])
    np.save("b.npy", TARGET[:60])


def test_a_planted_map_between_two_widths_is_found_and_its_accuracy_foretold(model):
    right, figures = top_1(model.transform(QUERIES), ANSWERS), model.report_.figures
    assert right > 0.97
    assert (model.report_.verdict, model.kind_, model.mapping_) == ("identified", "embeddings", {})
    assert figures["estimated_accuracy_low"] <= right
    assert figures["estimated_accuracy"] == pytest.approx(right, abs=0.05)


def test_the_map_keeps_the_ratios_of_distances(model):
    before, after = (np.diff(side, axis=0) for side in (QUERIES, model.transform(QUERIES)))
    ratios = np.linalg.norm(after, axis=1) / np.linalg.norm(before, axis=1)
    assert ratios == pytest.approx(48 / 32, rel=0.03)


def test_one_vector_maps_as_it_does_among_others(model):
    np.testing.assert_allclose(model.transform(QUERIES[3]), model.transform(QUERIES)[3], atol=1e-3)
    assert model.transform(pd.Series(list(QUERIES))).shape == ANSWERS.shape


@pytest.mark.parametrize(
    "sides",
    [
        (meanings(0, 1000, size=8), meanings(1, 1000, world=1, size=8)),
        np.random.default_rng(0).normal(size=(2, 1000, 3)) * [3, 2, 1],
    ],
    ids=["other subjects", "a cloud like its mirror image"],
)
def test_what_no_shape_decides_is_refused_with_no_estimate(sides):
    report = fit(*sides).report_
    assert report.verdict == "not_identified"
    assert "estimated_accuracy" not in report.figures


def test_known_rows_decide_what_a_few_vectors_cannot():
    items, other = np.random.default_rng(0).normal(size=(2, 300, 6))
    other[100:140] = items[:40]
    known = {row: row + 100 for row in range(40)} | {999: 0}
    model = fit(encoded(items, 8), encoded(other, 9), known=known)
    assert top_1(model.transform(encoded(items, 8))[40:], encoded(items, 9)[40:]) > 0.8
    assert model.report_.verdict != "identified"
    assert "not among the vectors: 999,0" in str(model.report_)


def test_word_vectors_give_a_lexicon_and_a_report():
    items, order = meanings(0, 1200), np.random.default_rng(0).permutation(1200)
    write_words("a.vec", "<b>", encoded(items, 32), range(1100))
    write_words("b.vec", "=", encoded(items, 48), order[order >= 50])
    run("align a.vec b.vec -o lexicon.tsv --report report.html")
    rows = pd.read_csv("lexicon.tsv", sep="\t")
    is_right = rows.source.str[3:] == rows.target.str.removeprefix("'=")
    assert is_right[50:].mean() > 0.99
    assert rows.confidence[50:].mean() > 0.9 > 0.6 > rows.confidence[:50].mean()
    page = Path("report.html").read_text()
    assert "before and after" in page
    assert "&lt;b&gt;7" in page


def test_apply_maps_a_file_of_many_chunks_in_its_order(model):
    many = np.tile(QUERIES, (9, 1))
    np.save("many.npy", many)
    pd.DataFrame({"embedding": list(many)}).to_parquet("many.parquet")
    for name in "many.npy", "many.parquet":
        result = run(f"apply map.model {name} -o mapped.npy --json")
        assert json.loads(result.stdout)["vectors"] == 9000
        np.testing.assert_allclose(np.load("mapped.npy"), model.transform(many), atol=1e-3)


def test_a_late_nan_is_named_and_leaves_the_old_output():
    many = np.tile(QUERIES, (5, 1))
    many[4500, 2] = np.nan
    np.save("many.npy", many)
    before = Path("b.npy").read_bytes(), sorted(Path().iterdir())
    assert "many.npy: row 4,501 has NaN" in run("apply map.model many.npy -o b.npy", 2).stderr
    assert (Path("b.npy").read_bytes(), sorted(Path().iterdir())) == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("apply map.model b.npy -o c.npy", "b.npy: a vector has 48 values, but the source's had"),
        ("apply map.model a.npy", "add -o FILE.npy"),
        ("align a.npy b.npy --kind embeddings -o c.tsv", "a.npy: its vectors have no names"),
        ("align a.npy same.npy --kind embeddings", "the target: it has 1 different vectors"),
        ("align a.npy b.npy --kind embeddings --known k.csv", "none of the known pairs"),
    ],
)
def test_what_cannot_be_done_is_explained(command, message):
    np.save("same.npy", np.ones((99, 4)))
    Path("k.csv").write_text("dog,perro\n")
    assert message in run(command, 2).stderr


def test_a_long_file_is_sampled_evenly(monkeypatch):
    monkeypatch.setattr(samples, "FITTED", 1000)
    rows = samples.Vectors.of(np.arange(1.0, 50_001)[:, None])
    drawn = samples.Sample.of(rows, (), np.random.default_rng(0)).vectors
    assert len(np.unique(drawn)) == 1000
    assert np.histogram(drawn, 5, (0, 50_000))[0] == pytest.approx([200] * 5, abs=45)


def test_procrustes_is_that_of_the_svd():
    covariance = np.random.default_rng(0).normal(size=(7, 5))
    left, _, right = np.linalg.svd(covariance, full_matrices=False)
    np.testing.assert_allclose(procrustes(covariance), left @ right, atol=1e-9)


def test_neighbours_are_those_of_csls_on_all_the_cosines():
    source, target = unit(np.random.default_rng(0).normal(size=(2, 700, 5)))
    cosines = source @ target.T
    expected = (2 * cosines - np.sort(cosines, axis=0)[-10:].mean(axis=0)).argmax(axis=1)
    assert nearest(source, target, 1.0).places[:, 0].tolist() == expected.tolist()
