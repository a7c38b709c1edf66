"""Classical ciphers as the textbooks give them, on a to z. The solver shares none of this."""

from itertools import cycle
from string import ascii_lowercase as ALPHABET

import numpy as np


def numbers(text: str) -> np.ndarray:
    return np.array([ALPHABET.index(letter) for letter in text])


def spelled(values) -> str:
    return "".join(ALPHABET[value % 26] for value in values)


def scrambled(rng) -> str:
    return spelled(rng.permutation(26))


def substituted(text: str, alphabet: str, plain: str = ALPHABET) -> str:
    return text.translate(str.maketrans(plain + plain.upper(), alphabet + alphabet.upper()))


def affine(text: str, a: int, b: int) -> str:
    return substituted(text, spelled(a * np.arange(26) + b))


def vigenere(text: str, key: str) -> str:
    return spelled(numbers(text) + np.resize(numbers(key), len(text)))


def beaufort(text: str, key: str) -> str:
    return spelled(np.resize(numbers(key), len(text)) - numbers(text))


def variant(text: str, key: str) -> str:
    return spelled(numbers(text) - np.resize(numbers(key), len(text)))


def autokey(text: str, key: str) -> str:
    return vigenere(text, key + text)


def porta(text: str, key: str) -> str:
    def row(letter: str) -> str:
        lower = "".join(np.roll(list(ALPHABET[13:]), -(ALPHABET.index(letter) // 2)))
        return lower + "".join(ALPHABET[lower.index(c)] for c in ALPHABET[13:])

    return in_turn(text, list(map(row, key)))


def in_turn(text: str, alphabets: list[str]) -> str:
    return "".join(map(substituted, text, cycle(alphabets)))


def quagmire(text: str, key: str, plain: str = ALPHABET, cipher: str = ALPHABET) -> str:
    """The cipher alphabet slides until the key's letter is under the plain alphabet's a."""
    slides = (cipher.index(letter) - plain.index("a") for letter in key)
    rows = ["".join(cipher[(plain.index(c) + slide) % 26] for c in ALPHABET) for slide in slides]
    return in_turn(text, rows)


def columnar(text: str, order) -> str:
    """Column j is read out at turn ``order[j]``. The last row may be short."""
    return "".join(text[column :: len(order)] for column in np.argsort(order))


def blocks(text: str, order) -> str:
    starts = range(0, len(text), len(order))
    return "".join(columnar(text[start : start + len(order)], order) for start in starts)


def downwards(text: str, order) -> str:
    """Written down the columns in their order, and read across."""
    places = np.concatenate([np.arange(len(text))[c :: len(order)] for c in np.argsort(order)])
    return "".join(text[at] for at in np.argsort(places))


def rail_fence(text: str, rails: int, offset: int = 0) -> str:
    zigzag = np.roll([*range(rails), *range(rails - 2, 0, -1)], -offset)
    return "".join(text[at] for at in np.argsort(np.resize(zigzag, len(text)), kind="stable"))


def playfair(text: str, square: str) -> str:
    square, rest, cipher = square.replace("j", ""), text.replace("j", "i"), ""
    while rest:
        is_pair = len(rest) > 1 and rest[0] != rest[1]
        pair = rest[:2] if is_pair else rest[0] + "xq"[rest[0] == "x"]
        (r, c), (s, d) = (divmod(square.index(letter), 5) for letter in pair)
        if r == s:
            cells = (r, c + 1), (s, d + 1)
        else:
            cells = ((r + 1, c), (s + 1, d)) if c == d else ((r, d), (s, c))
        cipher += "".join(square[row % 5 * 5 + column % 5] for row, column in cells)
        rest = rest[1 + is_pair :]
    return cipher


def hill(text: str, size: int, rng) -> str:
    while np.gcd(round(np.linalg.det(matrix := rng.integers(26, size=(size, size)))), 26) != 1:
        pass
    return spelled((numbers(text[: len(text) // size * size]).reshape(-1, size) @ matrix).ravel())
