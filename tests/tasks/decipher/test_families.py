"""Each family of ciphers, enciphered by the textbook and solved with nothing given."""

import json
from pathlib import Path

import numpy as np
import pytest

import enciphering as e
import unpaired as up
from commands import run
from enciphered import (
    ALPHABET,
    LETTERS,
    PROSE,
    SHUFFLED,
    SPACED,
    homophonic,
    in_rows,
    right,
    simple,
)
from texts import LONG
from unpaired.priors.forms import in_form
from unpaired.tasks.decipher.alphabets import MORSE
from unpaired.tasks.decipher.rotation import affinity_of

AMPLE = 120  # seconds, which a search that convinces never uses
MORE = in_form(LONG, "letters")[:900]
ORDER = [3, 0, 5, 1, 6, 2, 4]
LINE = " ".join(PROSE.split())
OTHER = e.scrambled(np.random.default_rng(1))


def solve(cipher, prior="en", cribs=None, known=None, **settings):
    model = up.Decipherer(prior, **{"time": AMPLE, "jobs": 1} | settings)
    return model.fit(cipher, cribs=cribs, known=known)


def keeping_layout(encipher, text):
    letters = iter(encipher(in_form(text, "letters")))
    return "".join(
        c if not c.isalpha() else next(letters).upper() if c.isupper() else next(letters)
        for c in text
    )


def grids(text):
    rows = np.array(list(text[: len(text) // 35 * 35])).reshape(-1, 5, 7)
    return "".join(rows[:, [2, 4, 0, 3, 1]][..., np.argsort(ORDER)].transpose(0, 2, 1).ravel())


# What enciphers a text, how many letters it is given, and the key that must be shown.
CIPHERS = {
    "affine": [
        (lambda t: e.affine(t, 1, 3), 20, "Caesar, shift 3"),
        (lambda t: e.affine(t, 25, 25), 20, "Atbash"),
        (lambda t: e.affine(t, 5, 8), 30, "affine, 5x + 8"),
    ],
    "periodic": [
        (lambda t: e.vigenere(t, "shadow"), 90, "Vigenère, key SHADOW"),
        (lambda t: e.beaufort(t, "winter"), 90, "Beaufort, key WINTER"),
        (lambda t: e.variant(t, "morning"), 105, "variant Beaufort, key MORNING"),
        (lambda t: e.vigenere(t, "dbebfjcg"), 120, "Gronsfeld, key 31415926"),
        (lambda t: e.autokey(t, "queen"), 90, "Vigenère autokey, key QUEEN"),
        (lambda t: e.porta(t, "smoke"), 90, "Porta, key SMOKE"),
        (lambda t: e.vigenere(t, MORE[:40]), 530, f"Vigenère, key {MORE[:40].upper()}"),
        (lambda t: e.quagmire(t, "river", plain=SHUFFLED), 530, "Quagmire I, key RIVER"),
        (lambda t: e.quagmire(t, "stable", cipher=SHUFFLED), 530, "Quagmire II, key STABLE"),
        (lambda t: e.in_turn(t, [SHUFFLED, OTHER, OTHER[::-1]]), 530, "3 alphabets in turn"),
    ],
    "transposition": [
        (lambda t: t[::-1], 40, "reversed"),
        (lambda t: e.rail_fence(t, 4, 2), 60, "rail fence, 4 rails, offset 2"),
        (lambda t: e.columnar(t, ORDER), 140, "columnar, 7 columns, order 4 1 6 2 7 3 5"),
        (lambda t: e.columnar(t, ORDER), 143, "columnar, 7 columns, order 4 1 6 2 7 3 5"),
        (lambda t: e.columnar(t, range(31)), 300, "columnar, 31 columns, in order"),
        (lambda t: e.blocks(t, ORDER), 143, "blocks of 7, order 4 1 6 2 7 3 5"),
        (grids, 210, "grids of 5 rows (order 3 5 1 4 2) and 7 columns (order 4 1 6 2 7 3 5)"),
        (lambda t: e.blocks(e.affine(t, 1, 7), ORDER), 140, "Caesar, shift 7; blocks of 7"),
        (lambda t: e.vigenere(t, "shadow")[::-1], 120, "Vigenère, key SHADOW; reversed"),
        (lambda t: simple(t)[::-1], 300, "; reversed"),
        (lambda t: e.columnar(simple(t), ORDER), 528, "; columnar, 7 columns, order 4 1 6 2 7 3 5"),
        (lambda t: e.blocks(simple(t), ORDER), 525, "; blocks of 7, order 4 1 6 2 7 3 5"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "encipher", "length", "key"),
    [pytest.param(kind, *each, id=each[2][:40]) for kind in CIPHERS for each in CIPHERS[kind]],
)
def test_the_key_is_found_named_saved_and_applied(tmp_path, kind, encipher, length, key):
    model = solve(encipher(LETTERS[:length]))
    assert key in model.written_key_
    assert right(model.plaintext_, LETTERS[:length]) > 0.99
    assert (model.kind_, model.report_.verdict) == (kind, "identified")
    model.save(tmp_path / "m")
    loaded = up.load(tmp_path / "m")
    assert loaded.written_key_ == model.written_key_
    found = loaded.predict(encipher(MORE[:280])).replace(" ", "")
    assert np.mean([a == b for a, b in zip(found, MORE[:280], strict=True)]) > 0.95


@pytest.mark.parametrize(
    "cipher",
    [
        keeping_layout(lambda t: e.vigenere(t, "lemon"), LINE),
        "".join(e.affine(c, 1, (11, 4, 12)[at % 3]) for at, c in enumerate(LINE)),
        LINE[::-1],
        simple(LINE)[::-1],
        e.rail_fence(LINE, 3),
        e.columnar(LINE, ORDER),
    ],
    ids=["letters only", "every character", "reversed", "both", "rails", "columns"],
)
def test_case_and_punctuation_come_back(cipher):
    assert solve(cipher).plaintext_ == LINE


def test_word_breaks_may_be_false_or_each_word_reversed():
    ends = np.cumsum(np.random.default_rng(0).integers(1, 9, 200))
    scattered = " ".join(
        e.affine(LETTERS, 1, 5)[a:b] for a, b in zip([0, *ends], ends, strict=False)
    )
    assert solve(scattered).plaintext_.startswith("when the ferry failed to come")
    assert solve(" ".join(word[::-1] for word in SPACED.split())).plaintext_ == SPACED


@pytest.mark.parametrize(
    ("plain", "ring"),
    [
        ("Meet me at ten", ALPHABET),
        ("flag{this_is_not_a_secret_42}", ALPHABET),
        ("Ещё не поздно вернуться домой", "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"),
        ("El niño se fue a la casa de su madre", "abcdefghijklmnñopqrstuvwxyz"),
        ("Le café était déjà fermé quand nous sommes arrivés", ALPHABET),
    ],
)
def test_a_short_shift_in_any_language(plain, ring):
    assert (
        solve(e.substituted(plain, ring[3:] + ring[:3], ring), None, time=0.5).plaintext_ == plain
    )


def test_the_language_of_a_periodic_or_transposed_cipher_is_found():
    plain = in_form(
        "Als die Fähre nicht kam, gingen wir am Fluss entlang zurück ins Dorf und fragten im "
        "ersten Haus, ob uns jemand ein Bett für die Nacht geben könne.",
        "letters",
    )
    for cipher in e.vigenere(plain, "nebel"), e.blocks(plain, ORDER):
        model = solve(cipher, None)
        assert (model.language_, right(model.plaintext_, plain)) == ("de", 1)


MORSE_OF = dict(zip(ALPHABET, MORSE.split(), strict=True))
SQUARE = {c: divmod(at, 5) for at, c in enumerate(ALPHABET.replace("j", ""))} | {"j": (1, 3)}


def in_square(text, labels):
    return "".join(labels[side] for letter in text for side in SQUARE[letter])


def bits(text, marks="01"):
    return [f"{ALPHABET.index(c):05b}".translate(str.maketrans("01", marks)) for c in text]


def morse(text, inside, between):
    return between.join(inside.join(map(MORSE_OF.get, word)) for word in text.split())


SHORT = "meet me at the old mill after dark"
CODES = {
    "morse": morse(SHORT, " ", " / "),
    "morse with slashes": morse(SHORT.replace(" ", ""), "/", ""),
    "morse with double slashes": morse(SHORT, "/", "//"),
    "morse with spaces for words": morse(SHORT, "/", " ").replace(".", "·").replace("-", "–"),
    "polybius": in_rows(in_square(SHORT.replace(" ", ""), "12345"), 5).replace("\n", " "),
    "adfgx": in_square(SHORT.replace(" ", ""), "ADFGX"),
    "five bits": " ".join(bits(SHORT.replace(" ", ""))),
    "bacon": "".join(bits(SHORT.replace(" ", ""), "AB")),
    "numbers": " ".join(str(ALPHABET.index(c) + 1) for c in SHORT.replace(" ", "")),
    "groups": in_rows(e.affine(SHORT.replace(" ", ""), 1, 9).upper(), 5).replace("\n", " "),
}


@pytest.mark.parametrize("name", CODES)
@pytest.mark.parametrize("title", ["", "A note for Ada\n", "PART TWO\n\n"])
def test_a_known_code_is_read_with_or_without_a_title(name, title):
    model = solve(title + CODES[name])
    assert model.plaintext_.lower() == SHORT
    assert (f'left out: "{title.strip()}"' in str(model.report_)) == bool(title)


def test_morse_is_the_international_code_and_may_hide_another_cipher():
    assert (
        solve("... . -. -.. / .... . .-.. .--. / -... -.-- / .---- -----", time=0.2).plaintext_
        == "send help by 10"
    )
    assert right(solve(morse(e.vigenere(LETTERS, "lemon"), "/", "")).plaintext_) == 1
    assert (
        right(
            solve(in_square(simple(LETTERS, SHUFFLED.replace("j", "") + "j"), "VWXYZ")).plaintext_
        )
        > 0.97
    )


@pytest.mark.parametrize(
    ("encipher", "plain", "crib"),
    [
        (lambda t: e.affine(t, 1, 9), "zqx", "zq"),
        (lambda t: e.vigenere(t, "kqzv"), "xavierquizzedkhruschev", "Khruschev"),
        (lambda t: e.blocks(t, [2, 0, 3, 1]), "atnoontheshipsailedforkrakatoa", "Krakatoa"),
    ],
)
def test_a_crib_steers_each_family(encipher, plain, crib):
    model = solve(encipher(plain), cribs=[crib], time=0.3)
    assert crib.lower() in model.plaintext_.replace(" ", "")
    assert len(plain) < 4 or right(model.plaintext_, plain) == 1


def test_a_kind_is_obeyed_or_refused():
    caesar = e.affine(LETTERS, 1, 3)
    assert solve(caesar, kind="simple").kind_ == "simple"
    for kind in "affine", "periodic", "transposition":
        model = solve(simple(LETTERS[:80]), kind=kind, time=0.05)
        assert (model.kind_, model.report_.verdict) == (kind, "not_identified")
        with pytest.raises(up.InputError, match=f"cannot be of the kind {kind}"):
            solve(homophonic(LETTERS[:80]), kind=kind)


def test_nulls_are_found():
    cipher = homophonic(LETTERS, 45)
    for at in sorted(np.random.default_rng(0).integers(len(cipher), size=60), reverse=True):
        cipher.insert(at, str(at % 4))
    model = solve(" ".join(cipher))
    assert {symbol for symbol, letter in model.key_.items() if not letter} == set("0123")
    assert right(model.plaintext_) > 0.99
    assert "Found to be nulls" in str(model.report_)


def test_a_symbol_for_two_letters_is_spelled_out_and_may_be_given():
    cipher = homophonic(SPACED.replace("th", "z"), 45)
    model = solve(cipher, time=0.3)
    assert right(model.plaintext_) > 0.98
    pairs = {symbol: pair for symbol, pair in model.key_.items() if len(pair) == 2}
    assert set(pairs.values()) == {"th"}
    assert solve(cipher, known=model.key_).plaintext_ == model.plaintext_


def test_only_homophones_in_rotation_attract_each_other():
    plain, turns = e.numbers(MORE), np.zeros(len(MORE), int)
    for letter in range(26):
        turns[plain == letter] = np.arange((plain == letter).sum()) % 4
    affinity = affinity_of(4 * plain + turns, 104)
    same = np.arange(104)[:, None] // 4 == np.arange(104) // 4
    assert affinity[same].mean() > 0.5 > 0 > affinity[~same].mean()
    assert not affinity_of(
        4 * plain + np.random.default_rng(0).integers(4, size=len(plain)), 104
    ).size


@pytest.mark.parametrize("first", [simple, lambda text: e.affine(text, 1, 13)])
def test_a_change_of_key_is_partial_and_placed(first):
    cut = PROSE.index("as soon as")
    model = solve(first(PROSE[:cut]) + simple(PROSE[cut:], OTHER), time=0.5)
    assert model.plaintext_.startswith(PROSE[:cut])
    assert model.report_.verdict == "partial"
    start, end = map(int, model.report_.evidence[-1].text.split()[1:4:2])
    assert abs(start - len(in_form(PROSE[:cut], "letters"))) < 10
    assert end > len(LETTERS) - 10
    assert "in line 8" in model.report_.evidence[-1].text


def test_rows_that_read_but_are_out_of_order_are_not_identified():
    rows = np.random.default_rng(0).permutation(in_rows(LETTERS[:520], 13).split())
    assert solve("".join(rows), time=0.2).report_.verdict != "identified"


def test_the_command_line_shows_saves_and_applies_a_periodic_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text(e.vigenere(LETTERS, "shadow"))
    said = run("decipher c.txt --save m --report r.html -o key.csv").stderr
    assert "a periodic cipher in English: Vigenère, key SHADOW." in said
    for name in "r.html", "key.csv":
        assert "Vigenère, key SHADOW" in Path(name).read_text("utf-8-sig")
    note = keeping_layout(lambda text: e.vigenere(text, "shadow"), "Come at once, my friend.")
    assert run("apply m -", stdin=note).stdout == "Come at once, my friend.\n"
    assert "does not read" in run("apply m -", 3, e.vigenere(MORE[:80], "winter")).stderr

    slipped = e.vigenere(MORE[:400], "shadow")
    said = run("apply m - --report r.html", stdin=slipped[:250] + slipped[251:]).stderr
    assert "Verdict: partial" in said
    assert "<u title" in Path("r.html").read_text()

    lines = "\n".join([e.affine(SPACED[:40], 1, 3), e.rail_fence(LETTERS[:60], 3)])
    results = map(json.loads, run("decipher --lines --json", stdin=lines).stdout.splitlines())
    assert [each["key"] for each in results] == ["Caesar, shift 3", "rail fence, 3 rails"]
