import io
import json
import textwrap
import zlib
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import reportlab
from pdfminer.high_level import extract_text
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Link

import producers
import unpaired as up
from commands import run
from repair import mistakes, rendered, text_of, with_mathematics
from texts import LONG
from typesetting import KINDS, Flaws, _pdf, _stream, typeset
from unpaired.tasks.repair.pdf.fonts import PdfFont
from unpaired.tasks.repair.pdf.syntax import operations, read_cmap, write_cmap

FONTS = [Path(reportlab.__file__).parent / f"fonts/Vera{cut}.ttf" for cut in ("", "Bd", "It")]
ROWS = textwrap.wrap(LONG.replace(". ", " (1907, 2345 and 68). ", 4), 70)[:80]
LINES = [
    [(1, "The Bundle of Letters, 12")],
    *([(2 * (at == 9), row)] for at, row in enumerate(ROWS)),
]
TRUTH = text_of(LINES)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(kind="cid", flaws=None, fonts=FONTS, lines=LINES):
    pdf = typeset(lines, fonts, kind, flaws or [Flaws()] * 3)
    Path("in.pdf").write_bytes(pdf)
    return pdf


def edited(change):
    writer = PdfWriter(clone_from=io.BytesIO(make()))
    change(writer)
    writer.write("in.pdf")


def unmarked(text):
    return {pair: n for pair, n in mistakes(text, TRUTH).items() if pair[1] != "�"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("flaws", [Flaws(), Flaws("shifted", "scrambled", stripped=False)])
def test_every_kind_of_font_is_repaired(kind, flaws):
    pdf = make(kind, [flaws] * 3)
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert (result.verdict, result.language) == ("identified", "en")
    assert "sound" not in result.fonts.values()
    by_pypdf = "\n".join(page.extract_text() for page in PdfReader("out.pdf").pages)
    for text in result.text, by_pypdf:
        assert not mistakes(text, TRUTH)
    assert "".join(extract_text("out.pdf").split()) == "".join(TRUTH.split())
    assert rendered(Path("out.pdf").read_bytes()) == rendered(pdf)
    assert Path("in.pdf").read_bytes() == pdf


@pytest.mark.parametrize("maker", [producers.by_reportlab, producers.by_fpdf])
def test_other_programs_files_are_repaired_or_left(maker):
    Path("sound.pdf").write_bytes(pdf := maker(LINES, FONTS))
    assert set(up.repair_pdf("sound.pdf", "same.pdf").fonts.values()) == {"sound"}
    assert Path("same.pdf").read_bytes() == pdf
    Path("in.pdf").write_bytes(producers.broken(pdf, Flaws(map="scrambled"), 0))
    assert not mistakes(up.repair_pdf("in.pdf").text, TRUTH)


@pytest.mark.parametrize("font_set", ["cm", "stix"])
def test_mathematics_is_left_alone(font_set):
    Path("in.pdf").write_bytes(with_mathematics(font_set, 3))
    assert up.repair_pdf("in.pdf").mapping == {}


def test_digits_that_nothing_tells_apart_are_marked_and_can_be_given():
    make("type3", [Flaws(), *[Flaws(map="sound")] * 2], [None, *FONTS[1:]])
    run("repair in.pdf --prior en -o key.csv --report r.html")
    result = up.repair_pdf("in.pdf", prior="en")
    assert list(result.fonts.values()) == ["sound", "unmapped", "sound"]
    assert "����" in result.text
    assert not unmarked(result.text)
    label = result.report.uncertain[0]
    Path("key.csv").write_text(Path("key.csv").read_text().replace(f"{label},,", f"{label},§,"))
    assert json.loads(run("repair in.pdf --known key.csv --json").stdout)["mapping"][label] == "§"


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


@pytest.mark.parametrize("digits", ["0123465789", "1234567890", "ϬϭϮϯϰϱϲϳϴϵ"])
def test_a_map_that_is_wrong_in_its_digits_alone_is_repaired(digits):
    writer = PdfWriter(clone_from=io.BytesIO(make(flaws=[Flaws(map="sound")] * 3)))
    (form,) = writer.pages[0]["/Resources"]["/XObject"].values()
    font, table = form["/Resources"]["/Font"]["/F0"], str.maketrans("0123456789", digits)
    wrong = {code: text.translate(table) for code, text in PdfFont(font).to_unicode.items()}
    font.update(_pdf({"ToUnicode": _stream(writer, write_cmap(wrong, 2))}))
    writer.write("in.pdf")
    assert "1907, 2345 and 68" not in extract_text("in.pdf")
    assert "1907, 2345 and 68" in up.repair_pdf("in.pdf").text


def test_a_number_in_a_font_of_its_own_is_read():
    make(lines=[*LINES[1:9], [(0, "The sum was "), (1, "$1,100")], *LINES[11:]])
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert set(result.fonts.values()) == {"unmapped"}
    assert "The sum was $1,100" in extract_text("out.pdf")


def test_a_wrong_digit_in_a_font_of_its_own_is_corrected():
    lines = [*LINES[1:9], [(0, "The rate was "), (1, "8%")], *LINES[11:]]
    writer = PdfWriter(clone_from=io.BytesIO(make(flaws=[Flaws(map="sound")] * 3, lines=lines)))
    (form,) = writer.pages[0]["/Resources"]["/XObject"].values()
    font = form["/Resources"]["/Font"]["/F1"]
    wrong = {code: text.replace("8", "1") for code, text in PdfFont(font).to_unicode.items()}
    font.update(_pdf({"ToUnicode": _stream(writer, write_cmap(wrong, 2))}))
    writer.write("in.pdf")
    assert "was 1%" in extract_text("in.pdf")
    assert "was 8%" in up.repair_pdf("in.pdf").text


def test_the_signs_of_a_font_that_is_not_text_are_marked_and_listed():
    signs = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    make(fonts=[FONTS[0], signs, FONTS[2]], lines=[[(1, "☂☎")], *LINES[1:]])
    result = up.repair_pdf("in.pdf", "out.pdf")
    assert next(iter(result.fonts.values())) == "symbols"
    assert extract_text("out.pdf").startswith("��")
    assert len(result.report.uncertain) >= 2


def test_a_bullet_is_not_read_as_a_word():
    Path("in.txt").write_text(text := TRUTH + "\n(cid:127) good idea\n(cid:127) new office\n")
    assert up.repair_pdf("in.txt", prior="en").text == text


def test_a_key_that_lost_its_letters_to_an_encoding_is_refused():
    make()
    codes = list(up.repair_pdf("in.pdf").mapping)[:2]
    with pytest.raises(up.InputError, match="UTF-8"):
        up.repair_pdf("in.pdf", known=dict.fromkeys(codes, "?"))


def test_a_damaged_page_is_named():
    def spoil(writer):
        content = writer.pages[1]["/Contents"]
        content._data = content._data[:-4] + bytes(4)

    edited(spoil)
    assert "damaged, and may lack text: 2." in str(up.repair_pdf("in.pdf").report)


@pytest.mark.parametrize(("fonts", "fault"), [(FONTS, "removed"), ([None] * 3, "scrambled")])
def test_a_language_with_no_prior_leaves_its_fonts(fonts, fault, monkeypatch):
    monkeypatch.setattr("unpaired.engines.substitution.initial_labels.SECONDS", 2)
    rng = np.random.default_rng(0)
    syllables = [c + v for c in "kjzvwhy" for v in ("aa", "u", "yi", "o")]
    words = ("".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(500))
    pdf = make(
        "cid", [Flaws(map=fault)] * 3, fonts, [[(0, row)] for row in textwrap.wrap(" ".join(words))]
    )
    run("repair in.pdf -o out.pdf", 3)
    assert Path("out.pdf").read_bytes() == pdf


def test_links_outlines_and_metadata_are_kept_and_a_signature_is_warned_of():
    def decorate(writer):
        writer.add_metadata({"/Title": "Letters", "/Producer": "A press"})
        writer.add_outline_item(title="Second", page_number=1)
        writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="https://example.org"))
        writer.root_object.update(_pdf({"AcroForm": {"SigFlags": 3, "Fields": []}}))

    edited(decorate)
    assert "signature" in run("repair in.pdf -o out.pdf --quiet").stderr
    out = PdfReader("out.pdf")
    assert out.metadata == PdfReader("in.pdf").metadata
    assert out.get_destination_page_number(out.outline[0]) == 1
    assert out.pages[0]["/Annots"][0]["/A"]["/URI"] == "https://example.org"


def test_check_only_reports():
    make(flaws=[Flaws(), Flaws(map="scrambled"), Flaws(map="sound")])
    listing = run("repair in.pdf --check").stdout
    assert listing == "wrongly mapped\tVeraBd\nunmapped\tVera\nsound\tVeraIt\n"
    assert list(Path().iterdir()) == [Path("in.pdf")]


def nested(writer):
    inner = writer.pages[0]["/Resources"]
    for _ in range(40):
        inner = {"XObject": {"X": _stream(writer, b"/X Do", Subtype="/Form", Resources=inner)}}
    writer.pages[0].update(_pdf({"Resources": inner}))


def inflated(writer):
    writer.pages[0]["/Contents"]._data = zlib.compress(bytes(90_000_000), 1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: edited(lambda writer: writer.encrypt("secret")), "encrypted"),
        (lambda: Path("in.pdf").write_bytes(make()[:900]), "damaged"),
        (lambda: Image.new("L", (9, 9)).save("in.pdf"), "no text"),
        (lambda: edited(nested), "limit"),
        (lambda: edited(inflated), "limit"),
    ],
)
def test_a_file_that_will_not_do_is_explained(spoil, message):
    spoil()
    said = run("repair in.pdf -o out.pdf", 2).stderr
    assert "in.pdf" in said
    assert message in said
    assert not Path("out.pdf").exists()


def test_text_cannot_become_a_pdf_and_that_is_said_first(monkeypatch):
    monkeypatch.delattr("unpaired.tasks.repair.model.Diagnosis")
    Path("in.txt").write_text("(cid:12)(cid:13)")
    assert "end it in .txt" in run("repair in.txt -o out.pdf", 2).stderr


def test_the_input_is_never_the_output():
    make()
    with pytest.raises(up.InputError, match="never changed"):
        up.repair_pdf("in.pdf", "./in.pdf")


def test_operations_agree_with_pypdf():
    content = rb"""q /F#31 9.5 Tf % (no
    [(a\(b\051 (c) \n\
d) -.5 <41 4>] TJ BI /W 1 /H 1 /BPC 8 /CS /G ID ( EI T* (e)' Q"""
    writer = PdfWriter()
    page = writer.add_blank_page(9, 9)
    page.update(_pdf({"Contents": _stream(writer, content)}))

    def plain(value):
        if isinstance(value, list):
            return list(map(plain, value))
        return getattr(value, "original_bytes", value)

    theirs = [
        (op, plain(args)) for args, op in page.get_contents().operations if op != b"INLINE IMAGE"
    ]
    assert list(operations(content)) == theirs


@pytest.mark.parametrize("seed", range(5))
def test_a_map_is_read_as_it_was_written(seed):
    rng = np.random.default_rng(seed)
    texts = {
        int(code): str(rng.choice(["a", "ffi", "𝑥", "�"]))
        for code in rng.integers(1 << 16, size=250)
    }
    assert {c: t.decode("utf-16-be") for c, t in read_cmap(write_cmap(texts, 2)).items()} == texts


def test_a_real_paper_is_repaired(data):
    result = up.repair_pdf(data / "pdf/TAMReview.pdf", "out.pdf")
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
