"""How far the classifier's verdict can be trusted on real sequences, and on traps made from them.

    python benchmarks/sequence_verdicts.py [SET...] [--fits N] [--seed N] [--jobs N] [--summary]

Each fit takes some of a set's recordings under one of the conditions below, and is a line of
results/sequences-SEED.jsonl. `--summary` prints the table from those lines alone.
"""

import argparse
import json
import zlib
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from scipy.signal import lfilter

import unpaired as up
from sequences import Recordings

FITS = {
    "sleep": 36,
    "activity-phone": 48,
    "sleep-rem": 18,
    "parts-of-speech": 18,
    "activity-rfid": 48,
    "gesture": 18,
    "chords": 18,
}
TUNING = ["sleep", "activity-phone", "sleep-rem", "parts-of-speech"]  # thresholds were set on these
CONDITIONS = [
    *("subset", "incomplete prior", "a few labels", "wrong prior", "initial", "drifting noise"),
    *("small prior", "incomplete prior", "noisy", "reversed prior", "subset", "no groups"),
]
WRONG, RIGHT = 0.8, 0.9


def subset(data: Recordings, rng) -> Recordings:
    """Whole groups, or a stretch of the only one."""
    size = rng.uniform(0.25, 0.7) * min(
        len(data.items), 300 * len(data.names) * mean_run(data) ** 0.5 * 2
    )
    if len(data.lengths) == 1:
        rows = rng.integers(len(data.items) - int(size)) + np.arange(int(size))
        return replace(
            data, items=data.items[rows], truth=data.truth[rows], lengths=np.array([len(rows)])
        )
    groups = np.unique(data.group, return_inverse=True)[1]
    order = rng.permutation(groups.max() + 1)
    enough = np.bincount(groups, data.lengths)[order].cumsum().searchsorted(size) + 1
    kept = np.isin(groups, order[:enough])
    rows = np.repeat(kept, data.lengths)
    chosen = {"lengths": data.lengths[kept], "group": data.group[kept]}
    return replace(data, items=data.items[rows], truth=data.truth[rows], **chosen)


def mean_run(data: Recordings) -> float:
    return len(data.prior_labels) / np.count_nonzero(np.diff(data.prior_labels))


def fit(name: str, number: int, seed: int) -> dict:
    rng = np.random.default_rng([seed, zlib.crc32(name.encode()), number])
    data, condition = subset(Recordings.load(name), rng), CONDITIONS[number % len(CONDITIONS)]
    items, examples, truth = data.items.astype(float), data.examples, data.truth
    layout, given = {"lengths": data.lengths, "groups": data.group}, {}
    if condition == "incomplete prior" and len(data.names) > 2:
        dropped = rng.choice(data.prior_labels)
        examples = [labels[labels != dropped] for labels in examples]
    elif condition in ("wrong prior", "incomplete prior"):  # no name in it means anything here
        others = [other for other in FITS if other != name and other != "chords"]
        examples, truth = Recordings.load(rng.choice(others)).examples, np.full(len(items), -1)
    elif condition == "reversed prior":
        examples = [labels[::-1] for labels in examples]
    elif condition == "small prior":
        count = max(1, len(examples) // 4)
        examples = [examples[i] for i in rng.choice(len(examples), count, replace=False)]
    elif condition == "a few labels":
        places = [rng.permutation(np.flatnonzero(truth == c))[:10] for c in set(data.prior_labels)]
        given["labels"] = {int(i): truth[i] for i in np.concatenate(places)}
    elif condition == "initial":
        given["initial"] = data.regression()
    elif condition == "drifting noise":
        memory = 1 - 1 / (mean_run(data) * rng.uniform(0.7, 8))
        items = lfilter(
            [1], [1, -memory], rng.normal(size=(len(items), rng.integers(1, 12))), axis=0
        )
    elif condition == "noisy":
        items += rng.normal(0, rng.uniform(0.3, 1.5) * items.std(axis=0), items.shape)
    elif condition == "no groups":
        del layout["groups"]
    model = up.SequenceClassifier(up.NGramPrior().fit(examples), seed=number, jobs=1)
    labels = model.fit(items, **layout, **given).predict(items, **layout)
    row = {"set": name, "number": number, "condition": condition, "items": len(items)}
    return row | {"right": float((labels == truth).mean())} | model.report_.to_dict()


def summarise(rows: list[dict]) -> None:
    print(
        "| set | fits | under 80% right | `identified`, but so | 90% right, and `identified` "
        "| lower bound holds |"
    )
    parts = {name: [name] for name in FITS}
    parts |= {"tuning": TUNING, "held out": set(FITS) - set(TUNING), "all": FITS}
    for title, names in parts.items():
        fits = [row for row in rows if row["set"] in names]
        right = np.array([row["right"] for row in fits])
        trusted = np.array([row["verdict"] == "identified" for row in fits], bool)
        low = np.array([row["figures"].get("estimated_accuracy_low", np.nan) for row in fits])
        shares = (right < WRONG)[trusted], trusted[right >= RIGHT], (low <= right)[low >= 0]
        cells = (f"{share.sum()} of {len(share)}" for share in shares)
        print("", title, len(fits), (right < WRONG).sum(), *cells, "", sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(FITS))
    parser.add_argument("--fits", type=int, help="for each set, if not its own number")
    parser.add_argument("--seed", type=int, default=1, help="thresholds were set with 0 and 1")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--summary", action="store_true")
    arguments = parser.parse_args()
    path = Path(__file__).parent / f"results/sequences-{arguments.seed}.jsonl"
    path.parent.mkdir(exist_ok=True)
    wanted = [(name, n) for name in arguments.sets for n in range(arguments.fits or FITS[name])]
    fits = (joblib.delayed(fit)(*each, arguments.seed) for each in wanted)
    with path.open("a") as file:
        parallel = joblib.Parallel(arguments.jobs, return_as="generator")
        for row in [] if arguments.summary else parallel(fits):
            print(json.dumps(row), file=file, flush=True)
    latest = {(r["set"], r["number"]): r for r in map(json.loads, path.read_text().splitlines())}
    summarise(list(latest.values()))
