import re
import subprocess
import sys
from pathlib import Path

import unpaired as up


def test_the_example_loop_learns():
    script = Path(__file__).parents[1] / "examples/own_loop.py"
    printed = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, check=True
    ).stdout
    assert float(re.search(r"images: ([\d.]+)%", printed)[1]) < 20


def test_every_public_name_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/reference.md").read_text()
    for name in up.__all__:
        assert getattr(up, name).__doc__
        assert f"`{name}" in manual
