"""Words to render: real ones in many languages, with the figures and marks that those lack."""

import gzip
import random
import unicodedata
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from unpaired.priors.folds import script_of

MARKS = ".,;:!?'’\"“”„«»()[]-—/&*§¶%£$€°+=⁊ꝑꝓꝯ"
FREQUENT = 30  # times that a letter must occur to be learned
SUSPENDED = dict(zip("aeiounmpq", ["ã", "ẽ", "ĩ", "õ", "ũ", "ñ", "m̃", "p̃", "q̃"], strict=True))
ROMAN = ["I", "II", "III", "IV", "VI", "IX", "XII", "XIV", "XX", "XL", "LV", "CX", "MDC"]


class Wording:
    def __init__(self, sentences: Path) -> None:
        """``sentences`` is a folder with a gzipped text for each language."""
        self.languages: dict[str, list[list[str]]] = {"LATIN": [], "CYRILLIC": [], "GREEK": []}
        counts = Counter[str]()
        for path in sorted(sentences.glob("??.txt.gz")):
            text = unicodedata.normalize("NFC", gzip.decompress(path.read_bytes()).decode())
            text = text[:300_000]
            script = Counter(map(script_of, filter(str.isalpha, text[:999]))).most_common()[0][0]
            if script in self.languages:
                self.languages[script].append(text.split())
                counts.update(text.lower())
        letters = {c for c, n in counts.items() if n >= FREQUENT and c.isalpha()} | set("æœѣіѳ")
        letters |= {c.upper() for c in letters if len(c.upper()) == 1}
        self.letters = {
            script: sorted(c for c in letters if script_of(c) == script)
            for script in self.languages
        }
        self.letters["LATIN"] = sorted({*self.letters["LATIN"], *SUSPENDED.values()})

    def characters(self, script: str) -> list[str]:
        return [" ", *"0123456789", *MARKS, *self.letters[script]]

    def words(self, script: str, is_old: bool, rng: random.Random) -> list[list[str]]:
        """More than a line's worth, each as its characters."""
        language, known = rng.choice(self.languages[script]), set(self.characters(script))
        at, words = rng.randrange(len(language) - 12), []
        is_capital, is_table = rng.random() < 0.05, rng.random() < 0.06
        for word in language[at : at + 12]:
            dice = rng.random()
            if dice < 0.05 or is_table:
                word = _number(rng)
            elif dice < 0.1:  # so that rare letters are seen, and no spelling is relied on
                word = "".join(rng.choices(self.letters[script], k=rng.randint(1, 3))).lower()
            elif dice < 0.11 and script == "LATIN":
                word = rng.choice(ROMAN)
            elif dice < 0.15:
                word = rng.choice("&&⁊⁊¶ꝑꝓꝯ" if is_old else MARKS)
            elif dice < 0.27:
                word = word.title()
            if rng.random() < 0.15:
                word = rng.choice(_SETTINGS).format(word, rng.choice(language))
            letters = [c for c in (word.upper() if is_capital else word) if c in known]
            if is_old and script == "LATIN":
                letters = [SUSPENDED.get(c, c) if rng.random() < 0.04 else c for c in letters]
            words += [letters] if letters else []
        return words


_DATES = ["%d/%m/%Y", "%m/%d/%y", "%-d/%-m", "%Y/%y", "%d.%m.%Y", "%Y-%m-%d", "%d:%y", "(%-d)"]
_SETTINGS = [
    *("{}" + mark for mark in ",,,,....;;::!?--"),
    *("“{}", "{}”", "{},”", "{}.”", '"{}', '{}"', "({}", "{})", "[{}]", "«{}»", "„{}"),
    *("{}-{}", "{}—{}", "{}’{}", "{}’{}", "{}'{}", "{}/{}"),
]


def _number(rng: random.Random) -> str:
    if rng.random() < 0.3:
        day = date(1500, 1, 1) + timedelta(rng.randrange(200_000))
        return day.strftime(rng.choice(_DATES))
    digits = str(rng.randrange(10 ** rng.randint(1, 4)))
    form = rng.choice(["{}"] * 8 + ["1{:.3}", "{},{}", "{}.{}", "{}%", "£{}", "${}", "{}-{}"])
    return form.format(digits, rng.choice(["000", str(rng.randrange(1000))]))
