"""Every `sh` and `python` block of the manual runs, on small files with the names that it uses."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from torch import nn

import aligned
import planted
import unpaired as up
from enciphered import PROSE, simple
from printing import Script, printed
from tasks.repair.test_model import make
from texts import LONG
from unpaired.cli import main
from unpaired.paper.spelling import letter_numbers
from unpaired.tasks.classify import methods as classify_methods
from unpaired.tasks.translate import model as twin
from unpaired.tasks.translate.training import Schedule

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """Writes the files, and returns the variables that the examples take for granted."""
    letters = np.eye(26, dtype=np.float32)[letter_numbers(LONG)[:600]]
    clean, rows, walk = planted.strokes(40), planted.mixtures(300, 0), planted.walk(300, 0)
    items = planted.vectors(walk)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("manual"))
        # How well they train is for other tests.
        patch.setattr(classify_methods, "LEAST_STEPS", 32)
        patch.setattr(twin, "Schedule", lambda _, *rest: Schedule(32, *rest))
        patch.setattr("unpaired.tasks.align.word_search.STARTS_BY_WORDS", {50: 2})
        arrays = {
            "items": items,
            "held-out": items,
            "outputs": planted.walk(5000, 1),
            "labels": walk,
        }
        arrays |= dict.fromkeys(["letters", "more-letters", "loose-letters"], letters)
        for name, array in (arrays | {"clean": clean, "shifted": 255 - clean[:2]}).items():
            np.save(name, array)
        for seed, name in enumerate(["ours", "theirs", "more-of-ours"]):
            np.savetxt(f"{name}.csv", aligned.rows(seed)[:300], delimiter=",")
        texts = {"cipher": simple(PROSE), "book": LONG, "other": PROSE}
        texts |= {"english": aligned.babble(0, 2000), "spanish": aligned.babble(1, 2000)}
        for name, text in texts.items():
            Path(f"{name}.txt").write_text(text)
        for name, (page, _) in zip(
            ["scans", "more-scans"], printed(LONG, Script(7), 0, 16), strict=False
        ):
            Path(name).mkdir()
            page.save(f"{name}/1.png")
        Path("garbled.pdf").write_bytes(make())
        yield {
            "up": up,
            "letters": letters,
            "loose_letters": letters,
            "items": items,
            "prior": planted.prior(),
            "MyNetwork": lambda: nn.Linear(6, 4),
            "network": nn.Linear(6, 4),
            "batch": torch.tensor(items).view(3, 100, 6),
            "lengths": [100, 90, 80],
            "label_sequences": [walk],
            "clean": clean,
            "shifted": 255 - clean[:2],
            "classifier": planted.fit(planted.images(walk), steps=16),
            **dict.fromkeys(["source", "target", "few_source", "few_target"], rows),
        }


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.stem
)
def test_the_examples_run(page, given):
    variables = dict(given)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, variables)
            continue
        for line in code.splitlines():
            before, found, command = line.partition("unpaired ")
            piped = subprocess.check_output(before.rstrip("| "), shell=True)
            if found:
                words = shlex.split(command, comments=True)
                result = CliRunner().invoke(main, words, piped, catch_exceptions=False)
                assert result.exit_code in (0, 3), result.output  # small inputs may get a guess


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_example_loop_learns():
    command = [sys.executable, ROOT / "examples/own_loop.py"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"images: ([\d.]+)%", printed)[1]) < 20


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    for name in up.__all__:
        assert getattr(up, name).__doc__
        assert f"`{name}" in reference
