"""Columns' confidences when the two tables are of different populations.

    python benchmarks/populations.py [SEED]

Each table is split by a noisy threshold on one of its columns. A third of the splits also lose a
few columns from either side, and an eighth meet another table altogether.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import datasets

import unpaired as up
from workloads import data_folder

SPLITS = 16
SENSORS = "activity-phone", "activity-rfid", "gesture", "sleep", "sleep-rem"
BINS = [0.5, 0.9, 0.97]


def tables() -> list[pd.DataFrame]:
    """No two have a column of the same name."""
    loaders = datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits
    found = [load().data for load in loaders] + [datasets.load_diabetes(scaled=False).data]
    found += [np.load(data_folder() / f"sequences/{name}.npz")["items"] for name in SENSORS]
    return [pd.DataFrame(table).add_prefix(f"{at}.") for at, table in enumerate(found)]


def splits(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    def part(table: pd.DataFrame, width: int) -> pd.DataFrame:
        rows, columns = map(rng.permutation, table.shape)
        return table.iloc[rows[:4000], columns[:width]]

    for at, table in enumerate(every := tables()):
        for split in range(SPLITS):
            some = part(table, rng.choice([6, 12, 24]))
            by = table.iloc[:, rng.integers(table.shape[1])].rank(pct=True)[some.index]
            by += rng.normal(0, rng.choice([0.05, 0.2, 0.5]), len(by))
            source, target, lost = some[by > by.median()], some[by <= by.median()], 1
            if split % 3 == 1:
                lost += some.shape[1] // 8
                source, target = source.iloc[:, lost:], target.iloc[:, :-lost]
            if split % 8 == 7:
                target = part(every[at - rng.integers(1, len(every))], 12)
            yield source, target.sample(frac=1, axis=1, random_state=split)


def main(seed: int) -> None:
    pairs, verdicts = [], Counter()
    for source, target in splits(np.random.default_rng(seed)):
        model = up.Aligner(seed=seed).fit(source, target=target)
        own = [(model.confidence_[a], a == b) for a, b in model.mapping_.items()]
        is_wrong = sum(is_right for _, is_right in own) < 0.8 * max(len(own), 1)
        verdicts[model.report_.verdict, "under 80% right" if is_wrong else "right"] += 1
        pairs += own
    said, was = np.array(pairs).T
    for own in (np.digitize(said, BINS) == at for at in range(len(BINS) + 1)):
        if own.any():
            print(f"{own.sum():,} pairs at {said[own].mean():.1%}: {was[own].mean():.1%} right")
    print(*sorted(verdicts.items()), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
