"""The two promises: what a release saved still opens, and what it offered is still there."""

import inspect
import json
from pathlib import Path

import click
import numpy as np
import pytest

import unpaired as up
from released import FOLDER, outcome
from unpaired.cli import main
from unpaired.core.modelfile import FORMAT


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/*.model")), ids=lambda path: path.stem)
def test_a_released_model_opens_whole(path, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    up.load(path).save(tmp_path / "again")
    with np.load(path.with_name("inputs.npz")) as given:
        outcomes = [outcome(path.stem, up.load(f), given) for f in (path, tmp_path / "again")]
    for found in outcomes:
        assert found["report"] == expected["report"]
        if np.asarray(found["result"]).dtype.kind == "U":
            assert found["result"] == expected["result"]
        else:
            np.testing.assert_allclose(found["result"], expected["result"], 1e-4, 1e-3)


def test_the_present_format_has_its_models():
    assert (FOLDER / f"format-{FORMAT}").is_dir()


def call(name, function):
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return f"{name}{inspect.Signature([p for p in bare if p.name != 'self'])}"


def python_names():
    for name in up.__all__:
        thing = getattr(up, name)
        yield name if name in ("InputError", "Repair", "Report") else call(name, thing)
        for kind in getattr(thing, "__mro__", ()):
            members = vars(kind) | getattr(kind, "__dataclass_fields__", {})
            for key, member in members.items() if kind.__module__.startswith("unpaired") else ():
                if not (key.startswith("_") or key.endswith("_request")):  # or scikit-learn's own
                    yield call(f"{name}.{key}", member) if callable(member) else f"{name}.{key}"


def fitted_names():
    for model in map(up.load, FOLDER.glob(f"format-{FORMAT}/*.model")):
        names = (name for name in vars(model) if name.endswith("_") and not name.startswith("_"))
        yield from (f"{type(model).__name__}.{name}" for name in names)


def flags(command, path):
    yield " ".join([path, *(p.name for p in command.params if isinstance(p, click.Argument))])
    for option in (p for p in command.params if isinstance(p, click.Option)):
        choices = "|".join(getattr(option.type, "choices", ()))
        yield " ".join(filter(None, [path, *option.opts, choices]))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from flags(command.get_command(None, name), f"{path} {name}")


def surface():
    return sorted({*python_names(), *fitted_names(), *flags(main, "unpaired")})


def test_the_public_surface_is_the_listed_one():
    """A line may be added to the list, or gain an optional part. None may be taken away."""
    assert surface() == Path(__file__).with_name("public.txt").read_text().splitlines()
