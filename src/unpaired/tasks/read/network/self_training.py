"""Self-training: read some lines under the prior, train on those readings distorted, and repeat."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Ints
from unpaired.core.progress import progress_bar
from unpaired.kernels.runtime import in_threads
from unpaired.tasks.read.network.bands import Band
from unpaired.tasks.read.network.confidence import Doubts, doubt_of
from unpaired.tasks.read.network.decoder import Decoder, Reading
from unpaired.tasks.read.network.distortion import distorted
from unpaired.tasks.read.network.lessons import COLUMNS, Lesson, Windows, ctc_loss, whole_lines
from unpaired.tasks.read.network.marginals import Marginals
from unpaired.tasks.read.network.muon import Muon
from unpaired.tasks.read.network.orthography import Orthography
from unpaired.tasks.read.network.reader import FOLDS, NetworkReader, fold_of
from unpaired.tasks.read.strips import Strip

STRETCHES = 1.15 ** np.arange(-2, 4)  # of a line's width; the fonts were trained over a wider range
TRIAL_LINES = 24  # that choose among those, and that follow the progress
HELD_OUT = 0.06  # of the lines, within the bounds below, are never trained on
HELD_OUT_LINES = 3, 60
STEPS = 11_000  # updates, times the square of the starting network's doubt, within the bounds below
STEPS_RANGE = 150, 1300
MAX_PASSES = 16  # over the lines; with more, a short document's first readings are learned by heart
ROUND = 25  # updates between readings
ROUND_LINES = 90  # that are read for them
BATCH = 12  # windows
RATE = 0.004
WARM_UP = 10  # updates
DISTORTION = 1.0
TAUGHT_SHARE = 0.5  # of the updates are on lines whose text is given, when there are very many
TAUGHT_LINES = 40  # at which they have half of that


class Given(NamedTuple):
    """The classes of some lines, by number, that do not come from the network."""

    corrected: dict[int, Ints]
    first: dict[int, Ints]
    """Another method's reading, to start from."""


class SelfTraining:
    def __init__(
        self, start: NetworkReader, strips: Sequence[Strip], rng: np.random.Generator, jobs: int
    ) -> None:
        self.rng, self.jobs, self.plain = rng, jobs, Decoder(start.orthography)
        self.recogniser, self.optimiser = start.recogniser, Muon(start.recogniser)
        self.folds, self.order = list(map(fold_of, strips)), rng.permutation(len(strips)).tolist()
        bands = in_threads(lambda strip: Band.of(strip.pixels), strips, jobs)
        stretch = max(STRETCHES, key=lambda by: self._legibility(bands, by))
        self.start = replace(start, stretch=float(stretch))
        self.pixels = in_threads(lambda band: replace(band, stretch=stretch).pixels, bands, jobs)
        self.readings: dict[int, Reading] = {}

    def read(self, lines: Sequence[int], decoder: Decoder | None = None) -> list[Reading]:
        return self._decoded([self.pixels[at] for at in lines], decoder or self.plain)

    def run(self, given: Given, progress: bool) -> Iterator[NetworkReader]:
        """Yields each reader that is the best so far, and last, the finished one."""
        free = [at for at in self.order if at not in given.corrected]
        held = free[: int(np.clip(HELD_OUT * len(free), *HELD_OUT_LINES))]
        lines, trial = free[len(held) :], held[:TRIAL_LINES] or self.order[:TRIAL_LINES]
        untrained = doubt_of(self.read(held or trial))
        self.plain = replace(self.plain, doubt=untrained)
        columns = sum(self.pixels[at].shape[1] for at in [*lines, *given.corrected])
        steps = min(
            np.clip(STEPS * untrained**2, *STEPS_RANGE), MAX_PASSES * columns / BATCH / COLUMNS
        )
        first = {at: given.first[at] for at in lines if at in given.first} | given.corrected
        rounds, curve = int(steps / ROUND), list[float]()
        marginals, corrected = Marginals(self.plain.orthography), self._lessons(given.corrected)
        share = TAUGHT_SHARE * len(corrected) / (len(corrected) + TAUGHT_LINES) if lines else 1
        with progress_bar("Training on the lines", rounds + 1, progress) as bar:
            self._teach(
                self._lessons(first), rounds * ROUND // 4 if given.first else 2 * len(first)
            )
            for done in range(rounds + 1):
                bar.update()
                readings = self.read(trial)
                curve.append(sum(each.score for each in readings) / len(readings))
                if curve[-1] == max(curve):
                    yield self._reader(given, Doubts(untrained, doubt_of(readings)), curve)
                if done < rounds:
                    chosen, lines = lines[:ROUND_LINES], lines[ROUND_LINES:] + lines[:ROUND_LINES]
                    windows = self._label(chosen, given, marginals) if chosen else None
                    self._train(windows, corrected, share, done * ROUND, rounds * ROUND)
        yield self._reader(given, Doubts(untrained, doubt_of(self.read(held or trial))), curve)

    def _legibility(self, bands: Sequence[Band], stretch: float) -> float:
        """A count of the characters that are read with confidence; a mean would favour fewer."""
        pixels = [replace(bands[at], stretch=stretch).pixels for at in self.order[:TRIAL_LINES]]
        return sum(float(each.optical @ each.optical) for each in self._decoded(pixels, self.plain))

    def _decoded(self, pixels: Sequence[Array], decoder: Decoder) -> list[Reading]:
        return in_threads(decoder, self.recogniser.eval().log_probs(pixels), self.jobs)

    def _label(self, lines: list[int], given: Given, marginals: Marginals) -> Windows | None:
        others = {at: self.readings[at].classes for at in sorted(self.readings.keys() - lines)}
        texts = list((others | given.corrected).values())
        decoder = Decoder(self._orthography(), texts, marginals.bias, self.plain.doubt)
        readings = self.read(lines, decoder)
        self.readings.update(zip(lines, readings, strict=True))
        pixels = [self.pixels[at] for at in lines]
        marginals.update([each.classes for each in readings], sum(p.shape[1] for p in pixels))
        return Windows(pixels, readings) if any(len(each.classes) for each in readings) else None

    def _train(
        self, windows: Windows | None, corrected: list[Lesson], share: float, done: int, steps: int
    ) -> None:
        for step in range(done, done + ROUND):
            if corrected and (self.rng.random() < share or not windows):
                self._update(*whole_lines(corrected, BATCH, self.rng), step, steps)
            elif windows:
                self._update(*windows.draw(BATCH, self.rng), step, steps)

    def _teach(self, lessons: list[Lesson], steps: int) -> None:
        """Before any reading of its own."""
        steps = min(steps, STEPS_RANGE[1] // 4) * bool(lessons)
        for step in range(steps):
            self._update(*whole_lines(lessons, BATCH, self.rng), step, steps)

    def _update(self, ink: Array, targets: list[Ints], step: int, steps: int) -> None:
        rate = RATE * min((step + 1) / WARM_UP, 1, 3 * (1.03 - step / steps))
        device = self.recogniser.head.weight.device
        logits = self.recogniser.train()(distorted(ink, DISTORTION).to(device))
        self.optimiser.descend(ctc_loss(logits, targets), rate)

    def _lessons(self, texts: dict[int, Ints]) -> list[Lesson]:
        return [Lesson(self.pixels[at], classes) for at, classes in texts.items()]

    def _orthography(self) -> Orthography:
        used = np.concatenate([np.zeros(0, int), *(e.spellings for e in self.readings.values())])
        return self.plain.orthography.refitted(used)

    def _reader(self, given: Given, doubts: Doubts, curve: list[float]) -> NetworkReader:
        texts = {at: each.classes for at, each in self.readings.items()} | given.corrected
        folds: list[list[int]] = [[] for _ in range(FOLDS)]
        for at in sorted(texts):
            folds[self.folds[at]] += [*texts[at], self.plain.orthography.channel.space]
        recogniser, by_fold = (
            copy.deepcopy(self.recogniser).ready(),
            [np.array(f, int) for f in folds],
        )
        return NetworkReader(
            recogniser, self._orthography(), self.start.stretch, by_fold, doubts, [*curve]
        )
