"""Reading and writing the file, whatever features of the format it uses."""

import io
import re
from pathlib import Path

import pikepdf
import pytest
from pdfminer.high_level import extract_text
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import FreeText, Link
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfgen.canvas import Canvas

import unpaired as up
from commands import run
from pdfs import FONTS, LINES, edited, form_of, make, remapped
from producers import map_of
from repair import rendered, text_of
from typesetting import Flaws, _pdf, _stream
from unpaired.tasks.repair.pdf.document import Pdf

WORDS = "Zebra crossing 1984"
TWO_PAGES = [*LINES[1:5], *[[(0, "")]] * 48, [(0, WORDS)]]


def repair():
    return up.repair_pdf("in.pdf", "out.pdf", prior="en")


def showing(content, change=lambda writer, form, shown: None):
    """A page with this ``content``, in which each ``<words>`` is in a font that has no map."""

    def rewrite(writer):
        form = form_of(writer)
        font = form["/Resources"]["/Font"]["/F0"]
        codes = {text: f"{code:04x}" for code, text in map_of(font).items()}
        del font["/ToUnicode"]

        def shown(text):
            hidden = re.sub(
                r"<([A-Za-z][\w ]*)>", lambda m: f"<{''.join(map(codes.get, m[1]))}>", text
            )
            return hidden.encode("latin-1")

        form.set_data(shown(content))
        change(writer, form, shown)

    return edited(rewrite, make("cid", [Flaws(map="sound")], FONTS[:1], [[(0, WORDS)]]))


def by_graphics_state(writer, form, shown):
    font = form["/Resources"]["/Font"].raw_get("/F0")
    form.update(_pdf({"Resources": {"ExtGState": {"G": {"Font": [font, 10]}}}}))


def inside_its_resources(writer, form, shown):
    font = form["/Resources"]["/Font"]["/F0"]
    form.update(_pdf({"Resources": {"Font": {"F0": dict_of(font)}}}))


def dict_of(dictionary):
    return {key[1:]: dictionary.raw_get(key) for key in dictionary}


def vertical(writer, form, shown):
    form["/Resources"]["/Font"]["/F0"].update(_pdf({"Encoding": "/Identity-V"}))


def by_inheritance(writer, form, shown):
    cmap = _stream(writer, b"begincmap /Identity-H usecmap endcmap", UseCMap="/Identity-H")
    form["/Resources"]["/Font"]["/F0"].update(_pdf({"Encoding": cmap}))


def stamped(writer, form, shown):
    def state(words):
        content = shown(f"BT /F0 10 Tf <{words}> Tj ET")
        return _stream(writer, content, BBox=[0, 0, 99, 20], Resources=form["/Resources"])

    states = {"N": {"On": state(WORDS), "Off": state("Zero")}}
    note = {"Subtype": "/Widget", "Rect": [0, 0, 99, 20], "AS": "/On", "AP": states}
    writer.pages[0].update(_pdf({"Annots": [note]}))


SHOWN = f"BT /F0 10 Tf 40 700 Td <{WORDS}> Tj ET"


@pytest.mark.parametrize(
    "how",
    [
        (f"BI /W 4 /H 1 /BPC 8 /CS /G ID (EI< EI {SHOWN}",),
        (f"BT /G gs 40 700 Td <{WORDS}> Tj ET", by_graphics_state),
        (SHOWN, inside_its_resources),
        (SHOWN, vertical),
        ("", stamped),
        ("BT /F0 -10 Tf -1 0 0 -1 40 700 Tm [<Zebra> -300 <crossing 1984>] TJ ET",),
        ('BT /F0 10 Tf 12 TL 40 700 Td <Zebra> Tj 0 0 <crossing 1984> " ET',),
        ("BT /F0 10 Tf <Zebra> Tj 1 0 0 -1 0 99 Tm <crossing 1984> Tj ET",),
        (f"/x 3 cm Q 1 Tf {SHOWN} (",),
    ],
    ids=["image", "state", "direct", "vertical", "stamp", "minus", "quote", "mirrored", "faulty"],
)
def test_text_is_found_however_it_is_shown(how):
    pdf = showing(*how)
    assert " ".join(repair().text.split()) == WORDS
    assert rendered(Path("out.pdf").read_bytes()) == rendered(pdf)
    assert set(up.repair_pdf("out.pdf").fonts.values()) == {"sound"}


@pytest.mark.parametrize(
    ("actual", "text", "verdict"),
    [("(Horse)", "Horse crossing 1984", "identified"), ("<0102>", WORDS, "partial")],
)
def test_actual_text_is_given_unless_it_is_junk(actual, text, verdict):
    marked = f"/Span << /ActualText {actual} >> BDC <Zebra> Tj EMC"
    showing(f"BT /F0 10 Tf {marked} [-300 <crossing 1984>] TJ ET")
    result = repair()
    assert (result.text.strip(), result.verdict) == (text, verdict)


def test_fonts_that_a_viewer_supplies_are_sound_and_keep_their_spaces_and_pages():
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    canvas, x = Canvas("in.pdf"), 40
    canvas.showPage()
    for word in "Will", "it", "fit,", "Mum?":
        canvas.drawString(x, 700, word)
        x += stringWidth(f"{word} ", "Helvetica", 12)
    fonts = {"Symbol": "ικλµνξο", "ZapfDingbats": "✓✗", "HeiseiMin-W3": "日本語", "Courier": "• a"}
    for at, (font, text) in enumerate(fonts.items()):
        canvas.setFont(font, 12)
        canvas.drawString(40, 600 - 20 * at, text)
    canvas.save()
    result = repair()
    assert result.text == "\n".join(["\fWill it fit, Mum?", *fonts.values(), "\f"])
    assert set(result.fonts.values()) == {"sound"}


@pytest.mark.parametrize(("shift", "name"), [(29, "/Verdana"), (0, "/ArialMT")])
def test_a_font_that_is_not_in_the_file_is_read_by_the_usual_order_of_glyphs(shift, name):
    words, writer = "The description will follow", PdfWriter()
    widths = [x for c in set(words) for x in (ord(c) - shift, [stringWidth(c, "Times-Roman", 1e3)])]
    inner = {"Subtype": "/CIDFontType2", "BaseFont": name, "W": widths}
    font = {"Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H"}
    content = f"BT /F 9 Tf <{''.join(f'{ord(c) - shift:04x}' for c in words)}> Tj ET"
    page = {"Resources": {"Font": {"F": font | {"DescendantFonts": [inner]}}}}
    page["Contents"] = _stream(writer, content.encode())
    writer.add_blank_page(200, 99).update(_pdf(page))
    writer.write("in.pdf")
    assert repair().text.strip() == words


def test_a_cmap_that_only_names_another_divides_the_strings_as_that_does():
    showing(SHOWN, by_inheritance)
    assert Pdf(Path("in.pdf").read_bytes()).text.counts.sum() == len(WORDS)


def test_a_note_with_no_appearance_is_text():
    (writer := PdfWriter()).add_blank_page(99, 99)
    writer.add_annotation(0, FreeText(text=WORDS, rect=(0, 0, 99, 20)))
    writer.write("in.pdf")
    assert repair().text == f"{WORDS}\n\f"


def test_entries_for_codes_that_no_page_shows_are_kept():
    pdf = remapped("/F0", {"w": None}, TWO_PAGES)
    edited(lambda writer: writer.remove_page(1), pdf)
    before = map_of(form_of(PdfReader("in.pdf"))["/Resources"]["/Font"]["/F0"])
    assert list(repair().mapping.values()) == ["w"]
    after = map_of(form_of(PdfReader("out.pdf"))["/Resources"]["/Font"]["/F0"])
    assert "Z" in before.values()
    assert before.items() < after.items()


@pytest.mark.parametrize("revision", [4, 6])
def test_a_file_that_needs_no_password_keeps_its_encryption(revision):
    allowed = pikepdf.Permissions(modify_other=False, print_highres=False)
    with pikepdf.open(io.BytesIO(make(lines=LINES[:3]))) as pdf:
        pdf.save("in.pdf", encryption=pikepdf.Encryption(owner="o", R=revision, allow=allowed))
    repair()
    assert "".join(extract_text("out.pdf").split()) == "".join(text_of(LINES[:3]).split())
    with pikepdf.open("out.pdf", password="o") as pdf:
        assert (pdf.owner_password_matched, pdf.encryption.R, pdf.allow) == (
            True,
            revision,
            allowed,
        )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pdf: pdf.replace(b"startxref", b""),
        lambda pdf: b"A header from a server\r\n" + pdf.replace(b"endobj\n", b"endobj\r\n"),
    ],
)
def test_a_broken_cross_reference_table_is_mended(spoil):
    Path("in.pdf").write_bytes(spoil(make(lines=LINES[:3])))
    repair()
    assert "".join(extract_text("out.pdf").split()) == "".join(text_of(LINES[:3]).split())


def test_a_damaged_page_is_named():
    def spoil(writer):
        content = writer.pages[1]["/Contents"]
        content._data = content._data[:-4] + bytes(4)

    edited(spoil, make(lines=TWO_PAGES))
    assert "damaged, and may lack text: 2." in str(repair().report)


def test_a_map_that_cannot_be_parsed_is_left_and_its_page_named():
    def spoil(writer):
        cmap = _stream(writer, b"1 beginbfrange <0001> <0002> [/a /b] endbfrange")
        form_of(writer)["/Resources"]["/Font"]["/F1"].update(_pdf({"ToUnicode": cmap}))

    edited(spoil)
    assert "damaged, and may lack text: 1." in str(repair().report)
    assert (
        b"[/a /b]"
        in form_of(PdfReader("out.pdf"))["/Resources"]["/Font"]["/F1"]["/ToUnicode"].get_data()
    )


def test_links_outlines_and_metadata_are_kept_and_a_signature_is_warned_of():
    def decorate(writer):
        writer.add_metadata({"/Title": "Letters", "/Producer": "A press"})
        writer.add_outline_item(title="Second", page_number=1)
        writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="https://example.org"))
        writer.root_object.update(_pdf({"AcroForm": {"SigFlags": 3, "Fields": []}}))

    edited(decorate, make(lines=TWO_PAGES))
    assert "signature" in run("repair in.pdf -o out.pdf --quiet").stderr
    out = PdfReader("out.pdf")
    assert out.metadata == PdfReader("in.pdf").metadata
    assert out.get_destination_page_number(out.outline[0]) == 1
    assert out.pages[0]["/Annots"][0]["/A"]["/URI"] == "https://example.org"


def nested(writer):
    inner = writer.pages[0]["/Resources"]
    for _ in range(40):
        inner = {"XObject": {"X": _stream(writer, b"/X Do", Subtype="/Form", Resources=inner)}}
    writer.pages[0].update(_pdf({"Resources": inner}))


def boundless(writer):
    cmap = _stream(writer, b"1 beginbfrange <00000000> <7FFFFFFF> <00000041> endbfrange")
    form_of(writer)["/Resources"]["/Font"]["/F0"].update(_pdf({"ToUnicode": cmap}))


def wide(writer):
    font = form_of(writer)["/Resources"]["/Font"]["/F0"]["/DescendantFonts"][0].get_object()
    font.update(_pdf({"W": [0, 2_000_000_000, 500]}))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: edited(lambda writer: writer.encrypt("secret")), "needs a password"),
        (lambda: Path("in.pdf").write_bytes(make(lines=LINES[:3])[:90]), "damaged"),
        (lambda: Image.new("L", (9, 9)).save("in.pdf"), "no text"),
        *((lambda how=how: edited(how), "limit") for how in (nested, boundless, wide)),
    ],
)
def test_a_file_that_will_not_do_is_explained(spoil, message):
    spoil()
    said = run("repair in.pdf -o out.pdf", 2).stderr
    assert "in.pdf" in said
    assert message in said
    assert not Path("out.pdf").exists()
