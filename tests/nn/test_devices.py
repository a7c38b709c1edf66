import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.backends import cudnn

import planted
import unpaired as up
from unpaired.nn.devices import limited_threads, seeded

# In a process of its own, since torch cannot be told to forget this setting.
WITH_A_PRECISION = """
import numpy as np, torch
from unpaired.nn.devices import seeded
torch.backends.cudnn.conv.fp32_precision = "ieee"
with seeded(np.random.default_rng(0), torch.device("cpu")):
    assert torch.backends.cudnn.conv.fp32_precision == "ieee"
"""


@pytest.mark.skipif(not hasattr(cudnn, "conv"), reason="this torch has no such setting")
def test_the_users_precision_is_kept():
    subprocess.run([sys.executable, "-c", WITH_A_PRECISION], check=True)


def test_torch_is_repeatable_inside_and_as_it_was_afterwards(monkeypatch):
    def state():
        generator = torch.get_rng_state().tolist()
        return cudnn.benchmark, cudnn.deterministic, torch.get_num_threads(), generator

    monkeypatch.setattr(cudnn, "benchmark", True)
    before, draws = state(), set()
    for _ in range(2):
        with limited_threads(3), seeded(np.random.default_rng(0), torch.device("cpu")):
            assert state()[:3] == (False, True, 3)
            draws.add(torch.rand(1).item())
    assert len(draws) == 1
    assert state() == before


@pytest.mark.parametrize("device", ["mps", "mps:0", torch.device("mps")], ids=repr)
def test_mps_is_refused_with_the_reason(device, truth):
    with pytest.raises(up.InputError, match=r"mps has no float64.*use cpu"):
        planted.fit(planted.vectors(truth), device=device)
