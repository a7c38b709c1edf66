"""``unpaired demo``: the main job on real handwriting, offline."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError
from unpaired.ui import options, terminal

PRIOR_LETTERS = 500_000  # about 50 for each possible 4-gram of digits


@click.command()
@options.folder("unpaired-demo", "The folder for the report, the model and the demo's inputs.")
@options.as_json
@options.seed
@options.jobs
@options.device
@options.quiet
def demo(folder: Path, as_json: bool, seed: int, quiet: bool, **settings: Any) -> None:
    """Learn to read handwritten digits with no labels.

    Each letter of an essay is turned into a digit, and each digit into one of scikit-learn's
    handwritten ones. The classifier gets those images and, as its prior, other English turned
    into digits the same way.
    """
    import numpy as np
    from sklearn.datasets import load_digits

    import unpaired as up
    from unpaired.io.arrays import write_numpy
    from unpaired.paper.spelling import letter_numbers, letters_to_digits, spell

    arrays = [folder / f"{name}.npy" for name in ("items", "outputs", "held-out")]
    saved, page = folder / "digits.model", folder / "report.html"
    if not saved.exists():  # which would mark an earlier demo's folder
        for path in filter(Path.exists, [*arrays, page]):
            raise InputError(f"{path}: the demo would overwrite it; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    rng, digits = np.random.default_rng(seed), load_digits()
    code = letters_to_digits(rng)
    essay = code[letter_numbers(files(__package__).joinpath("demo.txt").read_text("utf-8"))]
    examples = code[letter_numbers(str(up.load_prior("en").sample(PRIOR_LETTERS, seed)))]
    held, pool = np.split(rng.permutation(len(digits.target)), [len(digits.target) // 4])
    items = digits.images[pool[spell(essay, digits.target[pool], rng)]].astype(np.uint8)
    terminal.tell(f"Learning from {len(items):,} handwritten digits and 0 labels.", quiet)

    prior = up.NGramPrior(order=4).fit(examples)
    model = up.SequenceClassifier(prior, seed=seed, progress=not quiet, **settings)
    guesses = model.fit(items).predict(digits.images[held], independent=True)
    error = float((guesses != digits.target[held]).mean())

    model.save(saved)
    up.save_report(model, items, page)
    for path, array in zip(arrays, (items, examples, digits.images[held]), strict=True):
        write_numpy(path, array.astype(np.uint8))
    terminal.tell(f"{model.report_}\nThe report is {page}.", quiet)
    if as_json:
        result = model.report_.to_dict()
        result["figures"]["test_error"] = error
        click.echo(json.dumps(result))
    else:
        click.echo(f"Error on {len(held)} held-out images: {error:.1%}")
    terminal.exit_by(model.report_.verdict)
