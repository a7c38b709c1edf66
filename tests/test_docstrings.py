"""Each public docstring is complete, and its example gives the output that it shows."""

import doctest
import inspect

import numpy as np
import pytest

import unpaired as up

MADE_BY_US = (up.Repair, up.Report, up.InputError)  # users get these, and do not construct them
CANNOT_FAIL = {"Estimator.get_params", "Report.to_dict"}


def public():
    found = {}
    for thing in (getattr(up, name) for name in up.__all__):
        found[thing.__qualname__] = thing
        for name, member in inspect.getmembers(thing, inspect.isfunction):
            ours = member.__module__.startswith("unpaired")
            if ours and not name.startswith("_") and not name.endswith("_request"):
                found[member.__qualname__] = member
    return [pytest.param(thing, id=name) for name, thing in found.items()]


@pytest.mark.parametrize("thing", public())
def test_it_has_every_section(thing):
    text, needed = inspect.getdoc(thing), {"Examples"}
    if thing not in MADE_BY_US:
        signature = inspect.signature(thing)
        arguments = set(signature.parameters) - {"self"}
        described = text.partition("Parameters\n---")[2].replace(",", " ").replace("*", " ")
        assert arguments <= set(described.split())
        if not inspect.isclass(thing):
            needed |= {"Returns"} if signature.return_annotation is not None else set()
            needed |= {"Raises"} if thing.__qualname__ not in CANNOT_FAIL else set()
    assert {name for name in needed if f"{name}\n---" not in text} == set()


@pytest.mark.parametrize("thing", public())
def test_its_example_runs(thing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"up": up, "np": np}  # which the reference says that every example assumes
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(thing), names, "example", None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.DocTestRunner(optionflags=flags).run(test)
    assert attempted
    assert not failed
