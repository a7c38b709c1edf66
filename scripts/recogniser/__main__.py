"""Train the line recogniser's starting weights on rendered fonts.

    cd scripts; python -m recogniser FONT_FOLDER SENTENCE_FOLDER [--bfloat16]

Missing fonts are fetched, which takes apt-get and npm. The weights are written into the package.
"""

import argparse
import random
import unicodedata
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from recogniser.fonts import faces
from recogniser.lines import Typesetter
from recogniser.wording import Wording
from unpaired.core import modelfile
from unpaired.nn.weights import with_weights
from unpaired.tasks.read.network import pretrained
from unpaired.tasks.read.network.distortion import distorted
from unpaired.tasks.read.network.muon import Muon
from unpaired.tasks.read.network.recogniser import Recogniser

BATCH = {"LATIN": 20, "CYRILLIC": 3, "GREEK": 1}  # lines of each script
USES = 3  # of each rendered line, distorted afresh, since rendering costs as much as training
POOL = 600  # batches among which those uses are spread
RATE = 0.015
RESUMED_RATE = 0.002
DECAY = 0.02


def batches(typesetter: Typesetter) -> Iterator[list[tuple[np.ndarray, list[str]]]]:
    scripts, pool = [s for s, lines in BATCH.items() for _ in range(lines)], deque(maxlen=POOL)
    while True:
        pool.append(list(map(typesetter.line, scripts)))
        yield pool[-1]
        for _ in range(USES - 1):
            yield [typesetter.rng.choice(pool)[at] for at in range(len(scripts))]


def train(typesetter: Typesetter, steps: int, start: Path | None, out: Path) -> None:
    """A character's logit is the sum of its letter's and its accents', so that any pair is known.

    A line competes only within its script, as no shape tells a Latin o from a Cyrillic one.
    """
    alphabets = {script: ["", *typesetter.wording.characters(script)] for script in BATCH}
    every = {c for own in alphabets.values() for c in own}
    parts = ["", *sorted(set(unicodedata.normalize("NFD", "".join(every))))]
    made_of = {s: torch.tensor(pretrained.composition(own, parts)) for s, own in alphabets.items()}
    network = Recogniser(len(parts)).to(memory_format=torch.channels_last)
    nn.init.constant_(network.head.bias, 0)
    if start:
        with modelfile.read(start) as saved:
            with_weights(network, saved.arrays)
    optimiser, rate, mean = Muon(network, DECAY), RESUMED_RATE if start else RATE, 0.0
    for step, batch in zip(range(1, steps + 1), batches(typesetter), strict=False):
        with torch.autocast("cpu", enabled=False):  # whose places need more digits
            ink = distorted(np.stack([ink for ink, _ in batch]))
        texts, loss = iter(text for _, text in batch), torch.zeros(())
        for script, logits in zip(BATCH, network(ink).split([*BATCH.values()]), strict=True):
            targets = [list(map(alphabets[script].index, next(texts))) for _ in logits]
            loss += functional.ctc_loss(
                (logits @ made_of[script].T).float().log_softmax(-1).transpose(0, 1),
                torch.tensor([c for target in targets for c in target]),
                [logits.shape[1]] * len(targets),
                list(map(len, targets)),
                reduction="sum",
                zero_infinity=True,
            )
        loss = loss / sum(len(text) for _, text in batch)
        optimiser.descend(loss, rate * min(step / 100, 1, 1.4 * (1.01 - step / steps)))
        mean += (loss.item() - mean) / min(step, 100)
        if step % 200 == 0 or step == steps:
            print(f"step {step}: {mean:.3f} nats a character", flush=True)
            pretrained.write(out, network, parts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--start", type=Path, help="weights to train further")
    parser.add_argument("--out", type=Path, default=pretrained.FILE)
    parser.add_argument("--bfloat16", action="store_true", help="faster, on a CPU that has it")
    given = parser.parse_args()
    torch.manual_seed(0)
    setter = Typesetter(faces(given.fonts), Wording(given.sentences), random.Random(0))
    with torch.autocast("cpu", enabled=given.bfloat16, cache_enabled=False):
        train(setter, given.steps, given.start, given.out)
