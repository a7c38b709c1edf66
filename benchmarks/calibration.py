"""How far the verdicts can be trusted.

    python benchmarks/calibration.py [TASK...] [--half tuning|held-out] [--summary]

Thresholds are set on the tuning half alone. Each run is a line of results/HALF.jsonl, with its
report; `--summary` prints the table from those. It needs the fonts that repair.py does.
"""

import argparse
import json
import time
import warnings
import zlib
from collections import defaultdict
from pathlib import Path

import joblib
import numpy as np

from trials import TRIALS

HALVES = ("tuning", "held-out")
WRONG, RIGHT = 0.8, 0.95


def run(half: str, task: str, number: int) -> dict:
    trial, _, conditions = TRIALS[task]
    condition = conditions.split(", ")[number % len(conditions.split(", "))]
    rng = np.random.default_rng([HALVES.index(half), zlib.crc32(task.encode()), number])
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        report, right = trial(condition, rng)
    row = {"task": task, "number": number, "condition": condition, "right": float(right)}
    return row | report.to_dict() | {"seconds": time.perf_counter() - start, "curve": None}


def summarise(rows: list[dict]) -> None:
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    print("| task | runs | under 80% right | `identified`, but so | 95% right, and `identified` |")
    for task, runs in [*by_task.items(), ("all", rows)]:
        right = np.array([run["right"] for run in runs])
        trusted = np.array([run["verdict"] == "identified" for run in runs])
        shares = (right < WRONG)[trusted], trusted[right >= RIGHT]
        cells = (f"{s.sum()} of {len(s)} ({s.sum() / max(len(s), 1):.1%})" for s in shares)
        print("", task, len(runs), (right < WRONG).sum(), *cells, "", sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TRIALS))
    parser.add_argument("--half", choices=HALVES, default=HALVES[1])
    parser.add_argument("--summary", action="store_true")
    arguments = parser.parse_args()
    (path := Path(__file__).parent / f"results/{arguments.half}.jsonl").parent.mkdir(exist_ok=True)
    wanted = [(task, n) for task in arguments.tasks for n in range(TRIALS[task][1])]
    runs = (joblib.delayed(run)(arguments.half, *each) for each in wanted)
    with path.open("a") as file:
        for row in [] if arguments.summary else joblib.Parallel(-1, return_as="generator")(runs):
            print(json.dumps(row), file=file, flush=True)
    latest = {(r["task"], r["number"]): r for r in map(json.loads, path.read_text().splitlines())}
    summarise(list(latest.values()))
