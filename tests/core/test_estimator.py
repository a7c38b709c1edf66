"""What every model has in common, whatever its task."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import aligned
import planted
import unpaired as up
from commands import run
from enciphered import PROSE, simple
from released import FOLDER
from unpaired.core.estimator import Estimator

SAVED = sorted(FOLDER.glob("format-1/*.model"))


class Case(NamedTuple):
    new: Callable[[], Any]
    given: Any
    use: str
    extra: dict[str, Any] = {}  # noqa: RUF012


@cache
def image_prior():
    return up.LSTMPrior(4, 1, steps=2).fit(planted.strokes(200))


TWO_SIDED = planted.mixtures(300, 0), "transform", {"target": planted.mixtures(300, 1)}
CASES = {
    "Adapter": Case(lambda: up.Adapter(image_prior(), steps=1), planted.strokes(2), "transform"),
    "Aligner": Case(up.Aligner, aligned.rows(0), "transform", {"target": aligned.rows(1)}),
    "Decipherer": Case(lambda: up.Decipherer("en", time=100), simple(PROSE), "predict"),
    "DualAutoencoder": Case(lambda: up.DualAutoencoder((4, 4), steps=5), *TWO_SIDED),
    "LSTMPrior": Case(lambda: up.LSTMPrior(4, 1, steps=2), planted.strokes(200), "log_prob"),
    "NGramPrior": Case(lambda: up.NGramPrior(2), PROSE, "log_prob"),
    "PageReader": Case(lambda: up.PageReader("en"), [Image.new("L", (99, 99), 255)], "predict"),
    "SequenceClassifier": Case(
        lambda: up.SequenceClassifier(planted.prior(), steps=8),
        planted.vectors(planted.walk(400, 0)),
        "predict",
    ),
    "XYHModel": Case(lambda: up.XYHModel((4, 4), latent=2, steps=5), *TWO_SIDED),
}


def test_every_model_has_a_case():
    classes = (thing for name in up.__all__ if isinstance(thing := getattr(up, name), type))
    assert {cls.__name__ for cls in classes if issubclass(cls, Estimator)} == set(CASES)


@pytest.mark.parametrize("name", sorted(set(CASES) - {"Adapter"}))  # which has nothing to fit
def test_use_before_a_fit_is_the_one_error(name, tmp_path):
    new, given, use, _ = CASES[name]
    with pytest.raises(NotFittedError):
        check_is_fitted(model := new())
    for early in lambda: getattr(model, use)(given), lambda: model.save(tmp_path / "model"):
        with pytest.raises(up.InputError, match=f"{name} is not fitted") as caught:
            early()
        assert isinstance(caught.value, NotFittedError)
        assert isinstance(caught.value, AttributeError)


@pytest.mark.parametrize("name", CASES)
def test_a_cloned_pipeline_gives_what_the_model_does(name):
    new, given, use, extra = CASES[name]
    expected = getattr(new().fit(given, **extra), use)(given)
    pipeline = clone(Pipeline([("same", FunctionTransformer()), ("model", new())]))
    pipeline.fit(given, **{f"model__{key}": value for key, value in extra.items()})
    check_is_fitted(pipeline)
    user = pipeline[-1] if use == "log_prob" else pipeline  # which has no such method
    np.testing.assert_array_equal(getattr(user, use)(given), expected)


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_loaded_model_is_fitted_and_its_clone_has_only_its_settings(path):
    check_is_fitted(model := up.load(path))
    assert repr(copy := clone(model)) == repr(model)
    assert not hasattr(copy, "report_")


def test_a_classifier_takes_a_language_code():
    items = np.random.default_rng(0).normal(size=(400, 4))
    model = clone(up.SequenceClassifier("la", start="random", steps=2)).fit(items)
    assert model.prior == "la"
    assert list(model.classes_) == list(up.load_prior("la").symbols_)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("", ""),
        ("--device cpu", "--device has no effect on a saved decipherer.\n"),
        ("--jobs 2", "--jobs has no effect on a saved decipherer.\n"),
        ("--cluster nonsense://", "--cluster has no effect on a saved decipherer.\n"),
    ],
)
def test_a_flag_with_no_effect_says_so(flags, said, monkeypatch):
    monkeypatch.chdir(FOLDER / "format-1")
    result = run(f"apply decipherer.model - --quiet {flags}", stdin=simple(PROSE))
    assert (result.stdout.strip(), result.stderr) == (PROSE, said)
