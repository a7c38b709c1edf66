"""How recordings are cut and pictured, and how that is chosen from the recordings themselves.

The window follows the sounds' typical duration, and the frequency range is where they stand out
of the noise. Of many ways to cut, it keeps the one whose durations are most like those in the
prior's annotations or, where the prior has no times, most like each other.
"""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.stats import wasserstein_distance

from unpaired.core.arrays import Floats, Ints, bounds_of
from unpaired.core.errors import InputError
from unpaired.io.audio import AudioFile, BadAudio
from unpaired.tasks.classify.audio.segmentation import detect, split, tidy
from unpaired.tasks.classify.audio.spectrograms import BANDS, OVERLAP, Spectrogram, noise_of

WINDOWS_A_SOUND = 12  # more resolve shorter pauses, and fewer resolve pitch
PULSES = 0.016  # seconds: a voice's pulses are closer than this, and could pass for sounds
TRILL, BUZZ = 0.004, 0.001  # seconds: windows that fit the pauses of a bird's, and of a bat's
ULTRASOUND = 20_000  # Hz; no voice lies over it
TYPICAL = 0.25  # of the sounding time is in shorter sounds; less would follow clicks
MOST_BINS = 2 * BANDS  # across the range; a longer window only blurs the onsets
WINDOWS = 0.0005, 0.25  # seconds, the least and most: for a bat's click and for a whale's moan
SCALE_ROUNDS = 4  # each shortens the window up to twelvefold, which spans that range
SETTLED = 0.2  # a smaller change of the window is not worth another reading
SCALE_SOUNDS, SURVEY_SOUNDS = 300, 2000  # enough for a quartile, and for a distribution's tails
SURVEY_GAP = 1.5 * OVERLAP  # frames; it keeps a faint voice from falling into its pulses
RATE_QUANTILE = 0.1  # all but this share of the files hold the range, so rate is no cue
BAND_QUANTILE = 0.99  # of the sounds' frames, so that a rare class keeps its frequencies
BAND_OVER_NOISE = 30  # in power; more drops faint sounds' bands, and less admits noise and hum
BAND_UNDER_PEAK = 1e-4  # in power; an image shows nothing fainter than this
LEAST_BINS = 16  # across the range; the level of noise in fewer swings enough to pass for sound
SPAN_QUANTILE = 0.98  # of durations, so that a few run-on sounds do not shrink all the images
OTHER_TEMPO = 3  # a prior whose sounds are this much longer or shorter is of other sounds

# The ways to cut, the usual one first. Gaps are shares of the typical duration.
THRESHOLDS = 0.3, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8
MIN_GAPS = 0.03, 0, 0.06, 0.1, 0.15, 0.22, 0.33, 0.5
DEPARTURE_COST = 0.1  # in log duration, for a unit's departure from the usual way
# For losing the usual way's sounds. With no durations to match, the loss of a faint class would
# always make the rest more alike; with them, it may be the loss of noises.
LOSS_COST, BLIND_LOSS_COST = 0.5, 2
OF_PAUSE, PAUSE_QUANTILE = 0.5, 0.75  # a gap within a sound is well under most pauses
TAIL = 0.01  # of the prior's durations at each end, which may be slips of the annotator
OF_SHORTEST = 0.5  # of the prior's shortest sounds: anything shorter is a click
OF_LONGEST = 1.25, 2  # of the prior's longest: anything longer is several. Tempo decides which
OF_TYPICAL, OF_TYPICAL_MOST = 0.25, 10  # the same limits where the prior has no times


@dataclass(frozen=True)
class Analysis:
    """All that a saved model needs to see new recordings as it saw its own. Seconds and Hz."""

    window: float
    low: float
    high: float
    threshold: float
    """Where a sound begins, from 0 at a file's noise to 1 at the level of its sounds."""
    min_gap: float
    min_duration: float
    max_duration: float
    """Longer sounds are parted where their level dips."""
    span: float
    """The duration that fills an image."""

    def __str__(self) -> str:
        return (
            f"{self.low:,.0f} to {self.high:,.0f} Hz; sounds of at least "
            f"{1000 * self.min_duration:.3g} ms, at least {1000 * self.min_gap:.3g} ms apart"
        )

    def to_dict(self) -> dict[str, float]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        with suppress(KeyError, TypeError, ValueError):
            found = cls(*(float(saved[field.name]) for field in fields(cls)))
            finite = all(0 <= value < math.inf for value in found.to_dict().values())
            ordered = WINDOWS[0] <= found.window <= WINDOWS[1] and found.low < found.high
            if finite and ordered and found.span:
                return found
        raise InputError("the model's settings for audio are damaged; train it again")

    def spectrogram(self, audio: AudioFile) -> Spectrogram:
        return Spectrogram(audio, self.window, self.low, self.high)

    def cut(self, level: Floats) -> Ints:
        """(start, stop) of each sound, in frames."""
        hop = self.window / OVERLAP
        sounds = tidy(detect(level, self.threshold), self.min_gap / hop, self.min_duration / hop)
        return split(sounds, level, self.max_duration / hop, self.min_duration / hop)


class Excerpt(NamedTuple):
    """A block of a recording that has sounds in it."""

    level: Floats
    durations: Floats
    heard: Floats
    """The limits of each band in which the sounds stand out."""
    nyquist: float


def calibrate(files: list[AudioFile], known: Floats) -> Analysis:
    """The analysis that suits these files.

    ``known`` are the durations of the prior's sounds; there may be none.
    """
    nyquist = float(np.quantile([file.rate / 2 for file in files], 0.5, method="higher"))
    excerpts = _survey(files, window := _window_for(known), 0, nyquist) if len(known) else []
    if not (excerpts and _agree(_durations(excerpts), known)):
        known, (window, excerpts) = known[:0], _find_scale(files, nyquist)
    if not excerpts:  # nothing passes this, and cutting says if a file is silent or damaged
        return Analysis(window, 0, nyquist, math.inf, 0, 0, 0, 0)
    typical = _typical(known if len(known) else _durations(excerpts))
    low, high = _frequency_range(excerpts, window, nyquist)
    shorter = min(window, max(PULSES, MOST_BINS / (high - low)))
    if found := _survey(files, shorter, low, high, SURVEY_SOUNDS):
        window, excerpts = shorter, found
    hop = window / OVERLAP
    threshold, *frames = _best_cut([e.level for e in excerpts], typical / hop, known / hop)
    return Analysis(window, low, high, threshold, *(count * hop for count in frames))


def _find_scale(files: list[AudioFile], nyquist: float) -> tuple[float, list[Excerpt]]:
    """A window that suits the sounds which it finds, and the excerpts that hold them."""
    survey = cache(partial(_survey, files, low=0, high=nyquist))
    window = next(filter(survey, (TRILL, BUZZ, PULSES)), PULSES)
    if not (excerpts := survey(window)):
        return window, []
    if np.median(np.concatenate([excerpt.heard for excerpt in excerpts])) > ULTRASOUND:
        window = BUZZ if survey(BUZZ) else window
    elif _typical(_durations(excerpts)) < PULSES / 2 and survey(PULSES):
        window = PULSES
    for _ in range(SCALE_ROUNDS):
        better = _window_for(_durations(survey(window)))
        if math.isclose(better, window, rel_tol=SETTLED) or not survey(better):
            break
        window = better
    return window, survey(window)


def _survey(
    files: list[AudioFile], window: float, low: float, high: float, sounds: int = SCALE_SOUNDS
) -> list[Excerpt]:
    """Excerpts from all over the recordings, until they hold so many ``sounds``."""
    excerpts = []
    blocks = [(f, block) for f in files for block in Spectrogram(f, window, low, high).blocks()]
    for at in np.random.default_rng(0).permutation(len(blocks)):
        file, block = blocks[at]
        spectrogram = Spectrogram(file, window, low, high)
        try:
            power = spectrogram.power(*block)
        except BadAudio:  # it is named when its turn comes to be cut
            continue
        level = spectrogram.level(power, noise := noise_of(power))
        if not len(runs := tidy(detect(level, THRESHOLDS[0]), SURVEY_GAP, OVERLAP / 2)):
            continue
        sounding = np.concatenate([power[start:stop] for start, stop in runs])
        loud = np.quantile(sounding, BAND_QUANTILE, axis=0)
        loud[loud < BAND_OVER_NOISE * noise] = 0
        if not len(bands := np.flatnonzero(loud > BAND_UNDER_PEAK * loud.max())):
            continue
        heard = spectrogram.edges[np.r_[bands, bands + 1]]
        excerpts.append(
            Excerpt(level, np.diff(runs).ravel() * spectrogram.hop, heard, file.rate / 2)
        )
        if (sounds := sounds - len(runs)) <= 0:
            break
    return excerpts


def _typical(durations: Floats) -> float:
    """A quantile by time and not by count, which any number of clicks hardly moves."""
    ordered = np.sort(durations)
    return float(ordered[ordered.cumsum().searchsorted(TYPICAL * ordered.sum())])


def _durations(excerpts: list[Excerpt]) -> Floats:
    return np.concatenate([excerpt.durations for excerpt in excerpts])


def _agree(heard: Floats, known: Floats) -> bool:
    """Whether the ``known`` durations may be of such sounds as were heard."""
    shorter = float(np.quantile(heard, TYPICAL))  # by count, since many may have run together
    return shorter / OTHER_TEMPO < _typical(known) < _typical(heard) * OTHER_TEMPO


def _window_for(durations: Floats) -> float:
    return float(np.clip(_typical(durations) / WINDOWS_A_SOUND, *WINDOWS))


def _frequency_range(excerpts: list[Excerpt], window: float, nyquist: float) -> tuple[float, float]:
    heard = np.concatenate([excerpt.heard for excerpt in excerpts])
    middle = np.median(heard)  # a file that holds less than half of the sounds sets no limit
    limits = [excerpt.nyquist for excerpt in excerpts if excerpt.nyquist > middle] or [nyquist]
    nyquist = min(nyquist, float(np.quantile(limits, RATE_QUANTILE, method="lower")))
    margin = max(0, LEAST_BINS / window - np.ptp(heard)) / 2
    return max(0, float(heard.min() - margin)), min(nyquist, float(heard.max() + margin))


def _best_cut(levels: list[Floats], typical: float, known: Floats) -> tuple[float, ...]:
    """The threshold; then, in frames, the least gap, the least and most duration, and the span."""
    if len(known):
        least = OF_SHORTEST * float(np.quantile(known, TAIL))
        mosts = [most * float(np.quantile(known, 1 - TAIL)) for most in OF_LONGEST]
    else:
        least, mosts = OF_TYPICAL * typical, [OF_TYPICAL_MOST * typical]
    # End to end, with a pause between excerpts that no gap closes.
    levels = [np.pad(level, (0, math.ceil(typical))) for level in levels]
    whole, starts = np.concatenate(levels), bounds_of(map(len, levels))
    runs = {
        threshold: np.concatenate([detect(e, threshold) + starts[i] for i, e in enumerate(levels)])
        for threshold in THRESHOLDS
    }
    usual = tidy(runs[THRESHOLDS[0]], MIN_GAPS[0] * typical, least)
    gaps = list(MIN_GAPS)
    if not len(known) and len(usual) > 1:  # a trill joined up would pass for a long sound
        pause = np.quantile(usual[1:, 0] - usual[:-1, 1], PAUSE_QUANTILE)
        gaps = [gap for gap in gaps if gap * typical <= OF_PAUSE * pause]
    scored = []
    for threshold, gap, most in product(THRESHOLDS, gaps, mosts):
        sounds = split(tidy(runs[threshold], gap * typical, least), whole, most, least)
        if len(durations := np.diff(sounds).ravel()):
            departure = abs(threshold - THRESHOLDS[0]) + abs(gap - MIN_GAPS[0])
            cost = _mismatch(durations, known) + DEPARTURE_COST * departure
            cost += (LOSS_COST if len(known) else BLIND_LOSS_COST) * _share_lost(usual, sounds)
            span = float(np.quantile(durations, SPAN_QUANTILE))
            scored.append((cost, threshold, gap * typical, least, most, span))
    return min(scored)[1:] if scored else (THRESHOLDS[0], 0, 0, mosts[0], typical)


def _share_lost(before: Ints, after: Ints) -> float:
    """Of the sounds ``before``, those that no sound ``after`` overlaps."""
    begun = after[:, 0].searchsorted(before[:, 1])
    ended = after[:, 1].searchsorted(before[:, 0], "right")
    return float(np.count_nonzero(begun == ended) / max(1, len(before)))


def _mismatch(durations: Floats, known: Floats) -> float:
    """The Wasserstein distance between log durations, apart from a change of tempo.

    With none ``known`` it is the distance to a single duration: pieces of sounds, and sounds
    that have run together, both spread the durations out.
    """
    ours, theirs = np.log(durations), np.log(known) if len(known) else np.zeros(1)
    return float(wasserstein_distance(ours - np.median(ours), theirs - np.median(theirs)))
