import json
import textwrap
from pathlib import Path

import numpy as np
import pytest
from pdfminer.high_level import extract_text
from pypdf import PdfReader

import producers
import unpaired as up
from commands import run
from pdfs import DEJAVU, FONTS, LINES, TRUTH, make, remapped
from repair import mistakes, rendered, text_of, with_mathematics
from texts import LONG
from typesetting import KINDS, Flaws
from unpaired.tasks.repair import han


def unmarked(text):
    return {pair: n for pair, n in mistakes(text, TRUTH).items() if pair[1] != "�"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("flaws", [Flaws(), Flaws("shifted", "scrambled", stripped=False)])
def test_every_kind_of_font_is_repaired(kind, flaws):
    pdf, truth = make(kind, [flaws] * 3, lines=LINES[:20]), text_of(LINES[:20])
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert (result.verdict, result.language) == ("identified", "en")
    assert "sound" not in result.fonts.values()
    by_pypdf = "\n".join(page.extract_text() for page in PdfReader("out.pdf").pages)
    for text in result.text, by_pypdf:
        assert not mistakes(text, truth)
    assert "".join(extract_text("out.pdf").split()) == "".join(truth.split())
    assert rendered(Path("out.pdf").read_bytes()) == rendered(pdf)
    assert Path("in.pdf").read_bytes() == pdf


@pytest.mark.parametrize("maker", [producers.by_reportlab, producers.by_fpdf])
def test_other_programs_files_are_repaired_or_left(maker):
    Path("sound.pdf").write_bytes(pdf := maker(LINES[:20], FONTS))
    assert set(up.repair_pdf("sound.pdf", "same.pdf").fonts.values()) == {"sound"}
    assert Path("same.pdf").read_bytes() == pdf
    Path("in.pdf").write_bytes(producers.broken(pdf, Flaws(map="scrambled"), 0))
    assert not mistakes(up.repair_pdf("in.pdf").text, text_of(LINES[:20]))


@pytest.mark.parametrize(("font_set", "wrong"), [("stix", ""), ("cm", "∞∪∈×απνρ,")])
def test_mathematics_changes_only_where_its_map_is_wrong(font_set, wrong):
    Path("in.pdf").write_bytes(with_mathematics(font_set, 3))
    assert set(up.repair_pdf("in.pdf", prior="en").mapping.values()) <= set(wrong)


def test_digits_that_nothing_tells_apart_are_marked_and_can_be_given():
    make("type3", [Flaws(), *[Flaws(map="sound")] * 2], [None, *FONTS[1:]])
    result = json.loads(run("repair in.pdf --prior en -o key.csv --report r.html --json").stdout)
    assert list(result["fonts"].values()) == ["sound", "unmapped", "sound"]
    assert "����" in result["output"]
    assert not unmarked(result["output"])
    label = result["uncertain"][0]
    Path("key.csv").write_text(Path("key.csv").read_text().replace(f"{label},,", f"{label},§,"))
    assert (
        json.loads(run("repair in.pdf --known key.csv --prior en --json").stdout)["mapping"][label]
        == "§"
    )


def test_extracted_text_is_repaired_and_its_digits_follow_from_their_codes():
    coded = "".join(c if c == "\n" else f"(cid:{ord(c) - 29})" for c in TRUTH)
    Path("in.txt").write_text(f"A sound title, 1850, which no code has any part in\n\n{coded}")
    title, _, text = run("repair in.txt --prior en").stdout.partition("\n\n")
    assert title == "A sound title, 1850, which no code has any part in"
    assert "1907, 2345 and 68" in text
    assert not unmarked(text)


def test_a_ligature_in_sound_text_is_restored():
    Path("in.txt").write_text(TRUTH.replace("fi", "(cid:12)"))
    assert up.repair_pdf("in.txt", prior="en").text == TRUTH


@pytest.mark.parametrize("digits", ["0123465789", "1234567890", "ϬϭϮϯϰϱϲϳϴϵ", "O123456789"])
def test_a_map_that_is_wrong_in_its_digits_alone_is_repaired(digits):
    remapped("/F0", dict(zip("0123456789", digits, strict=True)), LINES[:14])
    assert "1907, 2345 and 68" not in extract_text("in.pdf")
    assert "1907, 2345 and 68" in up.repair_pdf("in.pdf", prior="en").text


def test_a_font_of_numbers_whose_map_is_shuffled_is_repaired():
    numbers = "12,908 3,450.67 70,112"
    wrong = dict(zip("0123456789,.", "7,52.0948163", strict=True))
    remapped("/F0", wrong, [[(0, numbers)]], FONTS[:1])
    assert up.repair_pdf("in.pdf", prior="en").text.strip() == numbers


def test_a_number_in_a_font_of_its_own_is_read():
    make(lines=[*LINES[1:9], [(0, "The sum was "), (1, "$1,100")], *LINES[11:14]])
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert set(result.fonts.values()) == {"unmapped"}
    assert "The sum was $1,100" in extract_text("out.pdf")


def test_a_wrong_digit_in_a_font_of_its_own_is_corrected():
    lines = [*LINES[1:9], [(0, "The rate was "), (1, "8%")], *LINES[11:14]]
    remapped("/F1", {"8": "1"}, lines)
    assert "was 1%" in extract_text("in.pdf")
    assert "was 8%" in up.repair_pdf("in.pdf", prior="en").text


def test_the_signs_of_a_font_that_is_not_text_are_marked_and_listed():
    make(fonts=[FONTS[0], DEJAVU, FONTS[2]], lines=[[(1, "☂☎")], *LINES[1:14]])
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert next(iter(result.fonts.values())) == "symbols"
    assert extract_text("out.pdf").startswith("��")
    assert len(result.report.uncertain) >= 2


def test_a_bullet_is_not_read_as_a_word():
    Path("in.txt").write_text(text := TRUTH + "\n(cid:127) good idea\n(cid:127) new office\n")
    assert up.repair_pdf("in.txt", prior="en").text == text


def test_a_key_that_lost_its_letters_to_an_encoding_is_refused():
    Path("in.txt").write_text("(cid:1)(cid:2)" * 9)
    with pytest.raises(up.InputError, match="UTF-8"):
        up.repair_pdf("in.txt", known={"cid:1": "?", "cid:2": "?"})


def in_no_language(fonts, fault):
    rng = np.random.default_rng(0)
    syllables = [c + v for c in "kjzvwhy" for v in ("aa", "u", "yi", "o")]
    words = ("".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(300))
    lines = [[(0, row)] for row in textwrap.wrap(" ".join(words))]
    return make("cid", [Flaws(map=fault)] * 3, fonts, lines), text_of(lines)


def test_an_unknown_language_in_ordinary_type_is_read_by_its_shapes():
    _, truth = in_no_language(FONTS, "removed")
    result = up.repair_pdf("in.pdf", prior="en")
    assert (result.verdict, result.language) == ("identified", None)
    assert not mistakes(result.text, truth)


def test_an_unknown_language_in_unknown_shapes_is_left(monkeypatch):
    monkeypatch.setattr("unpaired.engines.substitution.initial_labels.SECONDS", 0.5)
    pdf, _ = in_no_language([None] * 3, "scrambled")
    run("repair in.pdf -o out.pdf --prior en", 3)
    assert Path("out.pdf").read_bytes() == pdf


@pytest.mark.parametrize("fault", ["removed", "scrambled"])
@pytest.mark.parametrize("words", ["Phone", "14,900,080", "ПОЧТА России", "Καλημέρα"])
def test_a_word_or_two_are_read_in_their_own_script(words, fault):
    make(flaws=[Flaws(map=fault)], fonts=[DEJAVU], lines=[[(0, words)]])
    assert up.repair_pdf("in.pdf", prior="en").text.strip() == words


def test_the_language_is_found_and_arabic_is_given_as_it_is_read():
    drawn = "ﻢﻟﺎﻌﻟا ﻲﻓ ﻞﻤﻌﻟا ﻰﻟإ ﺐﻫﺫ 125 ﻦﻣ ﺮﺜﻛأ"  # joining forms, from the left
    make(flaws=[Flaws()], fonts=[DEJAVU], lines=[[(0, drawn)]])
    result = up.repair_pdf("in.pdf")
    assert (result.language, result.text.strip()) == ("ar", "أكثر من 125 ذهب إلى العمل في العالم")


def test_one_wrong_entry_in_a_sound_font_is_found_and_no_other_changes():
    remapped("/F0", {"ﬁ": "Z"})
    result = up.repair_pdf("in.pdf", "out.pdf", prior="en")
    assert list(result.mapping.values()) == ["fi"]
    assert extract_text("out.pdf") == extract_text("in.pdf").replace("Z", "fi")


def test_another_script_that_is_mapped_to_latin_letters_is_not_called_sound():
    letters = "აბგდევზთიკლმნოპჟრსტუ"
    lines = [[(0, f"{letters[:7]} {letters[7:13]} {letters[13:]}")]]
    pdf = remapped("/F0", dict(zip(letters, "xQz%kJ#qW&vZjX@wKfYB", strict=True)), lines, [DEJAVU])
    assert up.repair_pdf("in.pdf", "out.pdf", prior="en").verdict == "not_identified"
    assert Path("out.pdf").read_bytes() == pdf


@pytest.mark.parametrize(
    ("texts", "is_garbage"), [("一二十人", False), ("鑑灣讓鹽", True), ("趯軺糫緌", True)]
)
def test_chinese_characters_are_judged_by_their_rarity_and_strokes(texts, is_garbage):
    cross = np.zeros((4, 96, 96), bool)
    cross[:, 44:47, 24:68] = cross[:, 24:68, 44:47] = True
    assert han.is_garbage(texts, cross) == is_garbage


@pytest.mark.parametrize(
    ("coded", "text"),
    [("kept at 25(cid:176)C", "kept at 25°C"), ("sold at 339,45 (cid:128)", "sold at 339,45 €")],
)
def test_a_code_by_a_number_is_read_by_its_code_page(coded, text):
    Path("in.txt").write_text(f"It was {coded} until the end of the month.")
    assert up.repair_pdf("in.txt", prior="en").text == f"It was {text} until the end of the month."


def test_an_apostrophe_that_became_a_line_end_is_restored():
    truth = f"{LONG[:1500]} And there's an end, or it wouldn't do."
    Path("in.txt").write_text(
        "".join(chr(ord(c) - 29) for c in " ".join(truth.split())), newline=""
    )
    assert "there's an end, or it wouldn't do" in up.repair_pdf("in.txt", prior="en").text


def test_check_only_reports():
    make(flaws=[Flaws(), Flaws(map="scrambled"), Flaws(map="sound")], lines=LINES[:14])
    listing = run("repair in.pdf --check").stdout
    assert listing == "wrongly mapped\tVeraBd\nunmapped\tVera\nsound\tVeraIt\n"
    assert list(Path().iterdir()) == [Path("in.pdf")]


def test_text_cannot_become_a_pdf_and_that_is_said_first(monkeypatch):
    monkeypatch.delattr("unpaired.tasks.repair.model.Diagnosis")
    Path("in.txt").write_text("(cid:12)(cid:13)")
    assert "end it in .txt" in run("repair in.txt -o out.pdf", 2).stderr


def test_the_input_is_never_the_output():
    make()
    with pytest.raises(up.InputError, match="never changed"):
        up.repair_pdf("in.pdf", "./in.pdf")


def test_a_real_paper_is_repaired(data):
    result = up.repair_pdf(data / "pdf/TAMReview.pdf", "out.pdf", prior="en")
    assert not result.report.uncertain
    for text in (
        extract_text("out.pdf", page_numbers=[2]),
        PdfReader("out.pdf").pages[2].extract_text(),
    ):
        assert "1985 to 2007" in " ".join(text.split())
        assert "Perceived Ease of Use" in " ".join(text.split())


def test_an_encoding_is_said_to_have_no_effect_on_a_pdf():
    make(lines=LINES[:9])
    Path("in.txt").write_text(LONG[:500])
    for name, is_said in ("in.pdf", True), ("in.txt", False):
        said = run(f"repair {name} --check --prior en --encoding cp1252").stderr
        assert ("--encoding has no effect" in said) == is_said
