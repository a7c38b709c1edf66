"""A finch's syllables from its recordings: error, onsets and speed, with no labels.

The prior is the annotations of the first third of the files. The rest are cut and labelled, and
their annotations are read only to score the result.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

import unpaired as up
from unpaired.io.audio import list_audio
from unpaired.tasks.classify.audio.recordings import Recordings
from unpaired.ui.priors import ORDER

TOLERANCE = 0.010  # seconds


def table_of(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype={"label": str})


def split(bird: Path, work: Path) -> list[Path]:
    """Link the prior's annotations and the other recordings into ``work``; return the latter."""
    files = list_audio(bird.resolve())
    known, rest = files[: len(files) // 3], files[len(files) // 3 :]
    for name, linked in ("prior", [file.with_suffix(".csv") for file in known]), ("audio", rest):
        (work / name).mkdir()
        for file in linked:
            (work / name / file.name).symlink_to(file)
    return rest


def score(files: list[Path], output: Path) -> dict[str, float]:
    """Edits for each true syllable, and the share of true onsets that have one found close by."""
    edits = close = found = total = 0
    for file in files:
        truth, written = table_of(file.with_suffix(".csv")), output / f"{file.stem}.csv"
        ours = table_of(written) if written.exists() else truth[:0]
        edits += Levenshtein.distance(list(truth.label), list(ours.label))
        apart = abs(truth.onset_s.to_numpy()[:, None] - ours.onset_s.to_numpy())
        close += int((apart.min(axis=1, initial=np.inf) <= TOLERANCE).sum())
        found, total = found + len(ours), total + len(truth)
    return {"syllables": total, "found": found, "error": edits / total, "onsets": close / total}


def measure(bird: Path, seed: int, timed: bool) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as name:
        files = split(bird, work := Path(name))
        began, spent = time.perf_counter(), time.process_time()
        examples = [table_of(file).label.to_numpy(str) for file in sorted(work.glob("prior/*"))]
        recordings = Recordings.read(work / "audio", prior=work / "prior" if timed else None)
        model = up.SequenceClassifier(up.NGramPrior(ORDER).fit(examples), seed=seed, device="cpu")
        posteriors = model.fit(recordings.items).predict_proba(recordings.items)
        labels = model.classes_[posteriors.argmax(axis=1)]
        recordings.write(work / "out", "csv", labels, posteriors.max(axis=1))
        seconds, spent = time.perf_counter() - began, time.process_time() - spent
        figures = score(files, work / "out") | {"seconds": seconds, "cpu_seconds": spent}
    figures["times_real_time"] = sum(r.audio.seconds for r in recordings.recordings) / seconds
    rounded = {name: round(value, 4) for name, value in figures.items()}
    return {"seed": seed, "verdict": model.report_.verdict, **rounded}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bird", default="finch-bird0", help="a folder in UNPAIRED_DATA/birdsong")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--untimed", action="store_true", help="use only the prior's labels")
    arguments = parser.parse_args()
    folder = Path(os.environ["UNPAIRED_DATA"]) / "birdsong" / arguments.bird
    for seed in arguments.seeds:
        print(json.dumps(measure(folder, seed, not arguments.untimed)), flush=True)
