"""Each format, against its official schema or the programs that read it."""

import re
import shutil
import subprocess
import sys
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from htrvx.schemas import Validator
from PIL import ExifTags, Image
from pypdf import PdfReader

from unpaired.io.scans import Page
from unpaired.tasks.read.formats import FORMATS, join_pdfs
from unpaired.tasks.read.transcripts import Glyph, Line, Transcript, box_of, spelled

SIZE = (600, 400)
TURNS = [0, 90, 180, 270]
TEXTS = [
    "Waſſer uͤber cafe\u0301 a l'an 1784",
    "Съешь ещё ἄνθρωπος 𐌰𐌹𐍅𐍃 𝔄",
    '<b> & "x" (y) \\ ]]> end',
    " ".join("".join(map(chr, range(at, at + 16))) for at in (0x410, 0x420)),
    " ".join("".join(map(chr, range(at, at + 16))) for at in (0x4E00, 0x4E10)),
]
BLANK = Page("scan", np.full(SIZE[::-1], 255, np.uint8))


def line(text, row=0, joined=False, slope=0, **fields):
    """In a fixed pitch. Capitals and l stand taller, and y hangs lower."""

    def glyph(character, at):
        left, foot = 20 + 16 * at, 60 + 60 * row + round(16 * at * slope)
        top = foot - (28 if character.isupper() or character == "l" else 18)
        return Glyph(character, 0, [left, top, left + 15, foot + 8 * (character == "y")], 0.75)

    found = re.finditer("[^ ]+", text)
    words = [[glyph(c, at) for at, c in enumerate(word[0], word.start())] for word in found]
    return Line(words, joined, **fields)


def planted(slope=0):
    lines = [line(text, row, slope=slope, block=row // 3) for row, text in enumerate(TEXTS)]
    return Transcript("scan", SIZE, lines)


def ink_of(boxes):
    ink = np.zeros(SIZE[::-1], bool)
    for left, top, right, bottom in boxes:
        ink[top:bottom, left:right] = True
    return ink


def scanned(transcript, turn):
    """As if it had lain turned on the scanner. NumPy does the turning."""

    def turned(word):
        ys, xs = np.nonzero(np.rot90(ink_of([box_of(word)]), turn // 90))
        box = [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]
        return [Glyph(spelled(word), 0, box, 0.75)]

    ink = ink_of(box_of(word) for each in transcript.lines for word in each.words)
    image = Image.fromarray(~np.rot90(ink, turn // 90))
    lines = [each._replace(words=list(map(turned, each.words))) for each in transcript.lines]
    return Transcript("scan", image.size, lines, turn), Page("scan", image), ink


def written(name, transcript, page=BLANK):
    return FORMATS[name].write(transcript, page)


def parsed(name, transcript, page=BLANK):
    return ElementTree.fromstring(written(name, transcript, page))


def rendered(document):
    page = pypdfium2.PdfDocument(document)[0]
    return np.asarray(page.render(scale=300 / 72 - 1e-4).to_pil().convert("RGB")).astype(int)


def awkward():
    names = ["1st", "a b", "a_b", "a_b", "block_1", "page", "ſ:𝔄", "", "line_8", "page_word_1"]
    lines = [line("a\0b \ud800 \ufffe <c>", at, name=name) for at, name in enumerate(names)]
    lines += [line("", outline=[(-5, -5), (900, 0), (9, 9)]), line(""), line("x", block=1)]
    lines += [line("y", outline=[(1, 1)], baseline=[(2, 2)])]
    return Transcript("<\1>", SIZE, lines, 270)


@pytest.mark.parametrize("name", ["alto", "page"])
def test_xml_is_valid_by_its_schema(name):
    validator, broken = Validator(name), [line("an en-", 0, True), line("d", 1)]
    for transcript in planted(), awkward(), *(Transcript("", SIZE, x) for x in ([], broken)):
        document = written(name, transcript, BLANK._replace(name='"<&\udc80'))
        assert validator.validate(BytesIO(document)), validator.xmlschema.error_log
    assert not validator.validate(BytesIO(document.replace(b"TextLine", b"Row")))


def test_xml_keeps_the_text_the_blocks_and_the_confidences(tmp_path):
    page = Page("scan", tmp_path / "a & b.tif")
    alto, pagexml, hocr = (parsed(name, planted(), page) for name in ("alto", "page", "hocr"))
    blocks = [TEXTS[:3], TEXTS[3:]]

    assert alto.findtext(".//{*}fileName") == "a & b.tif"
    regions = alto.findall(".//{*}TextBlock")
    assert [region.get("IDNEXT") for region in regions] == [regions[1].get("ID"), None]
    rows = [region.findall("{*}TextLine") for region in regions]
    assert [["".join(e.get("CONTENT", " ") for e in row[1:]) for row in r] for r in rows] == blocks
    for word in alto.iterfind(".//{*}String"):
        assert float(word.get("WC")) == pytest.approx(0.75 ** len(word.get("CONTENT")), abs=0.01)

    assert pagexml.find("{*}Page").get("imageFilename") == "a & b.tif"
    order = [each.get("regionRef") for each in pagexml.iterfind(".//{*}RegionRefIndexed")]
    texts = [pagexml.findall(f".//*[@id='{at}']/{{*}}TextLine/{{*}}TextEquiv") for at in order]
    assert [[text[0].text for text in block] for block in texts] == blocks
    assert {float(text.get("conf")) for block in texts for text in block} == {0.75}

    areas = hocr.findall(".//*[@class='ocr_carea']")
    rows = [area.findall(".//*[@class='ocr_line']") for area in areas]
    assert [["".join(row.itertext()).strip() for row in r] for r in rows] == blocks
    assert rows[0][0].get("title") == "bbox 20 32 499 60; x_wconf 75"


def test_marked_lines_keep_their_ids_and_shapes_within_the_page():
    shapes = {"outline": [(-3, 5), (700, 9), (50, 500)], "baseline": [(0, 7), (5, 8), (601, 7)]}
    transcript = Transcript("scan", SIZE, [line("a"), line("", name="line_1", **shapes)])
    row = parsed("page", transcript).findall(".//{*}TextLine")[1]
    assert row.get("id") == "line_1"
    assert [shape.get("points") for shape in row[:2]] == ["0,5 600,9 50,400", "0,7 5,8 600,7"]
    row = parsed("alto", transcript).findall(".//{*}TextLine")[1]
    assert (row.get("ID"), row.get("BASELINE")) == ("line_1", "0 7 5 8 600 7")


@pytest.mark.parametrize(
    ("turn", "orientation", "baseline"),
    [(90, "90", "30,40 30,20"), (180, "180", "30,20 10,20"), (270, "-90", "10,20 10,40")],
)
def test_xml_says_how_a_scan_is_turned(turn, orientation, baseline):
    transcript = Transcript("", SIZE, [Line([[Glyph("a", 0, [10, 20, 30, 40], 1)]], False)], turn)
    page = parsed("page", transcript).find("{*}Page")
    assert page.get("orientation") == orientation
    assert page.find(".//{*}Baseline").get("points") == baseline
    assert parsed("alto", transcript).find(".//{*}TextBlock").get("ROTATION") == str(turn)
    assert f"textangle {turn}".encode() in written("hocr", transcript)


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ([line("a en¬", 0, True), line("chan⸗", 1, True), line("ter b")], "a enchanter\nb\n"),
        ([line("to¬"), line("day Nord⸗"), line("See")], "to-day\nNord⸗See\n"),
        ([line("e\u0301-", 0, True), line("té")], "e\u0301té\n"),
        ([line("en-", 0, True), line("Note", block=1)], "en-\nNote\n"),
        ([line(""), line("en-", 0, True), line(""), line("b-", 0, True)], "en-\nb-\n"),
    ],
)
def test_a_broken_word_is_joined_within_its_block(lines, text):
    assert written("txt", Transcript("", SIZE, lines)).decode() == text


def test_alto_gives_a_broken_word_as_printed_and_whole():
    words = parsed("alto", Transcript("", SIZE, [line("an en-", 0, True), line("d of", 1)]))
    keys = "CONTENT", "SUBS_TYPE", "SUBS_CONTENT"
    found = [tuple(map(word.get, keys)) for word in words.iterfind(".//{*}String")]
    assert found[1:3] == [("en-", "HypPart1", "end"), ("d", "HypPart2", "end")]


@pytest.mark.parametrize("name", FORMATS)
def test_awkward_text_is_written_and_the_same_each_time(name):
    first, second = (
        re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+", b"", written(name, awkward())) for _ in "12"
    )
    assert first == second


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("slope", [0, 0.05])
def test_a_pdf_is_upright_and_its_text_is_unseen_but_found(turn, slope):
    transcript, page, ink = scanned(planted(slope), turn)
    document = written("pdf", transcript, page)
    assert np.mean((rendered(document)[..., 0] < 128) != ink) < 0.002
    for text in (
        PdfReader(BytesIO(document), strict=True).pages[0].extract_text(),
        pypdfium2.PdfDocument(document)[0].get_textpage().get_text_range(),
    ):
        assert [row.strip() for row in text.splitlines()] == TEXTS


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
@pytest.mark.parametrize(("turn", "slope"), [(0, 0), (90, 0.015)])
def test_poppler_finds_each_word_on_its_ink(turn, slope):
    document = written("pdf", *scanned(planted(slope), turn)[:2])
    command = ["pdftotext", "-bbox", "-r", "300", "-", "-"]
    done = subprocess.run(command, input=document, capture_output=True, check=True)
    assert not done.stderr
    found = ElementTree.fromstring(done.stdout).findall(".//{*}word")
    assert [word.text for word in found] == " ".join(TEXTS).split()
    words = [word for each in planted(slope).lines for word in each.words]
    for element, word in zip(found, words, strict=True):
        box = [float(element.get(side)) for side in ("xMin", "yMin", "xMax", "yMax")]
        margins = (np.array(box) - box_of(word)) * [-1, -1, 1, 1]
        assert np.all((margins > -1) & (margins < [1, 20, 1, 20]))


@pytest.mark.parametrize(
    ("name", "mode", "orientation"),
    [
        ("a.jpg", "RGB", 1),
        ("a.jpg", "L", 1),
        ("a.jpg", "RGB", 6),
        ("a.jpg", "CMYK", 1),
        ("a.png", "P", 1),
        ("a.png", "RGBA", 1),
        ("a.tif", "L", 1),
    ],
)
def test_a_pdf_looks_like_its_scan(tmp_path, name, mode, orientation):
    image = Image.new("RGB", SIZE, "white")
    image.paste((204, 0, 51), (0, 0, 200, 104))
    image = image.convert(mode)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    stored = image.rotate(90, expand=True) if orientation == 6 else image
    stored.save(path := tmp_path / name, exif=exif)
    document = written("pdf", planted(), Page("a", path))
    assert np.abs(rendered(document) - np.asarray(image.convert("RGB"))).mean() < 1
    is_as_stored = name == "a.jpg" and mode != "CMYK" and orientation == 1
    assert (path.read_bytes() in document) == is_as_stored


def test_a_black_and_white_page_is_small_and_as_large_as_its_paper():
    class Fine(Page):
        dpi = 600

    ink = np.tile(ink_of(glyph.box for each in planted().lines for glyph in each.glyphs), (3, 3))
    document = written("pdf", Transcript("", (1800, 1200), []), Fine("a", ~ink))
    assert len(document) < ink.size / 100
    assert pypdfium2.PdfDocument(document)[0].get_size() == pytest.approx((3 * 72, 2 * 72))


def test_pages_are_joined_in_order():
    pages = (written("pdf", Transcript("", SIZE, [line(text)])) for text in TEXTS)
    document = PdfReader(BytesIO(join_pdfs(pages)), strict=True)
    assert [page.extract_text().strip() for page in document.pages] == TEXTS


def test_pdf_libraries_are_not_needed_for_other_formats():
    code = "import sys; sys.modules.update(pikepdf=None, fontTools=None)\n"
    code += "import unpaired.tasks.read.formats"
    subprocess.run([sys.executable, "-c", code], check=True)
