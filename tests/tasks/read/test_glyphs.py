import json
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_sample_image

import unpaired as up
from commands import run
from printing import Script, printed
from read import error
from texts import LONG, SHORT
from unpaired.core import modelfile
from unpaired.io.scans import pages_of
from unpaired.tasks.read.model import Transcription
from unpaired.tasks.read.transcripts import Glyph, Line, Transcript

SCRIPT = Script(7)
NUMBERED = LONG.replace(". ", " in 1884. ", 12)


def page_of(text, lines=12):
    return next(printed(text, SCRIPT, 1, lines))


@pytest.fixture(scope="module")
def book():
    return [list(side) for side in zip(*printed(NUMBERED, SCRIPT, 0, lines=26), strict=True)]


@pytest.fixture(scope="module")
def reader(book):
    return up.PageReader("en").fit(book[0])


@pytest.fixture(scope="module")
def fresh():
    return page_of(SHORT)


@pytest.fixture
def saved(reader, fresh, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader.save("m.model")
    Path("in").mkdir()
    fresh[0].save("in/good.png")


def test_an_invented_alphabet_is_read(reader, book):
    texts = reader.predict(book[0])
    assert error(texts, book[1], "spaced") < 0.02
    assert error(texts, book[1], "text") < 0.05
    assert reader.report_.verdict == "identified"


def test_digits_are_marked_and_can_be_named(reader, book):
    assert "".join(reader.predict(book[0])).count("����") >= 8
    results = list(Transcription(reader, pages_of(book[0])))
    words = (word for result in results for line in result.transcript.lines for word in line.words)
    year = next(word for word in words if [glyph.text for glyph in word[:4]] == ["�"] * 4)
    known = {glyph.group: digit for glyph, digit in zip(year, "1884", strict=False)}
    assert set(known) <= set(reader.report_.uncertain)
    named = up.PageReader("en", jobs=1).fit(book[0], known=known)
    assert "".join(named.predict(book[0])).count("1884") >= 8


def bordered(image):
    image = ImageOps.expand(image, (0, 0, 0, 500), 200)
    image.paste(Image.fromarray(load_sample_image("china.jpg")), (400, image.height - 520))
    ImageDraw.Draw(image).rectangle((20, 20, image.width - 20, image.height - 20), None, 0, 5)
    return image


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        ImageOps.invert,
        bordered,
        lambda image: ImageOps.colorize(image, "navy", "wheat"),
        lambda image: image.resize((2 * image.width, 2 * image.height)),
        lambda image: np.asarray(image) / 255,
        lambda image: np.asarray(image).astype(np.uint16) * 257,
    ],
)
def test_a_new_page_is_read_however_it_was_scanned(reader, fresh, change):
    assert error(reader.predict(change(fresh[0])), [fresh[1]], "spaced") < 0.06


def test_a_word_broken_at_a_line_end_is_joined():
    def line(text, joined=False):
        return Line([[Glyph(c, 0, [0, 0, 1, 1], 1) for c in w] for w in text.split()], joined)

    lines = [
        line("an en-", True),
        line("chant-", True),
        line("er to-"),
        line("day came -"),
        line("<b>"),
    ]
    page = Transcript("<p>", (9, 9), lines)
    assert page.text == "an enchanter\nto-day\ncame -\n<b>\n"


def test_hocr_boxes_hold_the_ink(reader, fresh):
    root = ElementTree.fromstring(reader.predict_hocr(fresh[0])[0])
    words = [node for node in root.iter() if node.get("class") == "ocrx_word"]
    assert abs(len(words) - len(fresh[1].split())) < 8
    dark = np.asarray(fresh[0]) < 70
    outside = dark.copy()
    for word in words:
        left, top, right, bottom = map(int, word.get("title").split(";")[0].split()[1:])
        outside[top:bottom, left:right] = False
    assert outside.sum() < 0.03 * dark.sum()


def png_header(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), b"IDAT"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def test_bad_pages_are_named_and_cost_the_others_nothing(saved, reader, fresh):
    Image.new("L", (900, 900), 250).save("in/blank.png")
    Image.fromarray(load_sample_image("flower.jpg")).save("in/photo.jpg")
    page_of(up.load_prior("it:text").sample(900, seed=0))[0].save("in/italian.png")
    Path("in/cut.png").write_bytes(Path("in/good.png").read_bytes()[:5000])
    Path("in/huge.png").write_bytes(png_header(9000))
    fresh[0].save("in/two.tif", save_all=True, append_images=[fresh[0]])
    result = run("apply m.model in -o out --report out/r.html --json")
    written = sorted(path.stem for path in Path("out").glob("*.txt"))
    assert written == ["good", "two-0001", "two-0002"]
    assert Path("out/two-0002.txt").read_text() == reader.predict(fresh[0])[0]
    assert json.loads(result.stdout)["verdict"] == "partial"
    for name in (
        "blank.png",
        "photo.jpg",
        "italian.png",
        "cut.png",
        "huge.png: it is past the limit",
    ):
        assert name in result.stderr
    run("apply m.model in/italian.png", 3)
    assert "cut.png" in run("apply m.model in/cut.png", 2).stderr
    with pytest.warns(UserWarning, match="cut.png"):
        assert reader.predict("in/cut.png") == [""]


def test_the_command_reads_and_refuses(book, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book[0][0].save("a.tif", save_all=True, append_images=book[0][1:2])
    run("read a.tif --prior en -o out --save m.model")
    assert error([Path("out/a-0002.txt").read_text()], book[1][1:2], "spaced") < 0.05
    monkeypatch.setattr("unpaired.engines.substitution.initial_labels.SECONDS", 2)
    run("read a.tif --prior de --method glyphs -o wrong", 3)
    Image.new("L", (600, 600), 255).save("blank.png")
    assert "blank.png" in run("read blank.png --prior en --report r.html", 3).stderr


def test_pages_of_one_name_keep_apart(tmp_path):
    for name in "a.png", "A.jpg", "a~2.png":
        Image.new("L", (4, 4)).save(tmp_path / name)
    assert len({page.name.lower() for page in pages_of(tmp_path)}) == 3


@pytest.mark.parametrize(
    ("prior", "pages", "message"),
    [
        ("en", [], "no pages"),
        ("en", 7, "must be files"),
        (up.NGramPrior().fit("abab"), np.eye(9), "spaces"),
    ],
)
def test_bad_input_is_explained(prior, pages, message):
    with pytest.raises(up.InputError, match=message):
        up.PageReader(prior).fit(pages)


def test_a_real_book_is_read(data):
    pages = sorted((data / "scans/colonial-florida").glob("*.png"))[8:11]
    texts = up.PageReader("en", method="glyphs").fit(pages).predict(pages)
    assert error(texts, [page.with_suffix(".txt").read_text() for page in pages], "spaced") < 0.02


def test_an_encoding_is_said_to_have_no_effect_on_pages(saved):
    assert "--encoding has no effect" in run("apply m.model in --encoding cp1252").stderr
    assert "no effect" not in run("apply m.model in --jobs 1").stderr


@pytest.mark.parametrize("name", ["means", "counts", "confidence", "bearings", "origin", "axes"])
def test_arrays_that_do_not_match_never_reach_the_kernels(saved, name):
    with modelfile.read("m.model") as whole:
        arrays = {**whole.arrays, name: whole.arrays[name][1:]}
    modelfile.write("m.model", whole._replace(arrays=arrays))
    with pytest.raises(up.InputError, match=f"m.model: the file is damaged .its {name}"):
        up.load("m.model")
