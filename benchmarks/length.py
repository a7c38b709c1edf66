"""Plot error against the sequence's length, from the runs that `classify.py mnist` recorded."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import workloads

STYLES = {
    "identified": ("o", "#17703a"),
    "partial": ("s", "#c77700"),
    "not_identified": ("X", "#b3261e"),
}


def plot(runs: list[tuple[int, float, str]], path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes, lengths = figure.subplots(), sorted({length for length, _, _ in runs})
    medians = [np.median([error for n, error, _ in runs if n == length]) for length in lengths]
    axes.loglog(lengths, medians, color="0.6", label="median")
    for verdict, (marker, colour) in STYLES.items():
        if points := [run[:2] for run in runs if run[2] == verdict]:
            axes.plot(*zip(*points, strict=True), marker, color=colour, label=verdict, alpha=0.8)
    errors = [0.5, 1, 2, 5, 10, 20, 50, 100]
    axes.minorticks_off()
    axes.set_xticks(lengths, [f"{length:,}" for length in lengths])
    axes.set_yticks(errors, [f"{error}%" for error in errors])
    axes.set(xlabel="unlabelled MNIST images", ylabel="test error")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)


def main() -> None:
    recorded = map(json.loads, workloads.RUNS.read_text().splitlines())
    latest = {(run["length"], run["seed"]): run for run in recorded if run["task"] == "mnist"}
    runs = [(run["length"], run["test %"], run["verdict"]) for run in latest.values()]
    plot(runs, Path(__file__).parents[1] / "docs/length.png")


if __name__ == "__main__":
    main()
