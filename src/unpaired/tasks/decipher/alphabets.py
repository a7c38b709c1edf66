"""The ordered alphabets that a cipher may count along, and the codes that stand in for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from string import ascii_lowercase as LATIN

from unpaired.priors.language import Language

# Alphabets as they are recited, where that is not a to z or the order of the prior's letters.
NATIONAL = {
    "ar": ["ابتثجحخدذرزسشصضطظعغفقكلمنهوي"],
    "da": [LATIN + "æøå"],
    "de": [LATIN + "äöü", LATIN + "äöüß"],
    "el": ["αβγδεζηθικλμνξοπρστυφχψω"],
    "eo": ["abcĉdefgĝhĥijĵklmnoprsŝtuŭvz"],
    "es": ["abcdefghijklmnñopqrstuvwxyz", "abcdefghijlmnopqrstuvxyz"],
    "fa": ["ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"],
    "fi": [LATIN + "åäö"],
    "it": ["abcdefghilmnopqrstuvz"],
    "la": ["abcdefghiklmnopqrstuxyz"],
    "pl": ["aąbcćdeęfghijklłmnńoóprsśtuwyzźż"],
    "ro": ["aăâbcdefghiîjklmnopqrsștțuvwxyz"],
    "ru": ["абвгдеёжзийклмнопрстуфхцчшщъыьэюя"],
    "sv": [LATIN + "åäö"],
    "tr": ["abcçdefgğhıijklmnoöprsştuüvyz"],
    "uk": ["абвгґдеєжзиіїйклмнопрстуфхцчшщьюя"],
}
MORSE = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- "
    "-. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.."
)
MORSE_SIGNS = (
    "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. "
    ".-.-.- --..-- ..--.. .----. -.-.-- ---... -....- -..-."
)
DOTS, DASHES = ".·•", "-–—−_"
SQUARE = LATIN.replace("j", "")  # the 25 letters of a Polybius square
BACON = SQUARE.replace("v", "")  # Bacon's own 24
SIZES = range(3, 101)  # of an alphabet that can be counted along; more is a syllabary
MOST = 0.8  # of a text is in its alphabet; the rest may be accented letters that were left alone
UNUSUAL_COST = 2.0  # nats, for an alphabet that is not the first that one would try


@dataclass(frozen=True, eq=False)
class Ring:
    """Letters in a circle, and the symbol that a cipher writes for each."""

    letters: Sequence[str]
    symbols: list[str]
    name: str = ""
    """What a key must say of it."""
    cost: float = 0.0
    signs: Mapping[str, str] = field(default_factory=dict)
    """Further symbols of a code, for digits and punctuation."""

    def __len__(self) -> int:
        return len(self.letters)


def rings_for(
    counts: Mapping[str, int], languages: list[Language]
) -> Iterator[tuple[Ring, list[Language]]]:
    """The rings that symbols with these ``counts`` could be from, and the languages of each."""
    users: dict[str, list[Language]] = {}
    for language in languages:
        for letters in _alphabets_of(language, "".join(counts).isascii()):
            users.setdefault(letters, []).append(language)
    rings = [(_ring_of(letters), own) for letters, own in users.items() if _has(letters, counts)]
    if LATIN in users:
        rings += [(ring, users[LATIN]) for ring in _codes(list(counts))]
    for ring, own in rings:
        if sum(counts.get(symbol, 0) for symbol in ring.symbols) >= MOST * sum(counts.values()):
            yield ring, own


def _alphabets_of(language: Language, is_ascii: bool) -> list[str]:
    national = NATIONAL.get(language.code or "", [])
    if language.code and language.script == "LATIN":
        return [LATIN, *national]
    if language.code and is_ascii:
        return []
    symbols = map(str, language.sketch.as_given().alphabet.symbols)
    own = {symbol.lower() for symbol in symbols if symbol.isalpha() and len(symbol.lower()) == 1}
    usual = LATIN if len(own & set(LATIN)) >= MOST * len(LATIN) else "".join(sorted(own))
    return [letters for letters in dict.fromkeys([usual, *national]) if len(letters) in SIZES]


def _has(letters: str, symbols: Mapping[str, int]) -> bool:
    """A shortened alphabet must have all the cipher's plain letters, and a longer one be needed."""
    if letters == LATIN or "a" not in letters:
        return True
    extra = set(letters) - set(LATIN)
    is_needed = not extra or not extra.isdisjoint(symbols)
    return is_needed and set(symbols) & set(LATIN) <= set(letters)


def _ring_of(letters: str) -> Ring:
    if letters == LATIN or "a" not in letters:
        return Ring(letters, list(letters))
    return Ring(letters, list(letters), f"alphabet {letters.upper()}", UNUSUAL_COST)


def _codes(symbols: list[str]) -> Iterator[Ring]:
    """The well-known codes that these symbols have the shape of."""
    marks, lengths = sorted(set("".join(symbols))), set(map(len, symbols))
    if set(marks) <= set(DOTS + DASHES):
        dot, dash = (next((m for m in marks if m in kind), kind[0]) for kind in (DOTS, DASHES))
        typed = str.maketrans(".-", dot + dash)
        signs = dict(zip(MORSE_SIGNS.translate(typed).split(), "0123456789.,?'!:-/", strict=True))
        yield Ring(LATIN, MORSE.translate(typed).split(), "Morse code", signs=signs)
    elif len(marks) == 2 and lengths == {5}:
        for pair in marks, marks[::-1]:
            groups = list(map("".join, product(pair, repeat=5)))
            yield Ring(LATIN, groups[:26], f"five bits, A = {groups[0]}")
            yield Ring(LATIN, groups[1:27], f"five bits, A = {groups[1]}")
            yield Ring(BACON, groups[:24], f"Bacon's 24 letters, A = {groups[0]}")
    elif "".join(marks).isdecimal():
        for first, width in product((0, 1), (1, 2)):
            numbers = [str(first + number).zfill(width) for number in range(26)]
            if width == min(lengths):
                yield Ring(LATIN, numbers, f"numbers, A = {numbers[0]}")
    labels = "12345" if set(marks) <= set("12345") else marks
    if len(labels) == 5 and lengths == {2}:
        cells = list(map("".join, product(labels, repeat=2)))
        yield Ring(SQUARE, cells, "Polybius square")
        yield Ring(SQUARE, [cell[::-1] for cell in cells], "Polybius square, column first")
