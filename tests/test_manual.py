"""The manual's examples run and print what it shows, and its links, paths and names are real."""

import doctest
import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_digits

import unpaired as up
from unpaired.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {str(p.relative_to(ROOT)): p for p in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
# Their training is cut short, so they do not print what the manual shows.
SLOW = [
    "README.md",
    "docs/getting-started.md",
    "docs/guides/adapt.md",
    "docs/how-to/own-loop.md",
]
QUICK = sorted(
    name for name in PAGES.keys() - SLOW if EXAMPLE.search(PAGES[name].read_text("utf-8"))
)
REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")


def shell(line, statuses):
    """What the line prints. ``unpaired`` runs in this process, which saves its start-up."""
    before, found, command = line.partition("unpaired ")
    printed = subprocess.check_output(before.rstrip("| "), shell=True, encoding="utf-8")
    if not found:
        return printed
    result = CliRunner().invoke(main, shlex.split(command), printed, catch_exceptions=False)
    assert result.exit_code in statuses, result.output
    return result.output


def examples(name, capsys, statuses=(0,)):
    """Runs the page's examples in order. Yields each one's output as shown, and as printed."""
    variables = {}
    for language, code, shown in EXAMPLE.findall(PAGES[name].read_text("utf-8")):
        if language == "python":
            exec(code, variables)
            yield shown, capsys.readouterr().out
        else:
            yield shown, "".join(shell(line, statuses) for line in code.splitlines())


def without_figures(text):
    """Decimals, and any number in a verdict's evidence, may differ between processors."""
    text = re.sub(r"(?m)^  [-+?] .*", lambda finding: re.sub(r"\d+", "#", finding[0]), text)
    return re.sub(r"\d+\.\d+", "#", text)


@pytest.mark.parametrize("name", QUICK)
def test_the_examples_print_what_is_shown(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for shown, printed in examples(name, capsys):
        want, got = without_figures(shown), without_figures(printed)
        assert not shown or doctest.OutputChecker().check_output(want, got, flags), printed


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A small stand-in for the folder that ``unpaired demo`` writes."""
    folder, digits = tmp_path_factory.mktemp("demo"), load_digits()
    items, outputs = digits.images[:300].astype(np.uint8), digits.target[300:]
    for name, array in {"items": items, "held-out": items[:20], "outputs": outputs}.items():
        np.save(folder / name, array)
    prior = up.NGramPrior(order=2).fit(outputs)
    up.SequenceClassifier(prior, steps=16).fit(items).save(folder / "digits.model")
    return folder


@pytest.mark.parametrize("name", SLOW)
def test_the_slow_examples_run_with_little_training(name, demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("unpaired-demo").symlink_to(demo)
    monkeypatch.setattr("unpaired.tasks.classify.fitting.LEAST_STEPS", 16)
    monkeypatch.setattr("unpaired.priors.lstm.MAX_STEPS", 16)
    outputs = list(examples(name, capsys, statuses=(0, 3)))
    assert outputs
    assert all(printed for shown, printed in outputs if shown)


def test_the_example_loop_learns():
    command = [sys.executable, ROOT / "examples/own_loop.py"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"images: ([\d.]+)%", printed)[1]) < 20


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_and_paths_lead_somewhere(name):
    page, text = PAGES[name], PAGES[name].read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for path in re.findall(r"[` ](\w+/[\w/]+\.py)\b", text):
        assert (ROOT / path).exists() or (ROOT / "src/unpaired" / path).exists(), path


def test_the_reference_has_every_public_name_with_its_parameters():
    table = REFERENCE.partition("| name | purpose |")[2].partition("\n\n")[0]
    rows = dict(re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \|", table, re.M))
    assert sorted(rows) == up.__all__
    for name, listed in rows.items():
        if listed:
            listed = listed.replace("...", "device, jobs, seed, progress")
            names = re.findall(r"(?:^|, )([a-z_]+)", listed)
            assert names == list(inspect.signature(getattr(up, name)).parameters)


def flags_of(command):
    yield from (flag.opts[0] for flag in command.params if isinstance(flag, click.Option))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags_of(command.get_command(context, name))


def test_the_reference_has_every_flag():
    assert set(flags_of(main)) - set(re.findall(r"-[-\w]+", REFERENCE)) == set()
