"""``unpaired decipher``."""

from pathlib import Path
from typing import Any

import click

from unpaired.core.errors import InputError, naming
from unpaired.ui import options
from unpaired.ui.delivery import Delivery
from unpaired.ui.priors import resolve_language
from unpaired.ui.terminal import exit_by

APPLY_TAKES = {"-"}


@click.command()
@click.argument("file", type=options.FILE_OR_STDIN, default="-")
@options.language(required=False)
@options.detected(
    "--kind",
    ["simple", "homophonic", "affine", "periodic", "transposition"],
    "One symbol for each letter, or several; as Caesar's; as Vigenère's; or letters moved about.",
)
@options.known("Rows of symbol,letter or of symbols,word. A key saved with -o is such a file.")
@click.option(
    "--crib", "cribs", multiple=True, metavar="TEXT", help="Words that are somewhere in the text."
)
@click.option("--nulls", multiple=True, metavar="SYMBOLS", help="Symbols that stand for nothing.")
@click.option(
    "--time",
    type=click.FloatRange(min=0, min_open=True),
    default=5.0,
    metavar="SECONDS",
    help="The longest to search, if no key convinces sooner. [default: 5]",
)
@click.option("--lines", is_flag=True, help="Each line is a cipher of its own.")
@options.detected(
    "--split",
    ["letters", "characters", "tokens", "pairs", "fives"],
    "What a symbol is. With letters, case and punctuation are not.",
)
@options.detected("--spaces", ["words", "ignore", "symbol"], "What the cipher's spaces mean.")
@options.output(
    "Write the text here (.txt), the key (.csv, .tsv) or an array of the letters (.npy)."
)
@options.save
@options.seed
@options.encoding
@options.of_a_task
@options.cluster
def decipher(file: Path, prior: str | None, known: Path | None, **settings: Any) -> None:
    """Solve a classical cipher in FILE, or on standard input.

    Ctrl-C ends the search and prints the best text so far.
    """
    from unpaired.core.parallel import CLUSTER
    from unpaired.io.keys import read_key
    from unpaired.tasks.decipher import batch, results
    from unpaired.tasks.decipher.model import Decipherer, Decipherment

    delivery, lines = Delivery.out_of(settings), settings.pop("lines")
    if lines and (delivery.save or delivery.report):
        raise InputError("--save and --report are for one cipher; leave them out, or --lines")
    options.no_effect(["jobs"] if CLUSTER.get() else [], "with --cluster")
    suffixes = batch.SUFFIXES if lines else results.SUFFIXES
    delivery.check(suffixes, [file, known, Path(prior) if prior else None])
    name, text = results.read_cipher(file)
    clues: dict[str, Any] = {"known": known and read_key(known), "cribs": settings.pop("cribs")}
    model = Decipherer(prior and resolve_language(prior), progress=not delivery.quiet, **settings)
    if lines:
        batch.solve_lines(model, name, text, clues, delivery)
        return
    try:
        with naming(name):
            model.fit(text, **clues)
    finally:
        if hasattr(model, "report_"):  # as it has after an interrupt, too
            solved = Decipherment.solved_by(model)
            results.deliver(model, name, solved, delivery, f" ({results.OVERRULE})")
    exit_by(model.report_.verdict)


def apply(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    from unpaired.tasks.decipher import results
    from unpaired.tasks.decipher.model import Decipherment

    delivery.check(results.SUFFIXES, sources)
    name, text = results.read_cipher(path)
    with naming(name):
        result = Decipherment.of(model, text)
    exit_by(results.deliver(model, name, result, delivery))
