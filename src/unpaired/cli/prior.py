"""``unpaired prior``, and what ``--prior`` accepts."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unpaired.cli import options
from unpaired.errors import InputError, naming

if TYPE_CHECKING:
    from unpaired.formats.outputs import Split
    from unpaired.priors.ngram import NGramPrior


def resolve_prior(name: str) -> "NGramPrior":
    """A language code, a saved prior, or a file of example outputs."""
    from unpaired.modelfile import is_model_file
    from unpaired.priors.bundled import is_language, load_prior

    if is_language(name) or not Path(name).is_file() or is_model_file(Path(name)):
        return load_prior(name)
    return _build([Path(name)])


def summary_of(prior: "NGramPrior") -> str:
    """One line that lets a user see whether the classes are the ones they meant."""
    from unpaired.priors.ngram import table_of

    alphabet = table_of(prior).alphabet
    line = f"{len(alphabet):,} {alphabet.unit} ({alphabet.listing()})"
    if prior.form is None and {"e", "E", " ", "."} <= set(alphabet.symbols):
        line += "; for letters alone, use `unpaired prior build --form letters`"
    return line


def _build(
    files: list[Path], order: int = 4, form: str | None = None, split: "Split | None" = None
) -> "NGramPrior":
    from unpaired.formats.outputs import read_outputs, read_prose
    from unpaired.priors.ngram import NGramPrior

    if form and split:
        raise InputError("--form reads prose by characters; give either it or --split")
    outputs = (
        [read_prose(file) for file in files]
        if form
        else [sequence for file in files for sequence in read_outputs(file, split)]
    )
    with naming(", ".join(map(str, files))):
        return NGramPrior(order, form=form).fit(outputs)


@click.group()
def prior() -> None:
    """Build and inspect priors: what outputs look like."""


@prior.command()
@click.argument("files", nargs=-1, required=True, type=options.EXISTING_FILE, metavar="FILE...")
@click.option("-o", "--output", type=options.TARGET, required=True, help="Where to save it.")
@click.option("--kind", type=click.Choice(["ngram"]), default="ngram", show_default=True)
@click.option(
    "--order",
    type=click.IntRange(min=1),
    default=4,
    metavar="N",
    help="The longest n-gram. [default: 4]",
)
@click.option(
    "--form",
    type=click.Choice(["letters", "spaced", "text"]),
    help="Read prose as bare letters, letters and spaces, or full text.",
)
@click.option(
    "--split",
    type=click.Choice(["characters", "tokens"]),
    help="What a symbol of a text file is. [default: detected]",
)
@options.quiet
def build(
    files: tuple[Path, ...],
    output: Path,
    kind: str,
    order: int,
    form: str | None,
    split: "Split | None",
    quiet: bool,
) -> None:
    """Count example outputs: text, or 1-D arrays of labels."""
    options.check_targets([output], files)
    built = _build(list(files), order, form, split)
    built.save(output)
    options.tell(f"Saved an {kind} prior of order {order} over {summary_of(built)}.", quiet)


@prior.command("list")
@options.as_json
def list_languages(as_json: bool) -> None:
    """List the bundled languages."""
    from unpaired.priors.bundled import LANGUAGES, describe

    rows = {}
    for code, name in LANGUAGES.items():
        tables = describe(code).meta["tables"]
        rows[code] = {"name": name, **{form: len(t["alphabet"]) for form, t in tables.items()}}
    if as_json:
        click.echo(json.dumps(rows))
        return
    for code, row in rows.items():
        click.echo(
            f"{code}  {row['name']:8} {row['letters']} letters; "
            f"{code}:spaced has {row['spaced']} symbols and {code}:text {row['text']}"
        )


@prior.command()
@click.argument("name", metavar="PRIOR")
@options.as_json
def show(name: str, as_json: bool) -> None:
    """Describe a language, a saved prior, or a file of example outputs."""
    from unpaired.views.priors import describe, facts_of

    found = resolve_prior(name)
    click.echo(json.dumps(facts_of(found)) if as_json else describe(found))
