"""The table of the paper's claims: `unpaired reproduce` over several seeds."""

import argparse
import json
import pkgutil
import time
from dataclasses import asdict

from unpaired.paper import EXPERIMENTS, identifiability
from unpaired.paper.data import Data
from unpaired.paper.experiment import LITERAL, OURS, Row, Setup
from workloads import RUNS, data_folder

LOG = RUNS.with_name("paper.jsonl")


def measure(name: str, settings: str, seed: int, jobs: int | None) -> None:
    recipe = {"ours": OURS, "paper": LITERAL}[settings]
    setup, start = Setup(Data(data_folder()), seed, (recipe,), jobs=jobs), time.perf_counter()
    result = pkgutil.resolve_name(f"unpaired.paper.{EXPERIMENTS[name]}")(setup)
    run = {"name": name, "settings": settings, "seed": seed, "seconds": time.perf_counter() - start}
    LOG.parent.mkdir(exist_ok=True)
    with LOG.open("a") as log:
        print(json.dumps({**run, "rows": list(map(asdict, result.rows))}), file=log)
    if result.picture:
        result.picture.savefig(LOG.with_name(f"{name}-{settings}-{seed}.png"), dpi=100)


def summarise() -> None:
    """Print the latest run of each seed, and draw the plot of identifiability from them."""
    runs = {}
    for run in map(json.loads, LOG.read_text().splitlines()):
        runs.setdefault((run["name"], run["settings"]), {})[run["seed"]] = run
    for (name, settings), seeds in sorted(runs.items()):
        tables = [[Row(**row) for row in run["rows"]] for _, run in sorted(seeds.items())]
        seconds = max(run["seconds"] for run in seeds.values())
        print(f"\n{name}, {settings}: seeds {sorted(seeds)}, up to {seconds:.0f} s each")
        for rows in zip(*tables, strict=True):
            cells = [f"{row.layout.format(row.value)} {row.verdict or ''}".strip() for row in rows]
            print(f"  {rows[0].label}: {', '.join(cells)}")
        if name == "identifiability":
            figure = identifiability.plot(identifiability.STRENGTHS, tables)
            figure.savefig(LOG.with_name("identifiability.png"), dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="with none, only summarise earlier runs")
    parser.add_argument("--settings", choices=["ours", "paper"], default="ours")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for name in EXPERIMENTS if arguments.names == ["all"] else arguments.names:
        for seed in arguments.seeds:
            measure(name, arguments.settings, seed, arguments.jobs)
    summarise()
