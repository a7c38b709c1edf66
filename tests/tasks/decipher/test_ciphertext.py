"""Ciphers and keys as people type them."""

import re
from contextlib import nullcontext

import numpy as np
import pytest

from enciphered import ALPHABET, LETTERS, PROSE, SPACED, homophonic, in_rows, simple
from unpaired.core.errors import InputError
from unpaired.io.keys import Entry, read_key, write_key
from unpaired.io.text import decode, decoding_as
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.key import cut

ZODIAC = "#|,;.:+<>^ABCDEFabcdef0123"
NAMES = dict(
    zip(ALPHABET, [a + b + "us" * (a < "m") for a in "kptm" for b in "aeiouyr"], strict=False)
)


def each(text, name):
    return [c if c == " " else name(c) for c in text]


def number(letter):
    return str(ALPHABET.index(letter) + 1)


def by_words(name, inside, between):
    return between.join(inside.join(map(name, word)) for word in SPACED.split())


def pattern(pieces):
    """What is left of a text when its symbols' names are forgotten."""
    first = {}
    return [first.setdefault(piece, len(first)) for piece in pieces]


def read(text, **how):
    cipher = Ciphertext.of(*cut(text, how.get("split"), how.get("spaces")))
    codes = cipher.codes(breaks=cipher.notation.spaces == "words").tolist()
    return pattern(codes[:-1] if codes[-1] == len(cipher.symbols) else codes)


zodiac = str.maketrans(ALPHABET, ZODIAC)
UNSPACED = {
    "plain": simple(LETTERS),
    "five-letter groups": in_rows(in_rows(simple(LETTERS).upper(), 5).split(), 10, " "),
    "grid": in_rows(LETTERS.translate(zodiac), 17),
    "spaced grid": in_rows(LETTERS.translate(zodiac), 17, " "),
    "header": "#NAME: the ferry\n#DATE: 1890\n\n" + simple(LETTERS),
    "numbers": in_rows(each(LETTERS, number), 20, " "),
    "padded numbers": in_rows([n.rjust(2) for n in each(LETTERS, number)], 20, " "),
    "commas": ", ".join(each(LETTERS, number)) + ".",
    "semicolons": in_rows(each(LETTERS, number), 20, ";"),
    "tabs": in_rows(each(LETTERS, number), 20, "\t"),
    "names": " ".join(each(LETTERS, NAMES.get)),
    "listed names": ",".join(each(LETTERS, NAMES.get)),
    "listed letters": ", ".join(LETTERS),
    "cid": "".join(each(LETTERS, lambda c: f"(cid:{number(c)})")),
    "digit groups": " ".join(
        in_rows("".join(each(LETTERS, lambda c: number(c).zfill(2))), 5).split()
    ),
    "terse header": "#Title:The ferry\n#ID:12\n# a comment on it\n" + simple(LETTERS),
    "row numbers": "\n".join(f"{n}. {r}" for n, r in enumerate(in_rows(LETTERS, 60).split(), 1)),
    "ruled grid": "\n".join(f"|{'|'.join(row)}|" for row in in_rows(LETTERS, 17).split()),
    "ruled numbers": in_rows(each(LETTERS, number), 20, " | "),
    "a stray space": LETTERS[:90] + " " + LETTERS[90:],
    "punctuation alone": simple(PROSE).replace(" ", ""),
    "one small letter": LETTERS.upper().replace("H", "e"),
    "runes": "".join(each(LETTERS, lambda c: chr(0x16A0 + ord(c) - 97))),
    "emoji": "".join(each(LETTERS, lambda c: chr(0x1F400 + ord(c)) + "\ufe0f")),
}
WITH_BREAKS = {
    "prose": simple(PROSE),
    "capitals": simple(PROSE).upper(),
    "greek": simple(PROSE, "αβγδεζηθικλμνξοπρστυφχψωϙϝ"),
    "symbols": SPACED.translate(zodiac),
    "bars": simple(SPACED).replace(" ", "|"),
    "spaced bars": " ".join(simple(SPACED).replace(" ", "|")),
    "numbers and bars": by_words(number, " ", " | "),
    "wrapped numbers and bars": in_rows(by_words(number, " ", " | ").split(), 20, " "),
    "hyphens": by_words(number, "-", " "),
    "commas": by_words(number, ",", " "),
    "names and slashes": by_words(NAMES.get, " ", " / "),
    "double spaces": by_words(simple, " ", "  "),
    "cid": by_words(lambda c: f"(cid:{number(c)})", "", " "),
    "cid and punctuation": re.sub(r"[a-z]", lambda m: f"(cid:{number(m[0])})", PROSE.lower()),
    "emoji and punctuation": re.sub(r"[a-z]", lambda m: chr(0x1F400 + ord(m[0])), PROSE.lower()),
    "numbers and double spaces": by_words(number, " ", "  "),
    "pairs": by_words(lambda c: number(c).zfill(2), "", " "),
}


@pytest.mark.parametrize("name", UNSPACED)
def test_notations_without_word_breaks(name):
    assert read(UNSPACED[name]) == pattern(LETTERS)


@pytest.mark.parametrize("name", WITH_BREAKS)
def test_notations_with_word_breaks(name):
    assert read(WITH_BREAKS[name]) == pattern(SPACED)


def test_a_space_that_stands_for_a_letter_is_a_symbol():
    text = SPACED.translate(str.maketrans(" o", "o "))
    assert cut(text, None, None)[1].spaces == "symbol"
    assert read(text) == pattern(SPACED)


def test_a_repeated_passage_is_still_prose():
    assert read(" ".join([simple(SPACED)] * 9)) == pattern(" ".join([SPACED] * 9))


def test_a_homophonic_cipher_in_which_few_numbers_recur():
    numbers = homophonic(LETTERS[:80], 200)
    assert read(" ".join(numbers)) == pattern(numbers)


def test_the_reading_can_be_overruled():
    assert read(simple(PROSE), spaces="ignore") == pattern(LETTERS)
    assert read("Aa. aA", split="characters", spaces="symbol") == pattern("Aa. aA")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("first", [0x61, 0x430, 0x16A0, 0x25A0, 0x1F400])
@pytest.mark.parametrize("end", ["", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, first, end):
    rows = in_rows(each(LETTERS, lambda c: chr(first + ord(c) - 97)), 30).split("\n")
    # With no byte-order mark, UTF-16 is known by the zero bytes of its ASCII characters.
    is_unmarked = encoding.endswith("e") and first > 0x61 and (not end or first > 0xFFFF)
    with decoding_as(encoding) if is_unmarked else nullcontext():
        text = decode(end.join(rows).encode(encoding), prose=False)
    assert text == ("\n" if end else "").join(rows)


@pytest.mark.parametrize("seed", range(20))
def test_binary_data_is_refused(seed):
    with pytest.raises(InputError, match="not text"):
        decode(np.random.default_rng(seed).bytes(100 * (1 + seed)), prose=False)


def test_any_text_with_a_letter_is_read_and_keeps_its_symbols():
    rng, characters = np.random.default_rng(0), list('aAbB01 ,;|\n\t-/.#:(é"İ')
    texts = ["".join(rng.choice(rng.choice(characters, 1 + n % 7), n % 40)) for n in range(1500)]
    refused = []
    for text in texts:
        try:
            cipher = Ciphertext.of(*cut(text, None, None))
        except InputError:
            refused.append(text)
            continue
        assert len(cipher.codes(breaks=False)) == cipher.count > 0
        spaced = cipher.with_spaces(rng.random(cipher.count) < 0.3)
        assert spaced.codes(breaks=False).tolist() == cipher.codes(breaks=False).tolist()
    assert "" in refused
    # A line that starts with # may be a header.
    assert [text for text in refused if re.search(r"\w", re.sub("#.*", "", text))] == []


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_key_survives_a_file_whatever_its_symbols(tmp_path, suffix):
    key = dict(zip(",;\"'=+-@|# Aa", "abcdefghijk  ", strict=True)) | {"007": "", "=x": "z"}
    write_key(tmp_path / f"k{suffix}", [Entry(*pair, 1.0, 1) for pair in key.items()], "partial")
    assert read_key(tmp_path / f"k{suffix}") == key


@pytest.mark.parametrize(
    "content",
    [
        "Q,e\nXY,th",
        "My key\n\nCipher;Plain\nQ;e\nZ;\nXY;th\n",
        "Q = e\nXY=th",
        "Q e\nXY th",
        "count,letter,symbol\n3,e,Q\n1,th,XY",
    ],
)
def test_keys_as_people_type_them(tmp_path, content):
    (tmp_path / "k.csv").write_text(content)
    assert read_key(tmp_path / "k.csv") == {"Q": "e", "XY": "th"}
