"""All that the network method needs to read a page, and how it is saved."""

import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError, positive_number
from unpaired.core.estimator import Contents
from unpaired.core.parallel import Shared
from unpaired.core.report import Report
from unpaired.io.scans import Page
from unpaired.nn.devices import choose_device, limited_threads
from unpaired.nn.weights import rebuilt, weights_of
from unpaired.priors.language import Language
from unpaired.tasks.read.cutting import Cut, cut
from unpaired.tasks.read.layout.page import upside_down
from unpaired.tasks.read.network import confidence, verdict
from unpaired.tasks.read.network.bands import Band
from unpaired.tasks.read.network.confidence import Doubts
from unpaired.tasks.read.network.decoder import Decoder, Reading, best_path
from unpaired.tasks.read.network.orthography import Orthography
from unpaired.tasks.read.network.recogniser import Recogniser
from unpaired.tasks.read.network.words import line_of, with_joins
from unpaired.tasks.read.pages import PageResult
from unpaired.tasks.read.strips import Strip
from unpaired.tasks.read.transcripts import Line, Transcript

FOLDS = 6  # of the document's lines; each is decoded with the n-grams of the others
TRIAL_LINES = 3  # the longest on a page, which tell which way up it is
UPRIGHT = 0.4  # a fit that no page has upside down, so that the other way need not be tried
TURNED = 0.1  # the gain in fit for which it is turned
LEGIBLE = 0.5  # the confidence under which a short line that nobody marked is taken for dirt
SHORT = 12  # characters


class Transcribed(NamedTuple):
    line: Line
    reading: Reading
    gains: Floats
    """Of each character: the nats that its context is worth."""
    chances: Floats


def fold_of(strip: Strip) -> int:
    """By its pixels, so that a line that is met again is known without keeping them."""
    return zlib.crc32(strip.pixels.tobytes()) % FOLDS


@dataclass(frozen=True, eq=False)
class NetworkReader(Shared):
    recogniser: Recogniser
    orthography: Orthography
    stretch: float = 1.0
    texts: Sequence[Ints] = tuple(np.zeros(0, int) for _ in range(FOLDS))
    """The classes of the lines that it learned from, run together by fold."""
    doubts: Doubts = Doubts(1.0, 1.0)  # noqa: RUF009
    curve: list[float] = field(default_factory=list)

    @property
    def language(self) -> Language:
        return self.orthography.language

    @property
    def mapping(self) -> dict[int, str]:
        seen = np.unique(np.concatenate(self.texts)).tolist()
        return {at: self.orthography.characters[at] for at in seen}

    @cached_property
    def decoders(self) -> list[Decoder]:
        others = ([*self.texts[:fold], *self.texts[fold + 1 :]] for fold in range(FOLDS))
        return [Decoder(self.orthography, texts, doubt=self.doubts.untrained) for texts in others]

    def running_on(self, device: str) -> AbstractContextManager[None]:
        """With one thread for each page, as the pages are the parallelism."""
        self.recogniser.to(choose_device(device))
        return limited_threads(1)

    def read(self, page: Page, is_line: bool) -> PageResult:
        return self.result_of(*self.transcribe_page(page, is_line))

    def transcribe_page(self, page: Page, is_line: bool) -> tuple[Cut, list[Transcribed]]:
        upright = self.upright(cut(page, is_line))
        found = self.transcribe(upright.strips)
        return upright, found if upright.is_given else list(filter(_is_writing, found))

    def result_of(self, upright: Cut, found: list[Transcribed]) -> PageResult:
        page, size, strips, fault, _ = upright
        lines = with_joins([each.line for each in found], self.orthography)
        result = PageResult(page, Transcript(page.name, size, lines, _turn(strips)), fault)
        if not any(line.words for line in lines):
            return result
        classes, gains, chances = map(
            np.concatenate,
            zip(*((e.reading.classes, e.gains, e.chances) for e in found), strict=True),
        )
        is_letter = self.orthography.is_letter[classes]
        fit, doubts = self.orthography.fit(classes, gains), float((1 - chances[is_letter]).sum())
        return result._replace(fit=fit, glyphs=int(is_letter.sum()), doubts=doubts, has_text=True)

    def transcribe(self, strips: Sequence[Strip]) -> list[Transcribed]:
        bands, found = self._bands(strips), []
        for strip, band, frames in zip(strips, bands, self._log_probs(bands), strict=True):
            reading = self.decoders[fold_of(strip)](frames)
            gains = self.orthography.gains(reading.spellings)
            chances = confidence.chances(reading, gains, self.doubts)
            texts = np.array(self.orthography.characters)[reading.classes]
            line = line_of(strip, band, reading, texts, chances)
            found.append(Transcribed(line, reading, gains, chances))
        return found

    def _log_probs(self, bands: Sequence[Band]) -> list[Array]:
        return self.recogniser.log_probs([band.pixels for band in bands])

    def _bands(self, strips: Sequence[Strip]) -> list[Band]:
        return [Band.of(strip.pixels, self.stretch) for strip in strips]

    def unaided_fit(self, strips: Sequence[Strip]) -> float:
        """How like the language these lines are, when it has had no say in their reading."""
        frames = self._log_probs(self._bands(strips))
        classes = np.concatenate([np.zeros(0, int), *map(best_path, frames)])
        gains = self.orthography.gains(self.orthography.channel.first[classes])
        return self.orthography.fit(classes, gains)

    def upright(self, page: Cut) -> Cut:
        if page.is_given or not page.strips:
            return page
        longest = sorted(page.strips, key=lambda strip: strip.pixels.shape[1])[-TRIAL_LINES:]
        if (fit := self.unaided_fit(longest)) >= UPRIGHT:
            return page
        is_turned = self.unaided_fit(upside_down(longest)) > max(fit, 0) + TURNED
        return page._replace(strips=upside_down(page.strips)) if is_turned else page

    def judge(self, pages: list[PageResult]) -> Report:
        return verdict.judge(pages, self.language, self.curve)

    def contents(self) -> Contents:
        meta, arrays = self.language.contents()
        meta["network"] = {
            "characters": list(self.orthography.characters),
            "spellings": [
                [*pair, count] for pair, count in sorted(self.orthography.counts.items())
            ],
            "stretch": self.stretch,
            "doubts": {"untrained": self.doubts.untrained, "trained": self.doubts.trained},
        }
        texts = {f"text/{fold}": text.astype(np.uint16) for fold, text in enumerate(self.texts)}
        return meta, {**arrays, **texts, **modelfile.nest("network", weights_of(self.recogniser))}

    @classmethod
    def from_saved(cls, saved: modelfile.Saved, report: Report) -> Self:
        meta, characters = saved.meta["network"], saved.meta["network"]["characters"]
        texts = [saved.arrays[f"text/{fold}"].astype(int) for fold in range(FOLDS)]
        weights = modelfile.part("network", saved.arrays)
        # The kernels do not check bounds, so nothing inconsistent may reach them.
        if not np.concatenate(texts).max(initial=0) < len(characters) == len(weights["head.bias"]):
            raise InputError("the file is damaged (its characters are wrong); save it again")
        counts = Counter({(modern, written): n for modern, written, n in meta["spellings"]})
        orthography = Orthography(characters, Language.from_saved(saved), counts)
        recogniser = rebuilt(lambda: Recogniser(len(characters)), weights).ready()
        stretch, doubts = positive_number("stretch", meta["stretch"]), Doubts(**meta["doubts"])
        return cls(recogniser, orthography, stretch, texts, doubts, report.curve)


def _is_writing(found: Transcribed) -> bool:
    glyphs = found.line.glyphs
    if not any(glyph.text.isalnum() for glyph in glyphs):
        return False
    return len(glyphs) >= SHORT or found.reading.optical.mean() >= LEGIBLE


def _turn(strips: Sequence[Strip]) -> int:
    along, down = sum((strip.top[-1] - strip.top[0] for strip in strips), np.zeros(2))
    return int(-round(np.degrees(np.arctan2(down, along)) / 90) % 4 * 90)
