"""A cipher whose symbols have places in an alphabet, and the choice among keys for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.scoring import NO_SPACE, Quadgrams, crib_misses, log_probs
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.forms import in_form
from unpaired.priors.language import Language
from unpaired.tasks.decipher.alphabets import Ring
from unpaired.tasks.decipher.consensus import TEMPERATURE, softmax
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.fluency import numbers_of
from unpaired.tasks.decipher.solution import Reading

GLANCE = 300  # letters, which are enough to tell a language
MISSED_CRIB = 100.0  # nats a letter, so that a key that has the cribs beats any other
MAX_CLIMBS = 40  # bounds the time of a climb, which ends sooner once no neighbour is better


@dataclass(frozen=True, eq=False)
class Lettered:
    """Letters are numbered by the ring. A word break comes next, and then any other symbols."""

    source: Cryptogram
    ring: Ring
    languages: list[Language]

    @cached_property
    def others(self) -> list[str]:
        """The symbols outside the ring, which no key changes."""
        return sorted(set(self.source.cipher.symbols) - set(self.ring.symbols))

    @cached_property
    def places(self) -> Ints:
        """The number of each of the cipher's symbols, and last that of a word break."""
        every = [*self.ring.symbols, None, *self.others]
        return np.array([every.index(s) for s in [*self.source.cipher.symbols, None]], np.uint8)

    @cached_property
    def text(self) -> Ints:
        return np.asarray(self.places[self.source.codes])

    @cached_property
    def log_shares(self) -> Floats:
        """(languages, numbers): each letter's log-frequency. A word break has 0."""
        priors = (self.source.prior(language.sketch) for language in self.languages)
        return np.array([_log_shares(self._spellings, prior) for prior in priors])

    @cached_property
    def costs(self) -> Floats:
        """For each language, the nats that it takes to name it and the ring."""
        return np.array([self.ring.cost + self.source.language_cost(n) for n in self.languages])

    def numbers(self, prior: CompiledPrior) -> Ints:
        return _numbers(self._spellings, prior)

    def quadgrams(self, prior: CompiledPrior, sample: int) -> Quadgrams:
        """With the cribs, unless they may lie beyond the ``sample`` that is to be read."""
        is_whole = self.source.is_whole and len(self.text) <= sample
        form = "spaced" if self.source.has_breaks else "letters"
        cribs = [in_form(crib, form).strip() for crib in self.source.clues.cribs if is_whole]
        return Quadgrams.of(prior.rows, len(prior.alphabet), [numbers_of(c, prior) for c in cribs])

    def scores(self, plains: Ints, language: Language) -> Floats:
        """The log-probability of each row of ``plains``, and far less if it lacks a crib."""
        prior = self.source.prior(language)
        texts = self.numbers(prior)[plains]
        space = NO_SPACE if prior.space is None else prior.space
        scores: Floats = log_probs(prior.automaton, texts, space).sum(axis=1)
        if self.source.clues.cribs:
            table = self.quadgrams(prior, plains.shape[1])
            scores -= MISSED_CRIB * np.array([crib_misses(table, text) for text in texts])
        return scores

    def likeliest_language(self, plain: Ints) -> Language:
        glance = plain[None, :GLANCE]
        scores = [self.scores(glance, language.sketch)[0] for language in self.languages]
        return self.languages[np.argmax(scores - self.costs)]

    def reading(self, plains: Ints, scores: Floats, language: Language) -> Reading:
        """The best of ``plains``, with the doubt that the others cast on it."""
        prior, best = self.source.prior(language), plains[scores.argmax()]
        weights = softmax(scores / TEMPERATURE)
        doubt = weights @ (plains != best).mean(axis=1)
        return Reading(language, prior, self.numbers(prior)[best], float(doubt))

    def climb(
        self,
        key: Ints,
        neighbours: Callable[[Ints], Ints],
        decipher: Callable[[Ints], Ints],
        language: Language,
    ) -> tuple[Ints, Reading]:
        """Hill-climb under the whole prior, in whichever language the text turns out to be.

        ``neighbours`` gives the keys near one, and ``decipher`` the text under each of some keys.
        """
        plain = decipher(key[None])
        rivals = [language, self.likeliest_language(plain[0])]
        language = max(rivals, key=lambda r: self.scores(plain, r) - self.source.language_cost(r))
        for _ in range(MAX_CLIMBS):
            near = neighbours(key)
            keys = np.vstack([key, near[(near != key).any(axis=1)]])
            scores = self.scores(plains := decipher(keys), language)
            key = keys[scores.argmax()]
            if not scores.argmax():
                break
        return key, self.reading(plains, scores, language)

    @cached_property
    def _spellings(self) -> tuple[str, ...]:
        return (*self.ring.letters, " ", *(self.ring.signs.get(s, s) for s in self.others))


def letterings(source: Cryptogram) -> list[Lettered]:
    """The cipher in each alphabet that it could be written in."""
    return [Lettered(source, *each) for each in source.rings]


@lru_cache(256)
def _numbers(spellings: tuple[str, ...], prior: CompiledPrior) -> Ints:
    return numbers_of(spellings, prior)


@lru_cache(256)
def _log_shares(spellings: tuple[str, ...], prior: CompiledPrior) -> Floats:
    spaces = 0 if prior.space is None else prior.frequencies[prior.space]
    shares = prior.frequencies[_numbers(spellings, prior)] / (1 - spaces)
    return np.where(np.array(spellings) == " ", 0, np.log(shares))
