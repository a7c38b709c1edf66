"""The built wheel, installed outside the checkout where nothing can be cached."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["pikepdf", "playa", "fontTools", "distributed", "soundfile"]))
import unpaired
assert "site" in unpaired.__file__.split("/")
import unpaired.__main__
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("installed") / "site"
    flags = "--no-build-isolation", "--no-deps", "--no-index", "--no-compile", "--target", site
    pip = [sys.executable, "-m", "pip", "install", *flags, Path(__file__).parents[1]]
    subprocess.run(pip, check=True)
    # Permissions would not stop root, but no one can make a folder where a file is.
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    return site


@pytest.fixture
def unpaired(site, tmp_path):
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], os.devnull)
    environment = os.environ | nowhere | {"PYTHONPATH": str(site)}

    def run(command, launch=("-m", "unpaired")):
        words = [sys.executable, *launch, *command.split()]
        return subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_the_demo_reads_real_handwriting(unpaired, tmp_path):
    done = unpaired("demo")
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1].rstrip("%")) < 5
    assert "<h1>Identified</h1>" in (tmp_path / "unpaired-demo/report.html").read_text()
    again = unpaired("apply unpaired-demo/digits.model unpaired-demo/held-out.npy --independent")
    assert len(again.stdout.split()) == 449


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("repair a.pdf", "pdf"),
        ("decipher a.pdf --cluster 127.0.0.1:9", "cluster"),
        ("classify a.wav --prior en", "audio"),
    ],
)
def test_a_missing_extra_names_its_install_command(unpaired, tmp_path, command, extra):
    (tmp_path / "a.pdf").write_text("%PDF-1.4")
    (tmp_path / "a.wav").write_text("RIFF")
    done = unpaired(command, ("-c", WITHOUT_EXTRAS))
    assert done.returncode == 2
    assert f"pip install 'unpaired[{extra}]'" in done.stderr
