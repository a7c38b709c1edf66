"""The verdict on new items."""

import numpy as np
import pytest

import planted
from unpaired.core.items import Items
from unpaired.tasks.classify.model import infer

NEW = planted.vectors(planted.walk(1000, 7), 1)


def report_on(model, items, **flags):
    return infer(model, Items.of(items), **flags).report


@pytest.mark.parametrize("count", [3, 20, 1000])
def test_items_like_those_of_the_fit_keep_its_report(model, count):
    assert report_on(model, NEW[:count]) == model.report_


@pytest.mark.parametrize("independent", [False, True])
def test_uniform_noise_is_not_identified_and_has_no_estimate(model, independent):
    noise = np.random.default_rng(0).uniform(NEW.min(axis=0), NEW.max(axis=0), NEW.shape)
    report = report_on(model, noise, independent=independent)
    assert report.verdict == "not_identified"
    assert "estimated_accuracy" in model.report_.figures.keys() - report.figures.keys()
    assert "are right" not in str(report)


def test_shuffled_items_are_sound_only_as_independent_ones(model):
    shuffled = np.random.default_rng(0).permutation(NEW)
    assert report_on(model, shuffled).verdict == "not_identified"
    assert report_on(model, shuffled, independent=True).verdict == "identified"
