"""Real label sequences in their natural order, with no labels, beside two peers.

    python benchmarks/sequences.py [SET...] [--seeds 0 1 2] [--initial] [--no-peers]
    python benchmarks/sequences.py SET --export DIR

The peers are logistic regression on other people's labelled items, and hmmlearn's Gaussian HMM
with the prior's transitions held fixed. `--initial` starts from that regression's probabilities.
`--export` writes the set as the tables that `unpaired classify` takes.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import unpaired as up
from workloads import data_folder

SETS = [
    "sleep",
    "activity-phone",
    "activity-rfid",
    "parts-of-speech",
    "chords",
    "gesture",
    "sleep-rem",
]


@dataclass(frozen=True)
class Recordings:
    """``truth`` is for scoring, and ``prior_items`` for the supervised peer."""

    items: np.ndarray
    lengths: np.ndarray
    group: np.ndarray
    truth: np.ndarray
    prior_items: np.ndarray
    prior_labels: np.ndarray
    prior_lengths: np.ndarray
    names: np.ndarray

    @classmethod
    def load(cls, name: str) -> Self:
        data = np.load(data_folder() / "sequences" / f"{name}.npz")
        return cls(**{field: data[field] for field in cls.__dataclass_fields__})

    @property
    def examples(self) -> list[np.ndarray]:
        return np.split(self.prior_labels, self.prior_lengths.cumsum()[:-1])

    def regression(self) -> np.ndarray:
        """Its probabilities for the items, with a column for each class of the prior."""
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        model.fit(self.prior_items.astype(float), self.prior_labels)
        return model.predict_proba(self.items.astype(float))

    def export(self, folder: Path) -> None:
        sequences = np.repeat(np.arange(len(self.lengths)), self.lengths)
        columns = {"subject": self.group[sequences], "recording": sequences}
        features = pd.DataFrame(self.items).add_prefix("x")
        pd.DataFrame(columns).join(features).to_csv(folder / "recordings.csv", index=False)
        sequences = np.repeat(np.arange(len(self.prior_lengths)), self.prior_lengths)
        examples = pd.DataFrame({"recording": sequences, "label": self.names[self.prior_labels]})
        examples.to_csv(folder / "examples.csv", index=False)

    def error(self, probabilities: np.ndarray) -> float:
        return float(
            (np.unique(self.prior_labels)[probabilities.argmax(axis=1)] != self.truth).mean()
        )


def ours(data: Recordings, seed: int, jobs: int | None = None, **given) -> tuple[up.Report, float]:
    layout = {"lengths": data.lengths, "groups": data.group}
    model = up.SequenceClassifier(up.NGramPrior().fit(data.examples), seed=seed, jobs=jobs)
    model.fit(data.items, **layout, **given)
    return model.report_, data.error(model.predict_proba(data.items, **layout))


def gaussian_hmm(data: Recordings, seed: int, restarts: int = 8) -> float:
    """The error of the likeliest restart."""
    classes = np.unique(data.prior_labels)
    counts = np.full((len(classes) + 1, len(classes)), 0.1)
    for labels in (np.searchsorted(classes, example) for example in data.examples):
        np.add.at(counts, (np.append(-1, labels[:-1]), labels), 1)
    counts /= counts.sum(axis=1, keepdims=True)
    reduce = make_pipeline(StandardScaler(), PCA(min(20, data.items.shape[1] - 1), random_state=0))
    points, models = reduce.fit_transform(data.items.astype(float)), []
    for restart in range(restarts):
        model = GaussianHMM(
            len(classes),
            "tied",
            implementation="scaling",
            n_iter=20,
            params="mc",
            init_params="mc",
            random_state=seed * restarts + restart,
        )
        model.startprob_, model.transmat_ = counts[-1], counts[:-1]
        models.append(model.fit(points, data.lengths))
    best = max(models, key=lambda model: model.score(points, data.lengths))
    return data.error(best.predict_proba(points, data.lengths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--initial", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--export", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    if arguments.export:
        Recordings.load(arguments.sets[0]).export(arguments.export)
        return
    for name in arguments.sets:
        data = Recordings.load(name)
        regression = data.regression()
        print(f"{name}: logistic regression {data.error(regression):.1%}")
        for seed in arguments.seeds:
            began = time.perf_counter()
            report, error = ours(data, seed, initial=regression if arguments.initial else None)
            line = (
                f"  seed {seed}: {error:.1%}, {report.verdict}, {time.perf_counter() - began:.0f} s"
            )
            if not (arguments.no_peers or arguments.initial):
                began, error = time.perf_counter(), gaussian_hmm(data, seed)
                line += f"; hmmlearn {error:.1%}, {time.perf_counter() - began:.0f} s"
            print(line, flush=True)


if __name__ == "__main__":
    main()
