"""Recordings with planted sounds, at any scale of time and pitch."""

import numpy as np
import soundfile
from scipy.signal import chirp

# For each class: its duration, its first and last pitch, and its amplitude, all relative.
SHAPES = [(1, 0.3, 0.3, 1), (0.6, 0.4, 0.9, 0.4), (1.3, 1, 0.5, 0.7), (0.8, 0.7, 0.7, 0.25)]


def song(labels, rate, duration, pitch, seed=0, noise=0.002, pause=0.6, shapes=SHAPES):
    """Samples, and the onset and offset of each sound, in seconds."""
    rng = np.random.default_rng(seed)
    parts, times, reached = [], [], 0
    for label in labels:
        length, first, last, amplitude = shapes[label]
        gap = round(rate * duration * pause * rng.uniform(0.6, 1.4))
        t = np.arange(round(rate * duration * length * rng.uniform(0.9, 1.1))) / rate
        ramp = (np.minimum(t, t[::-1]) / (0.03 * duration)).clip(max=1)
        wave = chirp(t, first * pitch, t[-1], last * pitch * rng.uniform(0.97, 1.03))
        parts += [np.zeros(gap), 0.3 * amplitude * ramp * wave]
        times.append([reached + gap, reached := reached + gap + len(t)])
    samples = np.concatenate([*parts, np.zeros(round(rate * duration))])
    return samples + noise * rng.standard_normal(len(samples)), np.array(times) / rate


def save(path, samples, rate, subtype=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype)
    return path


def annotate(path, times, labels):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (f"{on:.6f},{off:.6f},{label}\n" for (on, off), label in zip(times, labels, strict=True))
    path.write_text("onset_s,offset_s,label\n" + "".join(rows))
