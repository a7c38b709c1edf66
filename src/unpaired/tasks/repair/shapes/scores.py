"""What the pictures of a document's glyphs say of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr, softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.shapes.features import Features
from unpaired.tasks.repair.shapes.network import HAN, network
from unpaired.tasks.repair.shapes.repertoire import (
    ALPHABETS,
    NO_SCRIPT,
    SCRIPTS,
    columns_like,
    repertoire,
    script_number,
)
from unpaired.tasks.repair.shapes.scripts import STRAY, script_shares

SUITS = -6.0  # nats below the likeliest class; under 1% of a sound font's glyphs are further off
PLAIN_ENTROPY = 1.0  # nats: a plain glyph is one of two or three characters at most
PLAIN_OTHER = 0.3  # the most of its probability that may be on what has no specimen
PLAIN_SCRIPT = 0.2  # the least by which it must suit the script of its words
LIKELY = 0.05  # past this a glyph does not favour one script over another: 3 is no sign of Russian
LEGIBLE = 0.7  # of a font's glyphs are plain, if it is ordinary type
JOINED_LEGIBLE = 0.5  # or of an Arabic or Devanagari one
LEAST_JOINED = 6  # glyphs, as a few blots look like letters of those
X_HEIGHTS_IN_TALL = 1.45  # in a text face


@dataclass(frozen=True, eq=False)
class ShapeScores:
    text: CodedText

    @cached_property
    def nats(self) -> Floats:
        """(codes, classes): log-likelihoods, below the likeliest. All 0 for a glyph not drawn."""
        text = self.text
        nats = np.zeros((len(text.codes), len(network().classes)), np.float32)
        for font, own in text.fonts.items():
            if text.pictures is not None and len(drawn := own[text.is_drawn[own]]):
                nats[drawn] = _classified(text.pictures[drawn], text.traits[font].has_own_scale)
        return nats

    def likelihood(self, code: int, text: str) -> float:
        """Of ``text`` or of what passes for it, such as its capital."""
        return float(self.nats[code, columns_like(text)].max())

    def nearest(self, code: int) -> str:
        """The likeliest class, by shape alone."""
        return network().classes[int(self.nats[code].argmax())]

    def suits(self, code: int, text: str | None) -> bool:
        if not text or text == " ":
            return bool(text) and not self.text.is_drawn[code]
        return bool(self.text.is_drawn[code]) and self.likelihood(code, text) > SUITS

    @cached_property
    def scripts(self) -> Floats:
        """(codes, SCRIPTS): the share of each code's words that are in each."""
        return script_shares(self.text, self._by_script)

    @cached_property
    def best(self) -> list[str]:
        """The likeliest class of each glyph, given the script of its words."""
        return [network().classes[column] for column in self._posteriors.argmax(axis=1)]

    @cached_property
    def is_plain(self) -> Array:
        """Whether each glyph is clearly a known character, and of its words' script."""
        is_clear = entr(self._posteriors).sum(axis=1) < PLAIN_ENTROPY
        is_known = np.maximum(self._alone, self._posteriors)[:, -3:].sum(axis=1) < PLAIN_OTHER
        belongs = (self.scripts * self._by_script).sum(axis=1) > PLAIN_SCRIPT
        return np.asarray(self.text.is_drawn & is_clear & is_known & belongs)

    def are_legible(self, codes: Ints) -> bool:
        drawn = codes[self.text.is_drawn[codes]]
        least = JOINED_LEGIBLE if self.are_joined(codes) else LEGIBLE
        return len(drawn) > 0 and bool(self.is_plain[drawn].mean() >= least)

    def are_joined(self, codes: Ints) -> bool:
        """Whether most are Arabic or Devanagari, whose fonts have forms that are not known."""
        drawn = codes[self.text.is_drawn[codes]]
        is_joined = repertoire().scripts[self.nats[drawn].argmax(axis=1)] >= len(ALPHABETS)
        return len(drawn) >= LEAST_JOINED and bool(2 * is_joined.sum() > len(drawn))

    def are_east_asian(self, codes: Ints) -> bool:
        drawn = codes[self.text.is_drawn[codes]]
        is_han = self.nats[drawn].argmax(axis=1) == repertoire().columns[HAN]
        return bool(2 * is_han.sum() > len(drawn))

    @cached_property
    def _alone(self) -> Floats:
        """Each class's probability, out of context."""
        return np.asarray(softmax(self.nats + repertoire().log_priors, axis=1))

    @cached_property
    def _by_script(self) -> Floats:
        """(codes, SCRIPTS): how well each glyph would suit a word of each, from 0 to 1."""
        scripts = repertoire().scripts[:, None]
        found = self._alone @ ((scripts == np.arange(len(SCRIPTS))) | (scripts == NO_SCRIPT))
        found = (found / LIKELY).clip(max=1)
        for at, code in enumerate(self.text.codes):
            if not self.text.is_drawn[at] or self.suits(at, code.mapped):
                script = script_number(code.mapped)
                found[at] = (np.arange(len(SCRIPTS)) == script) | (script == NO_SCRIPT)
        return np.asarray(found)

    @cached_property
    def _posteriors(self) -> Floats:
        shares = np.column_stack([self.scripts + STRAY, np.ones(len(self.nats))])
        weighted = self._alone * shares[:, repertoire().scripts]
        return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def _classified(pictures: Array, has_own_scale: bool) -> Floats:
    """One font's glyphs. If their size is not known, at that which makes them clearest."""
    features = Features.of(pictures)
    if not has_own_scale:
        return network().log_likelihoods(features.inputs(features.tall))
    low, high, highest = np.quantile(features.sizes[:, 0], [0.35, 0.7, 0.9]).clip(min=1)
    talls = features.tall, high, highest, X_HEIGHTS_IN_TALL * low
    return min(
        (network().log_likelihoods(features.inputs(tall)) for tall in talls), key=_unlikeliness
    )


def _unlikeliness(nats: Floats) -> float:
    """Of these glyphs as text: few are unclear, and few are rare characters."""
    known = softmax(nats, axis=1)[:, :-3] @ np.exp(repertoire().log_priors[:-3])
    return float(-np.log(known + 1e-3).mean() + entr(softmax(nats, axis=1)).sum(axis=1).mean())
