"""Classes that the prior lacks."""

import numpy as np
import pytest

import planted
import unpaired as up

SIX = 0.02 + 0.6 * np.eye(6)[[1, 2, 4, 0, 3, 2]] + 0.28 * np.eye(6)[[5, 1, 0, 5, 1, 3]]
NAMES = np.array(["a1", "b2", "c3", "d4", "unknown", "unknown"])


def in_single_items():
    examples = planted.walk(20_000, 1, SIX)
    return [planted.walk(3000, 0, SIX)], [examples[examples < 4]]


def in_runs():
    follows = 0.9 * np.eye(5)[[1, 4, 3, 0, 2]] + 0.025 * (1 - np.eye(5))
    truth, examples = (
        planted.runs(8, seed, follows, np.array([12, 4, 20, 7, 10])) for seed in (0, 1)
    )
    return truth, [labels[labels < 4] for labels in examples]


@pytest.mark.parametrize("make", [in_single_items, in_runs])
def test_they_lower_the_verdict_and_can_be_labelled(make, tmp_path):
    truth, examples = make()
    items, prior = (
        list(map(planted.vectors, truth)),
        up.NGramPrior(3).fit([NAMES[e] for e in examples]),
    )
    report = planted.fit(items, prior).report_
    assert report.verdict == "not_identified"
    assert "classes that the prior lacks" in str(report)
    assert "estimated_accuracy" not in report.figures

    planted.fit(items, prior, unknown=True).save(tmp_path / "model")
    model = up.load(tmp_path / "model")
    assert (np.concatenate(model.predict(items)) == NAMES[np.concatenate(truth)]).mean() > 0.95
    assert model.report_.verdict != "identified"


def test_none_is_added_where_the_prior_is_complete(truth):
    model = planted.fit(planted.vectors(truth), unknown=True)
    assert (model.classes_.tolist(), model.report_.verdict) == ([0, 1, 2, 3], "identified")
