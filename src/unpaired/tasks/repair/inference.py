"""Inferring the ToUnicode maps of broken fonts, from all the evidence at once.

The language, the glyphs' shapes, the fonts' own tables, the order of the glyphs, sibling fonts
and the document's words each give nats for each text. A source counts only in a font where it
agrees with the rest, since a file may be wrong in any of them.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution import infill
from unpaired.engines.substitution.infill import LINE_END, NOTHING, InfillScorer, Labels, Tokens
from unpaired.priors.folds import DIGIT, QUOTES, folded
from unpaired.priors.forms import in_form
from unpaired.priors.language import Language
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.potentials import UnaryPotential, by_order, by_script, by_words
from unpaired.tasks.repair.shape_scores import ORDINARY, PLAINLY, ShapeScores
from unpaired.tasks.repair.specimens import CHARACTERS

MOST_ROUNDS = 6  # bounds the time, as two readings may alternate
SURE = 0.9  # the confidence below which a code is marked and not named
VERY_SURE = 0.99  # the same where no reader would notice an error
AGREES = 0.6  # the share of a font on which a source must agree with the rest
# Nats from each source, in the order of how seldom it is wrong once it agrees.
OWN = 20.0  # the font program's own tables
MAPPED = 6.0  # the map that is in doubt
SAME_CODE = 5.0  # the same code in another font
TAKEN = 14.0  # nats against a text that another glyph has; finite, as a font may have variants
RAREST = -7.0  # the log-prior of a character that the language lacks
NO_TEXT = -5.0  # of none: higher, so that a glyph without evidence is marked
OTHER_SCRIPT = -12.0  # added for a look-alike from another script, which no shape tells apart
# The most that the language may weigh against a shape: where it asks for a letter, and elsewhere.
# It knows little of brackets, numbers and signs.
LETTER_SAY = 30.0
OTHER_SAY = 8.0
MARK_WEIGHT = 0.25  # of the language where it alone tells marks apart, as authors differ in those
_LIKE_LATIN = set("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοικνυ")


class Assignment(NamedTuple):
    texts: list[str | None]
    """For every code; ``None`` where it is uncertain."""
    guesses: list[str | None]
    """Good enough as context, as any digit is for another."""
    confidence: Floats


@dataclass(frozen=True, eq=False)
class ToUnicodeInference:
    text: CodedText
    tokens: Tokens
    shapes: ShapeScores
    language: Language
    open: Ints
    """The codes to be named."""

    def solve(self, start: Labels) -> Assignment:
        """``start`` has the texts of the other codes, and a first guess at these."""
        sure = [None if at in self._rows else text for at, text in enumerate(start)]
        state = Assignment(sure, list(start), np.ones(len(start)))
        for _ in range(MOST_ROUNDS if len(self.open) else 0):
            state, before = self._decided(self._scores(state), state), state
            if state[:2] == before[:2] or (state.guesses == before.guesses and all(state.texts)):
                break
        return self._without_strangers(state)

    def _without_strangers(self, state: Assignment) -> Assignment:
        """A glyph that is only seen among unknown ones is of another script, unless it is plain."""
        tokens = self.tokens.only(is_ink := np.array([guess != " " for guess in state.guesses]))
        word = tokens.words
        pairs = zip(state.texts, state.guesses, strict=True)
        is_unknown = np.array([not t and (not g or g.isalpha()) for t, g in pairs])[tokens.symbols]
        is_legible = 3 * np.bincount(word, is_unknown)[word] < np.bincount(word)[word]
        never = np.bincount(tokens.symbols, is_legible, len(state.texts)) == 0
        is_vague = is_ink & (self.shapes.squares.min(axis=1) > PLAINLY)
        strangers = set(self.open[(never & is_vague)[self.open]].tolist())
        texts = [None if at in strangers else text for at, text in enumerate(state.texts)]
        return state._replace(texts=texts)

    @cached_property
    def options(self) -> list[str]:
        codes = [self.text.codes[at] for at in self.open]
        given = [_plain(text) for code in codes for text in (code.own, code.mapped) if text]
        spoken = infill.characters_of(self.language.in_fold("cased"))
        return list(dict.fromkeys([*CHARACTERS, " ", *spoken, *given]))

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {code: row for row, code in enumerate(self.open.tolist())}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {option: column for column, option in enumerate(self.options)}

    @cached_property
    def _priors(self) -> Floats:
        """Of each option, and last of none."""
        cased = self.language.in_fold("cased")
        known, chances = set(cased.alphabet.symbols), infill.log_probs(self.options, cased) / 2
        chances[np.char.isdecimal(self.options)] = RAREST / 2  # so that no digit is favoured
        for at, option in enumerate(self.options):
            if not set(option) <= known:
                is_alike = option in _LIKE_LATIN or "CYRILLIC" in unicodedata.name(option[0], "")
                chances[at] = RAREST + OTHER_SCRIPT * is_alike
            else:
                chances[at] = max(chances[at] - 2 * (len(option) > 1), RAREST + 1)
        return np.append(chances, NO_TEXT)

    def _scores(self, state: Assignment) -> Floats:
        """(open, options and none)."""
        is_ink = np.array([guess != " " for guess in state.guesses])
        tokens = self.tokens.only(is_ink | self._is_rare)
        scores, places = self._by_language(tokens, state.guesses)
        is_seen = np.zeros(len(state.texts), bool)
        for own in self.text.fonts.values():
            guesses = ((at, state.guesses[at]) for at in own)
            suited = [self.shapes.suits(at, g) for at, g in guesses if g and g != " "]
            is_seen[own] = self.shapes.are_ordinary(own) or sum(suited) > AGREES * len(suited)
        scores[self._is_bullet[self.open]] = 0
        # Many writers set a hyphen for a dash, so the language has no say against that shape.
        hyphen, dash = self._columns["-"], self._columns["–"]
        rows = self.shapes.squares[self.open].argmin(axis=1) == CHARACTERS.index("-")
        scores[rows, hyphen] = np.maximum(scores[rows, hyphen], scores[rows, dash])
        seen, best = is_seen[self.open], scores.max(axis=1, keepdims=True)
        is_letter = np.char.isalpha([*self.options, ""])[scores.argmax(axis=1), None]
        say = np.where(is_letter & (best > 1.3 * places[:, None]), LETTER_SAY, OTHER_SAY)
        scores[seen] = (say * np.expm1((scores - best) / say))[seen]
        scores[~seen & ~is_letter[:, 0]] *= MARK_WEIGHT
        scores[seen, :-1] += self.shapes.nats(self.open[seen], self.options)
        doubtful = np.array([text is None for text in state.texts])
        for code, text, nats in chain(
            self._by_fonts(state),
            by_words(tokens, state.texts, doubtful, self.options),
            by_script(tokens, state.guesses, self.options),
            self._by_ligatures(),
        ):
            if code in self._rows and text in self._columns:
                scores[self._rows[code], self._columns[text]] += nats
        scores[self.shapes.is_drawn[self.open], self._columns[" "]] = -np.inf
        return np.asarray(scores + self._priors)

    @cached_property
    def _is_rare(self) -> Array:
        """A symbol that is rare may not be the space that it was first taken for."""
        is_open = np.isin(np.arange(len(self.text.codes)), self.open)
        return np.asarray(is_open & (self.text.counts < 0.02 * len(self.text.symbols)))

    @cached_property
    def _is_bullet(self) -> Array:
        """Whether a symbol only ever stands alone at the start of a line, where "a" fits too."""
        after = self.tokens.after
        in_text = (after == NOTHING) | (np.roll(after, 1) != LINE_END)
        return np.asarray(np.bincount(self.tokens.symbols, in_text, len(self.text.codes)) == 0)

    def _by_language(self, tokens: Tokens, guesses: Labels) -> tuple[Floats, Ints]:
        """The evidence, with and without case, and the number of places behind it."""
        total = np.zeros((len(self.open), len(self.options) + 1))
        for fold in "cased", "folded":
            prior = self.language.in_fold(fold)
            alphabet = set(prior.alphabet.symbols)

            def spelled(texts: Labels, fold: str = fold) -> list[str | None]:
                plain = [DIGIT if text and text.isdecimal() else text for text in texts]
                return folded(plain) if fold == "folded" else plain

            scorer = InfillScorer(tokens, spelled(guesses), prior)
            sites = scorer.sites[np.isin(tokens.symbols[scorer.sites], self.open)]
            forms = [form or "" for form in spelled(self.options)]
            # A letter that the language lacks fits somewhat where its bare form does.
            near = [form if set(form) <= alphabet else in_form(form, "letters") for form in forms]
            tried = sorted({form for form in near if form and set(form) <= alphabet})
            evidence = np.pad(scorer.evidence(sites, tried)[self.open], [(0, 0), (0, 1)])
            columns = {form: at for at, form in enumerate(tried)}
            chosen = evidence[:, [columns.get(form, -1) for form in near]]
            is_exact = np.equal(near, forms)
            total[:, :-1] += np.where(is_exact, chosen, np.minimum(chosen / 2, chosen)) / 2
        places = scorer.contexts[self.open]
        unseen = self.open[places == 0]
        total[places == 0, self._columns[" "]] = [100.0 * (guesses[at] == " ") for at in unseen]
        return total, places

    def _by_fonts(self, state: Assignment) -> Iterator[UnaryPotential]:
        codes = self.text.codes
        are_digits = np.array([(guess or "").isdecimal() for guess in state.guesses])
        for font, own in self.text.fonts.items():
            if not len(mine := np.intersect1d(own, self.open)):
                continue
            for source, nats in ("own", OWN), ("mapped", MAPPED):
                said = {at: _plain(t) for at in own.tolist() if (t := getattr(codes[at], source))}
                pairs = [(text, guess) for at, text in said.items() if (guess := state.guesses[at])]
                agree = [loosely(text) == loosely(guess) for text, guess in pairs]
                if agree and np.mean(agree) >= AGREES:
                    for at, text in said.items():
                        # A table that repeats a map which is in doubt is no second witness.
                        is_echo = source == "own" and codes[at].own == codes[at].mapped
                        yield at, text, 0.0 if is_echo else nats
            places = {at: place for at in own.tolist() if (place := codes[at].place) is not None}
            yield from by_order(places, state.texts, are_digits)
            others = [at for at, code in enumerate(codes) if code.font != font and state.texts[at]]
            twins = self.shapes.twins(mine, np.array(others, int))
            for at, row in zip(mine.tolist(), twins, strict=True):
                best = {state.texts[others[o]] or "": row[o] for o in row.argsort() if row[o] > 0}
                yield from ((at, text, float(nats)) for text, nats in best.items())
                if self.text.pictures is None:
                    same = (o for o in others if codes[o].code == codes[at].code)
                    yield from ((at, state.texts[o] or "", SAME_CODE) for o in same)

    def _by_ligatures(self) -> Iterator[UnaryPotential]:
        """Against reading a ligature as one of its letters, which may suit a name better."""
        for code in self.open[self.shapes.squares[self.open].min(axis=1) < ORDINARY].tolist():
            nearest = CHARACTERS[self.shapes.squares[code].argmin()]
            yield from ((code, c, -LETTER_SAY) for c in nearest if not self.shapes.suits(code, c))

    def _decided(self, scores: Floats, state: Assignment) -> Assignment:
        texts, guesses, confidence = list(state.texts), list(state.guesses), state.confidence.copy()
        kinds = np.array([loosely(option) for option in self.options] + [""])
        for own in self.text.fonts.values():
            rows = np.flatnonzero(np.isin(self.open, own))
            held = [_plain(texts[at] or "") for at in own.tolist() if at not in self._rows]
            is_held = np.isin([*self.options, "\0"], held)
            chances = matching_marginals(scores[rows], is_held, self._columns[" "])
            for code, row in zip(self.open[rows].tolist(), chances, strict=True):
                option = self.options[best := int(row[:-1].argmax())]
                alike = row[kinds == kinds[best]].sum()
                # One quote for another is no wrong reading.
                confidence[code] = alike if kinds[best] in QUOTES else row[best]
                texts[code] = option if confidence[code] >= self._needed(code, option) else None
                guesses[code] = option if alike > 0.5 else None
        return Assignment(texts, guesses, confidence)

    def _needed(self, code: int, text: str) -> float:
        """No reader would notice a wrong digit, nor a wrong sign that is seen once or twice."""
        is_rare_sign = self.text.counts[code] <= 2 and not (text.isascii() or text.isalpha())
        is_vague = is_rare_sign and self.shapes.distance(code, text) > ORDINARY
        return VERY_SURE if text.isdecimal() or is_vague else SURE


def matching_marginals(scores: Floats, held: Array, space: int) -> Floats:
    """Each row's chances, if a font seldom has two glyphs for one text (belief propagation)."""
    weights = softmax(scores, axis=1) + 1e-300
    messages = np.ones_like(weights)
    for _ in range(12):
        mine = weights * messages
        odds = (weights / (mine.sum(axis=1, keepdims=True) - mine + 1e-12)).clip(max=1e9)
        others_odds = (odds.sum(axis=0) - odds).clip(min=0) + 1e9 * held
        others_odds[:, [space, -1]] = 0
        messages = np.sqrt(messages * np.maximum(1 / (1 + others_odds), np.exp(-TAKEN)))
    return np.asarray(weights * messages / (weights * messages).sum(axis=1, keepdims=True))


def _plain(text: str) -> str:
    """With a ligature as its letters."""
    return unicodedata.normalize("NFKC", text) if "\ufb00" <= text[:1] <= "\ufb06" else text


def loosely(text: str) -> str:
    return folded([unicodedata.normalize("NFKC", text)])[0] or ""
