import errno
import json
import os

import numpy as np
import pytest
import safetensors.numpy
import torch

import planted
import unpaired as up
from unpaired.core import modelfile


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "saved.model")
    return tmp_path / "saved.model"


def test_a_model_opens_whole(model, saved):
    before, items = torch.get_rng_state(), planted.vectors(planted.walk(300, 5), noise=0.4)
    loaded = up.load(saved)
    assert torch.equal(torch.get_rng_state(), before)
    assert (loaded.report_, loaded.steps, loaded.seed) == (model.report_, model.steps, model.seed)
    for independent in (False, True):
        expected = model.predict_proba(items, independent=independent)
        assert (loaded.predict_proba(items, independent=independent) == expected).all()
    loaded.save(saved.with_suffix(".again"))
    assert saved.with_suffix(".again").read_bytes() == saved.read_bytes()


def test_a_transposed_array_is_not_scrambled(tmp_path):
    array = np.arange(6).reshape(2, 3).T
    modelfile.write(tmp_path / "file", modelfile.Saved("test", {}, {"array": array}))
    with modelfile.read(tmp_path / "file") as saved:
        assert (saved.arrays["array"] == array).all()


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved, failure, monkeypatch):
    def fail(_):
        raise failure

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        planted.prior().save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_keeps_a_link_and_its_targets_permissions(saved):
    saved.chmod(0o600)
    (link := saved.with_name("link")).symlink_to(saved)
    planted.prior().save(link)
    assert link.is_symlink()
    assert saved.stat().st_mode & 0o777 == 0o600
    assert isinstance(up.load(saved), up.NGramPrior)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (None, "not written by unpaired"),
        ({"format": 99}, "newer"),
        ({"format": 1, "kind": "classifier"}, "damaged"),
    ],
)
def test_a_foreign_file_is_explained(header, message, tmp_path):
    metadata = header and {"unpaired": json.dumps(header)}
    safetensors.numpy.save_file({"x": np.ones(2)}, tmp_path / "foreign", metadata)
    with pytest.raises(up.InputError, match=f"foreign: .*{message}"):
        up.load(tmp_path / "foreign")


def test_a_kind_from_a_later_release_is_explained(tmp_path):
    modelfile.write(tmp_path / "later", modelfile.Saved("oracle", {}, {}))
    with pytest.raises(up.InputError, match="no model of kind 'oracle'; upgrade"):
        up.load(tmp_path / "later")


@pytest.mark.parametrize("bug", [AttributeError, KeyError, TypeError, ValueError])
def test_a_bug_of_ours_is_not_blamed_on_the_file(saved, bug, monkeypatch):
    def fail(_):
        raise bug

    monkeypatch.setattr(up.Report, "_from_dict", fail)
    with pytest.raises(bug) as caught:
        up.load(saved)
    assert caught.type is bug


def test_no_wrong_byte_goes_unexplained(tmp_path):
    up.NGramPrior(2).fit("abracadabra").save(path := tmp_path / "prior")
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with pytest.raises(up.InputError, match=r"prior: (the file is damaged|not |written in)"):
            up.load(path)


def test_one_wrong_bit_in_the_weights_is_noticed(saved):
    damaged = bytearray(saved.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    saved.write_bytes(damaged)
    with pytest.raises(up.InputError, match="checksum"):
        up.load(saved)


@pytest.mark.parametrize("kept", [0, 5, 100, -100])
def test_a_truncated_file_is_explained(saved, kept):
    saved.write_bytes(saved.read_bytes()[:kept])
    with pytest.raises(up.InputError, match=r"saved\.model: (not a saved|the file is damaged)"):
        up.load(saved)


def test_a_corrupted_prior_is_refused_or_still_a_distribution(tmp_path):
    path, rng, refused = tmp_path / "prior", np.random.default_rng(0), 0
    up.NGramPrior(3).fit("abracadabra").save(path)
    with modelfile.read(path) as whole:
        pass
    for _ in range(200):  # with a sound checksum, as someone who meant harm would give it
        arrays = {name: array.copy() for name, array in whole.arrays.items()}
        array = arrays[rng.choice(sorted(arrays))]
        array[rng.integers(len(array))] = rng.integers(8)
        modelfile.write(path, whole._replace(arrays=arrays))
        try:
            prior = up.load_prior(path)
            assert -np.inf < prior.log_prob(prior.sample(20, 0)) < 0
        except up.InputError:
            refused += 1
    assert refused > 50
