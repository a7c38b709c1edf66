"""A task is one folder and one row, and no command pays for another's imports."""

import codecs
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from reportlab.pdfgen.canvas import Canvas

import aligned
import unpaired as up
from enciphered import PROSE, simple

ROW = 'Task("caesar", "model:Caesar", "caesar", "caesar"),'
USES = """
import unpaired as up
from unpaired.cli import main

for words in "--help", "caesar in.txt --save m --report a.html", "apply m in.txt -o out.txt":
    assert not main(words.split(), standalone_mode=False)
assert isinstance(model := up.load("m"), up.Caesar) and model.shift_ == 13
up.save_report(model, "uryyb", "b.html")
"""
WITHOUT_TORCH = """
import sys
from unpaired.cli import main

for words in sys.argv[1:]:
    assert not main(words.split(), standalone_mode=False), words
    assert "torch" not in sys.modules, words
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_task_is_added_with_one_folder_and_one_row(tmp_path):
    package = shutil.copytree(Path(up.__file__).parent, tmp_path / "site/unpaired")
    shutil.copytree(Path(__file__).parents[2] / "examples/caesar", package / "tasks/caesar")
    registry = package / "core/registry.py"
    registry.write_text(registry.read_text().replace("TASKS = [", f"TASKS = [{ROW}"))
    Path("in.txt").write_text(codecs.encode(PROSE.lower(), "rot13"))

    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    said = subprocess.check_output([sys.executable, "-c", USES], env=environment, text=True)
    assert "Undo a Caesar shift" in said
    assert Path("out.txt").read_text() == PROSE.lower()
    assert "<h1>Identified</h1>" in Path("a.html").read_text()
    assert ">hello<" in Path("b.html").read_text()


def test_torch_is_loaded_only_for_networks():
    Path("cipher.txt").write_text(simple(PROSE))
    np.save("a.npy", aligned.rows(0))
    np.save("b.npy", aligned.rows(1))
    (pdf := Canvas("a.pdf")).drawString(50, 700, PROSE[:80])
    pdf.save()
    commands = [
        "--help",
        "prior show en",
        "decipher cipher.txt --prior en --time 100 --report a.html",
        "repair a.pdf -o a.txt --report a.html",
        "align a.npy b.npy --save a.model --report a.html",
        "apply a.model a.npy -o c.npy",
    ]
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *commands], check=True)
