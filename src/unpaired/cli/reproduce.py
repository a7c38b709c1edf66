"""``unpaired reproduce``."""

import io
import json
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unpaired.core.atomic import write_atomically
from unpaired.core.errors import InputError, naming
from unpaired.paper import EXPERIMENTS
from unpaired.ui import options, terminal

if TYPE_CHECKING:
    from unpaired.paper.experiment import Row


@click.command(epilog=f"NAME is all, or one of {', '.join(EXPERIMENTS)}.")
@click.argument("name", type=click.Choice([*EXPERIMENTS, "all"]), metavar="NAME")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    envvar="UNPAIRED_DATA",
    metavar="DIR",
    help="The data folder. [default: UNPAIRED_DATA, or else a cached download]",
)
@click.option(
    "--settings",
    type=click.Choice(["ours", "paper", "both"]),
    default="ours",
    show_default=True,
    help="Whose settings to run. The paper's can take hours; it has none for identifiability.",
)
@click.option("--quick", is_flag=True, help="Run every step briefly. The figures mean little.")
@options.folder("unpaired-paper", "The folder for the pictures.")
@options.as_json
@options.seed
@options.jobs
@options.device
@options.quiet
def reproduce(
    name: str, data: Path | None, settings: str, folder: Path, as_json: bool, **flags: Any
) -> None:
    """Run an experiment of the paper, and print its figures beside ours."""
    if data and not data.is_dir():
        raise InputError(f"{data}: no such data folder; correct it, or leave it out to download")
    options.check_folder(folder)

    from unpaired.nn.devices import choose_device
    from unpaired.paper.data import Data
    from unpaired.paper.experiment import LITERAL, OURS, Setup

    recipes = {"ours": (OURS,), "paper": (LITERAL,), "both": (OURS, LITERAL)}[settings]
    quiet, flags["device"] = flags.pop("quiet"), str(choose_device(flags["device"]))
    setup = Setup(Data(data, not quiet), recipes=recipes, progress=not quiet, **flags)
    if name == "all":
        setup.data.check()
    results = {}
    for each in EXPERIMENTS if name == "all" else [name]:
        terminal.tell(f"Running {each}.", quiet)
        with naming(each):
            result = pkgutil.resolve_name(f"unpaired.paper.{EXPERIMENTS[each]}")(setup)
        results[each] = result.rows
        # With --json the table is the summary, so that a later failure loses no figure.
        if not (as_json and quiet):
            title = f"{each}, seed {setup.seed}" + " (quick: not a result)" * setup.quick
            click.echo(_table(title, result.rows), err=as_json)
        if result.picture:
            path = folder / f"{each}{'-quick' * setup.quick}.png"
            result.picture.savefig(buffer := io.BytesIO(), format="png", dpi=120)
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(path, buffer.getvalue())
            terminal.tell(f"The picture is {path}.", quiet)
    if as_json:
        click.echo(json.dumps({"seed": setup.seed, "quick": setup.quick, **_summary(results)}))


def _table(title: str, rows: list["Row"]) -> str:
    lines = [(title, "paper", "here", "verdict")]
    lines += [(f"  {r.label}", r.paper, r.layout.format(r.value), r.verdict or "") for r in rows]
    label, paper = (max(len(line[column]) for line in lines) for column in (0, 1))
    padded = (f"{a:{label}}  {b:>{paper}}  {c:>7}  {d}" for a, b, c, d in lines)
    return "".join(f"{line.rstrip()}\n" for line in padded)


def _summary(results: dict[str, list["Row"]]) -> dict[str, Any]:
    """For several experiments, each key has its experiment's name in front."""
    several = len(results) > 1
    rows = {f"{name}." * several + row.key: row for name in results for row in results[name]}
    return {
        "verdict": None if several else next(iter(rows.values())).verdict,
        "figures": {key: row.value for key, row in rows.items()},
        "paper": {key: row.paper for key, row in rows.items() if row.paper},
        "verdicts": {key: row.verdict for key, row in rows.items() if row.verdict},
    }
