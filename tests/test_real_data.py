"""Short runs on real data. The full ones are in benchmarks/."""

import json

import numpy as np
import pytest

import build_languages
import ciphers
import corpora
import sequences
import unpaired as up
from unpaired.io.outputs import read_prose
from unpaired.priors.forms import FORMS
from unpaired.priors.ngram import table_of


@pytest.mark.usefixtures("data")
def test_activities_are_labelled_from_other_peoples_diaries():
    report, error = sequences.ours(sequences.Recordings.load("activity-phone"), seed=20)
    assert error < 0.1
    assert report.verdict == "identified"


def test_a_prior_that_lacks_two_of_six_classes_is_noticed(data):
    paths = [
        data.parent / f"cases/classify/missing-classes-{name}.npy" for name in ("items", "prior")
    ]
    if not paths[0].exists():
        pytest.skip("needs the folder of cases beside the data")
    items, examples = map(np.load, paths)
    report = up.SequenceClassifier(up.NGramPrior().fit(examples), steps=100).fit(items).report_
    assert report.verdict != "identified"
    assert "estimated_accuracy" not in report.figures


def test_every_book_loses_its_boilerplate_and_keeps_its_text(data):
    books = list(data.glob("text/*/*/*.txt.gz"))
    assert books
    for book in books:
        text = read_prose(book)
        assert "gutenberg-tm" not in text.lower()
        assert "small print!" not in text.lower()
        assert len(text) > book.stat().st_size


def test_a_bundled_language_is_what_the_script_builds(data):
    built = build_languages.from_sentences("da", data)
    for form in FORMS:
        ours, theirs = table_of(built.with_form(form)), table_of(up.load_prior(f"da:{form}"))
        assert ours.alphabet == theirs.alphabet
        assert all(map(np.array_equal, ours.trie, theirs.trie))


def test_no_held_out_sentence_is_counted(data):
    counted = " ".join(corpora.counted(data, "fi"))
    long = [sentence for sentence in corpora.held_out(data, "fi") if len(sentence) > 50]
    assert len(long) > 100
    assert not any(sentence in counted for sentence in long)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("code", ["it", "la", "el", "ur"])
def test_a_bundled_language_predicts_unseen_text(code):
    text = ciphers.books(code, "spaced")[0][-15_000:]
    bits = -up.load_prior(f"{code}:spaced").log_prob(text) / len(text) / np.log(2)
    assert bits < 2.8  # a character; about 4 with no context


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "bound"), [("z408", 0.03), ("z340_untransposed", 0.1), ("beale2", 0.1)]
)
def test_famous_ciphers_are_solved_with_nothing_given(name, bound):
    case = ciphers.historical(name)
    model = up.Decipherer(time=60).fit(case.cipher)
    assert case.error(model.plaintext_) < bound
    assert (model.language_, model.kind_) == ("en", "homophonic")
    assert model.report_.verdict == "identified"


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("language", "form"),
    [("es", "letters"), ("ru", "letters"), ("sk", "spaced"), ("da", "spaced"), ("el", "letters")],
)
def test_the_language_of_a_cipher_is_found(language, form):
    (case,) = ciphers.simple(256, 1, 20, form, language)
    model = up.Decipherer(time=60).fit(case.cipher)
    assert model.language_ == language
    assert case.error(model.plaintext_) < 0.03


def test_the_worked_examples_of_a_military_manual_are_solved(data):
    for line in (data / "ciphers/hitt-1916.jsonl").read_text().splitlines():
        example = json.loads(line)
        model = up.Decipherer(time=60).fit(example["ciphertext"])
        assert model.plaintext_.replace(" ", "") == example["plaintext"]
        assert model.report_.verdict != "not_identified"
