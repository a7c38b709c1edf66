import numpy as np
import pytest
from sklearn.base import clone

import enciphering
import unpaired as up
from enciphered import (
    ALPHABET,
    KEY,
    LETTERS,
    PROSE,
    SHUFFLED,
    SPACED,
    homophonic,
    in_rows,
    right,
    simple,
)
from unpaired.engines.substitution.search import RestartSearch
from unpaired.priors import cache

AMPLE = 120  # seconds, which searches that end in agreement never use


def solve(cipher, prior="en", known=None, cribs=None, **settings):
    settings.setdefault("time", AMPLE)
    return up.Decipherer(prior, **settings).fit(cipher, known=known, cribs=cribs)


def test_prose_comes_back_with_its_case_punctuation_and_layout():
    model = solve(simple(PROSE), None)
    assert model.plaintext_ == PROSE
    assert model.key_.items() <= KEY.items()
    assert (model.language_, model.kind_, model.report_.verdict) == ("en", "simple", "identified")


def test_accents_that_were_not_enciphered_are_kept():
    plain = PROSE.replace("ferry", "férry").replace("walked", "wälked")
    assert solve(simple(plain)).plaintext_ == plain


def test_an_emoji_of_several_code_points_is_one_symbol():
    emoji = [
        "👍",
        "👍🏽",
        "🇫🇷",
        "🇩🇪",
        "👨\u200d👩\u200d👧",
        "❤\ufe0f",
        *map(chr, range(0x1F600, 0x1F614)),
    ]
    cipher = SPACED.translate(dict(zip(map(ord, ALPHABET), emoji, strict=True)))
    model = solve(cipher, known={"👍🏽": "b"})
    assert (model.plaintext_, model.key_["🇫🇷"]) == (SPACED, "c")


def test_a_files_name_is_not_taken_for_its_text(tmp_path):
    (path := tmp_path / "cipher.txt").write_text(simple(PROSE))
    for fit in solve, up.NGramPrior().fit:
        for name in path, str(path):
            with pytest.raises(up.InputError, match="is a file's name"):
                fit(name)


def test_word_spaces_are_restored_and_no_line_ends_inside_a_word():
    model = solve(in_rows(simple(LETTERS), 60))
    assert right(model.plaintext_) == 1
    assert model.plaintext_.startswith("when the ferry failed to come we walked back")
    assert model.plaintext_.count("\n") == len(LETTERS) // 60
    words = SPACED.split()
    assert sum(word in words for word in model.plaintext_.split()) > 0.9 * len(words)


@pytest.mark.parametrize("text", [LETTERS, SPACED])
def test_a_homophonic_cipher(text):
    model = solve(homophonic(text))
    assert right(model.plaintext_) > 0.99
    assert (model.kind_, model.report_.verdict) == ("homophonic", "identified")


def test_homophones_are_found_among_fewer_symbols_than_letters():
    cipher = list(simple(LETTERS[:200]))
    cipher[::2] = [simple("z") if symbol == simple("e") else symbol for symbol in cipher[::2]]
    model = solve("".join(cipher))
    assert (right(model.plaintext_, LETTERS[:200]), model.kind_) == (1, "homophonic")


def test_a_space_that_is_enciphered_too():
    assert solve([ord(c) * 7 % 101 for c in SPACED]).plaintext_ == SPACED


def test_every_character_enciphered_under_the_full_text_prior():
    text = " ".join(PROSE.split())
    symbols = sorted(set(text))
    key = dict(zip(symbols, np.random.default_rng(0).permutation(symbols), strict=True))
    found = solve("".join(map(key.get, text)), "en:text", spaces="symbol", kind="simple", time=3)
    assert np.mean([a == b for a, b in zip(found.plaintext_, text, strict=True)]) > 0.95


def test_a_prior_of_your_own_labels():
    rng = np.random.default_rng(0)
    words = [rng.integers(12, size=rng.integers(3, 7)) for _ in range(30)]
    examples, plain = (
        np.concatenate([words[i] for i in rng.integers(30, size=n)]) for n in (3000, 80)
    )
    secret = rng.permutation(12) + 100
    model = solve(secret[plain], up.NGramPrior(4).fit(examples))
    assert model.key_ == dict(zip(secret.tolist(), range(12), strict=True))
    assert model.plaintext_.split() == list(map(str, plain))


@pytest.mark.parametrize("cipher", [LETTERS, SPACED])
def test_a_prior_counted_from_raw_prose_serves_either_kind_of_text(cipher):
    prior = up.NGramPrior(4).fit(up.load_prior("en:text").sample(60_000, seed=0))
    assert right(solve(simple(cipher), prior).plaintext_) > 0.98


def test_a_long_text_with_a_letter_that_occurs_once():
    text = (
        up.load_prior("en:spaced").sample(60_000, seed=0).replace("z", "s") + " it was a lazy day"
    )
    assert solve(simple(text)).plaintext_ == text


def test_the_result_does_not_depend_on_threads():
    one, three = (solve(homophonic(LETTERS, 110), jobs=jobs) for jobs in (1, 3))
    assert (one.key_, one.report_) == (three.key_, three.report_)


def test_known_symbols_are_obeyed_even_when_wrong():
    model = solve(simple(PROSE), known={simple("V"): "Z", simple("ferry"): "ferry"})
    assert (model.key_[simple("v")], model.confidence_[simple("v")]) == ("z", 1)
    assert "to the zillage" in model.plaintext_


def test_cribs_solve_what_is_too_short_without_them():
    plain = "jackquizzedfivewombats"
    assert solve(simple(plain), time=0.3).report_.verdict == "not_identified"
    model = solve(simple(plain), cribs=["quizzed five", "Wombats"], time=0.5)
    assert model.plaintext_.replace(" ", "")[4:] == plain[4:]


def test_nulls_are_left_out():
    cipher = homophonic(LETTERS)
    for at in range(len(cipher), 0, -4):
        cipher.insert(at, "0" if at % 8 else "1")
    model = solve(" ".join(cipher), nulls="0, 1")
    assert right(model.plaintext_) > 0.99
    assert model.key_["0"] == ""
    assert model.predict(" ".join(cipher)) == model.plaintext_


def test_a_symbol_that_the_text_cannot_fix_is_uncertain():
    model = solve(simple(SPACED[:215] + " it was mr zed"), known={simple("ed"): "ed"})
    assert model.confidence_[simple("z")] < 0.9 < model.confidence_[simple("t")]
    assert simple("z") in model.report_.uncertain


@pytest.mark.parametrize("own_prior", [False, True])
def test_a_saved_key_reads_more_text(tmp_path, own_prior):
    prior = up.NGramPrior(3, form="letters").fit(up.load_prior("en:spaced").sample(50_000, 0))
    model = solve(simple(LETTERS), prior if own_prior else None)
    model.save(tmp_path / "m")
    loaded = up.load(tmp_path / "m")
    assert loaded.predict(simple("The horses, at the zoo!")) == "The horses, at the \ufffdoo!"
    assert loaded.predict(simple(LETTERS)) == loaded.plaintext_ == model.plaintext_
    assert (loaded.key_, loaded.confidence_, loaded.report_) == (
        model.key_,
        model.confidence_,
        model.report_,
    )
    assert clone(loaded).fit(simple(LETTERS)).key_ == model.key_


@pytest.mark.parametrize(
    ("cipher", "reason"),
    [
        ("".join(np.random.default_rng(0).choice(list(ALPHABET), 400)), "random"),
        ("".join(np.random.default_rng(0).permutation(list(LETTERS))), "transposition"),
        (enciphering.playfair(LETTERS, SHUFFLED), "Playfair"),
        (simple(LETTERS[:14]), "too short"),
        ("x", "too short"),
        (simple(up.load_prior("de").sample(1500, seed=0)), "not this language's"),
    ],
    ids=["random", "shuffled", "playfair", "short", "one", "german"],
)
def test_what_cannot_be_solved_is_refused_with_its_reason(cipher, reason):
    report = solve(cipher, time=0.3).report_
    assert report.verdict == "not_identified"
    assert reason in report.evidence[-1].text


def test_running_out_of_time_is_not_agreement():
    report = solve(homophonic(LETTERS, 300), time=1e-6).report_
    assert report.verdict == "not_identified"
    assert "Time ran out" in str(report)


def test_an_interrupt_leaves_the_best_key_so_far(monkeypatch):
    def interrupted(search, hypothesis, result, late):
        hypothesis.record(result)
        search.curve.append(0.0)
        if len(search.curve) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(RestartSearch, "_record", interrupted)
    model = up.Decipherer("en")
    with pytest.raises(KeyboardInterrupt):
        model.fit(simple(PROSE))
    assert right(model.plaintext_) > 0.95
    assert model.report_.verdict == "partial"
    assert "interrupted" in str(model.report_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"known": {"ab": "th", "b": "e"}}, "'b' is known as both 'h' and 'e'"),
        ({"known": {"a": "e", "b": "e"}, "kind": "simple"}, "are both 'e'"),
        ({"known": {"abc": "to"}}, "one letter for each symbol"),
        ({"known": {"a": "ж"}}, "not among the prior's letters"),
        ({"known": {"ж": "a"}}, "none of the known symbols"),
        ({"known": {"a": "e"}, "nulls": "a"}, "both a null and known"),
        ({"cribs": "aaaa", "kind": "simple"}, "fits nowhere"),
        ({"nulls": ALPHABET}, "no symbols"),
        ({"kind": "caesar"}, "no kind 'caesar'"),
        ({"split": "words"}, "no split 'words'"),
        ({"time": 0}, "above 0"),
        ({"prior": up.NGramPrior(1).fit("abc")}, "order 1"),
    ],
)
def test_contradictions_are_explained(settings, message):
    with pytest.raises(up.InputError, match=message):
        solve(simple(LETTERS), **settings)


def test_a_simple_key_cannot_have_more_symbols_than_letters():
    with pytest.raises(up.InputError, match="too many for a simple cipher of 26"):
        solve(homophonic(LETTERS), kind="simple")


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    def compiled(home):
        monkeypatch.setenv("XDG_CACHE_HOME", str(home))
        return cache._language.__wrapped__("it", "spaced", "sketch").automaton.arcs

    made = compiled(tmp_path)
    assert np.array_equal(compiled(tmp_path), made)
    (stored,) = tmp_path.rglob("*arcs*")
    stored.write_bytes(stored.read_bytes()[:5000])
    assert np.array_equal(compiled(tmp_path), made)
    assert stored.stat().st_size > made.nbytes
    assert np.array_equal(compiled(stored), made)  # a file, where a folder should be


def test_copies_of_a_short_text_are_no_more_evidence_than_one():
    model = up.Decipherer("en", time=0.3).fit(simple(LETTERS[:20]) * 12)
    assert model.report_.verdict == "not_identified"
    assert "too short" in model.report_.evidence[-1].text


def test_nulls_do_not_hide_that_a_cipher_is_prose():
    cipher = (
        simple(PROSE)
        .replace(simple("e"), simple("e") + "7")
        .replace(simple("t"), "#" + simple("t"))
    )
    model = up.Decipherer("en", nulls="7#%").fit(cipher)
    assert model.plaintext_ == PROSE
    assert "not in this text: %" in str(model.report_)


def test_a_key_tells_how_a_short_message_is_written():
    key = {f"{n:02}": letter for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")}
    assert up.Decipherer("en").fit("190704", known=key).plaintext_ == "the"
    key = dict(zip("ABCDEFabcdef", "theairsonwly", strict=True))
    assert up.Decipherer("en").fit("ABC", known=key).plaintext_ == "the"


def test_a_wrong_crib_is_named_as_the_likely_reason():
    model = up.Decipherer("en", time=0.3).fit(
        simple(LETTERS), known={simple("e"): "q", simple("t"): "z", simple("a"): "x"}
    )
    assert model.report_.verdict == "not_identified"
    assert "is wrong" in model.report_.evidence[-1].text
