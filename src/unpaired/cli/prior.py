"""``unpaired prior``."""

import json
from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError, naming
from unpaired.ui import options, terminal
from unpaired.ui.priors import ORDER, build_ngram, resolve_prior, summary_of


def _train(files: tuple[Path, ...], output: Path, **settings: Any) -> None:
    from unpaired.io.items import read_items
    from unpaired.priors.lstm import LSTMPrior

    parts = [read_items(file).items.array for file in files]
    with naming(", ".join(map(str, files))):
        if len({part.shape[1:] for part in parts}) > 1:
            raise InputError("their images differ in shape; resize or pad all to one shape")
        images = parts[0] if len(parts) == 1 else [image for part in parts for image in part]
        fitted = LSTMPrior(**settings).fit(images)
    fitted.save(output)


@click.group()
def prior() -> None:
    """Build and inspect priors: what outputs look like."""


@prior.command()
@click.argument("files", nargs=-1, required=True, type=options.EXISTING, metavar="FILE...")
@click.option("-o", "--output", type=options.TARGET, required=True, help="Where to save it.")
@click.option("--kind", type=click.Choice(["ngram", "lstm"]), default="ngram", show_default=True)
@options.number("--order", f"The longest n-gram. [default: {ORDER}]")
@click.option(
    "--form",
    type=click.Choice(["letters", "spaced", "text"]),
    help="Read prose as bare letters, letters and spaces, or full text.",
)
@options.detected("--split", ["characters", "tokens"], "What a symbol of a text file is.")
@options.steps("Updates for an lstm. [default: 500 to 3000, by the number of images]")
@options.encoding
@options.seed
@options.jobs
@options.device
@options.quiet
def build(files: tuple[Path, ...], output: Path, kind: str, quiet: bool, **settings: Any) -> None:
    """Learn from example outputs: text or 1-D arrays of labels, or images for --kind lstm."""
    options.check_targets([output], files)
    order, form, split = map(settings.pop, ("order", "form", "split"))
    if kind == "lstm":
        options.no_effect(["order", "form", "split"], "on an lstm prior")
        _train(files, output, progress=not quiet, **settings)
        terminal.tell("Saved an lstm prior.", quiet)
        return
    options.no_effect(["steps", "seed", "device"], "on an ngram prior")
    built = build_ngram(list(files), order or ORDER, form, split, settings["jobs"])
    built.save(output)
    terminal.tell(f"Saved an ngram prior of order {built.order} over {summary_of(built)}.", quiet)


@prior.command("list")
@options.as_json
def list_languages(as_json: bool) -> None:
    """List the bundled languages."""
    from unpaired.priors import bundled

    rows = {}
    for code, name in bundled.LANGUAGES.items():
        tables = bundled.describe(code)
        sizes = {form: len(table["alphabet"]) for form, table in tables.items()}
        order = tables["text"]["order"]
        rows[code] = {"name": name, **sizes, "order": order, "thin": order < bundled.ORDER}
    if as_json:
        click.echo(json.dumps(rows))
        return
    for code, row in rows.items():
        click.echo(
            f"{code}  {row['name']:10} {row['letters']} letters; "
            f"{code}:spaced has {row['spaced']} symbols and {code}:text {row['text']}; "
            f"order {row['order']}{' (thin: little text)' * row['thin']}"
        )


@prior.command()
@click.argument("name", metavar="PRIOR")
@options.encoding
@options.as_json
def show(name: str, as_json: bool) -> None:
    """Describe a language, a saved prior, or a file of example outputs."""
    from unpaired.cli.prior_view import describe

    facts, rows = describe(resolve_prior(name))
    table = "".join(f"{heading:9}{value}\n" for heading, value in rows.items())
    terminal.show(f"{json.dumps(facts)}\n" if as_json else table)
