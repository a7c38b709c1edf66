"""A recording's power by time and frequency, its background noise, and images of its sounds.

Everything is set in seconds and hertz, so that files of any sample rate give the same picture.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from unpaired.core.arrays import Floats, Ints
from unpaired.io.audio import AudioFile
from unpaired.tasks.classify.audio.segmentation import AUDIBLE_DB

BANDS, COLUMNS = 32, 16  # of an image; more would show finer detail and slow the training
OVERLAP = 4  # frames to a window, the usual for a Hann window
KNEE = 0.1  # of the top frequency: bands are even below it and widen above, as on the mel scale
BLOCK = 8192  # frames that share a noise estimate: fewer follow drift, more are sure of a pause
BATCH_SAMPLES = 1 << 20  # read and transformed at once, which bounds the memory
NOISE_FRAMES = 12  # averaged to steady the noise's power, and few enough to fit in a pause
NOISE_QUANTILE = 0.1  # a band is taken to be free of sound at least this often
NOISE_FLOOR = 1e-6  # of the loudest power; it stands in for noise where pauses are all zeros
NOISE_SWING = 3  # the factor by which steady noise rises over that quantile
BACKGROUND_QUANTILE = 0.9  # of the pauses; it is taken off an image, and covers hum's beating
DEPTH_DB = 40  # shown below a sound's peak; more would show each file's noise


@dataclass(eq=False)
class Spectrogram:
    """The power of ``audio`` from ``low`` to ``high`` Hz, computed a stretch at a time.

    Frame ``t`` is centred on ``t * hop`` seconds and is ``window`` seconds wide.
    """

    audio: AudioFile
    window: float
    low: float
    high: float
    _last: tuple[int, Floats] = field(default=(0, np.empty(0)), init=False, repr=False)
    """The last stretch and its start, so that a short recording is transformed only once."""

    def __len__(self) -> int:
        return math.ceil(self.audio.seconds / self.hop)

    @property
    def hop(self) -> float:
        return self.window / OVERLAP

    @property
    def edges(self) -> Floats:
        """The bands' limits, in Hz."""
        knee = KNEE * self.high
        return np.geomspace(self.low + knee, self.high + knee, BANDS + 1) - knee

    def blocks(self) -> list[tuple[int, int]]:
        """Stretches of frames, of equal length so that the last is not too short to judge."""
        cuts = np.linspace(0, len(self), math.ceil(len(self) / BLOCK) + 1)
        return list(pairwise(cuts.astype(int).tolist()))

    def power(self, start: int, stop: int) -> Floats:
        """(frames, bands). Channels add in power, since their waves might cancel."""
        first, held = self._last
        if first <= start and stop <= first + len(held):
            return held[start - first : stop - first]
        step = max(1, BATCH_SAMPLES // (len(self._taper) * self.audio.channels))
        batches = (np.arange(at, min(at + step, stop)) for at in range(start, stop, step))
        self._last = start, np.concatenate([self._power(frames) for frames in batches])
        return self._last[1]

    def level(self, power: Floats, noise: Floats) -> Floats:
        """Each frame's decibels over the noise. Bands count by their own, so hum hides little."""
        # Bands that are narrower than the window resolves repeat each other.
        weights = np.diff(self.edges.clip(max=self.audio.rate / 2) * self.window).clip(1e-9, 1)
        ratio = power / noise @ (weights / weights.sum()).astype(np.float32)
        return np.asarray(10 * np.log10(ratio.clip(min=1)))

    def images(self, sounds: Ints, backgrounds: list[Floats], span: float) -> Iterator[Floats]:
        """An image of each (start, stop) in frames, given the background of each block."""
        for (start, stop), background in zip(self.blocks(), backgrounds, strict=True):
            here = sounds[slice(*sounds[:, 0].searchsorted([start, stop]))]
            if len(here):
                power = self.power(first := here[0, 0], here[-1, 1])
                for onset, offset in here - first:
                    yield image_of(power[onset:offset], background, span / self.hop)

    def _power(self, frames: Ints) -> Floats:
        size = len(self._taper)
        starts = np.rint(frames * self.hop * self.audio.rate).astype(int) - size // 2
        starts = starts.clip(0, max(0, self.audio.length - size))  # padding would make a click
        samples = self.audio.read(starts[0], starts[-1] + size)
        windows = sliding_window_view(samples, size, axis=1)[:, starts - starts[0]]
        windows -= windows.mean(axis=2, keepdims=True)
        spectra = fft.rfft(windows * self._taper, fft.next_fast_len(size, real=True))
        return np.asarray((spectra.real**2 + spectra.imag**2).sum(axis=0) @ self._filterbank)

    @cached_property
    def _taper(self) -> Floats:
        size = max(OVERLAP, round(self.window * self.audio.rate))
        return np.hanning(size + 2)[1:-1].astype(np.float32)

    @cached_property
    def _filterbank(self) -> Floats:
        size = fft.next_fast_len(len(self._taper), real=True)
        return _averaging(size // 2 + 1, self.edges * size / self.audio.rate + 0.5)


def noise_of(power: Floats) -> Floats:
    """Each band's noise, by minimum statistics: a low quantile of its smoothed power."""
    if not len(heard := np.flatnonzero(power.any(axis=1))):
        return np.ones(BANDS, np.float32)
    power = power[heard[0] : heard[-1] + 1]  # zeros at the ends are padding, not background
    starts = np.arange(0, max(1, len(power) - NOISE_FRAMES + 1), NOISE_FRAMES)
    smooth = np.add.reduceat(power, starts) / np.diff(starts, append=len(power))[:, None]
    noise = np.quantile(smooth, NOISE_QUANTILE, axis=0)
    least = max(NOISE_FLOOR * (smooth - NOISE_SWING * noise).max(), 1e-9 * smooth.max(), 1e-37)
    return np.asarray(noise.clip(min=least), np.float32)


def background_of(power: Floats, level: Floats) -> Floats:
    """The power that each band reaches in the pauses."""
    pauses = power[level <= max(AUDIBLE_DB, level.min())]
    return np.asarray(np.quantile(pauses, BACKGROUND_QUANTILE, axis=0))


def image_of(power: Floats, background: Floats, span: float) -> Floats:
    """One sound, from 0 to 1 at its own peak, so that gain has no effect. High pitch is up.

    A sound of ``span`` frames fills the width. Shorter ones shrink by the square root, which
    shows their length and still leaves the shortest some columns.
    """
    frames = len(power)
    shown = frames / math.sqrt(min(1, frames / span))
    columns = _averaging(frames, frames / 2 + np.linspace(-shown, shown, COLUMNS + 1) / 2)
    clean = ((power - background).T @ columns).clip(min=1e-37)
    decibels = 10 * (np.log10(clean) - np.log10(clean.max()))
    return np.asarray((1 + decibels / DEPTH_DB).clip(min=0)[::-1])


def _averaging(cells: int, edges: Floats) -> Floats:
    """The matrix that averages unit cells between ``edges``, with zeros beyond the cells."""
    covered = (edges - np.arange(cells)[:, None]).clip(0, 1)
    return np.asarray(np.diff(covered) / np.diff(edges), np.float32)
