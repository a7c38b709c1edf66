from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfWriter

from unpaired import InputError
from unpaired.io.scans import pages_of

PIXELS = np.random.default_rng(0).random((620, 500)) > 0.5


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(*names, image=""):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".xml":
            path.write_text(f'<PcGts><Page imageFilename="{image}"/></PcGts>')
        else:
            Image.new("L", (4, 4)).save(path)


def listed(given):
    return [(page.name, page.markup and page.markup.as_posix()) for page in pages_of(given)]


def pdf(name, pages=1, mode="1"):
    image = Image.fromarray(PIXELS).convert(mode)
    image.save(name, resolution=210, save_all=True, append_images=[image] * (pages - 1))
    return PdfWriter(name)


def test_a_pdf_gives_back_the_pixels_that_were_scanned():
    writer = pdf("book.pdf", 2)
    writer.pages[1].rotate(90)
    writer.add_blank_page(72, 144)
    writer.write("book.pdf")
    pdf("leaf.pdf")
    pages = pages_of(".")
    assert [page.name for page in pages] == ["book-0001", "book-0002", "book-0003", "leaf"]
    assert [page.dpi for page in pages] == [210, 210, 300, 210]
    assert (pages[0].grey() == 255 * PIXELS).all()
    assert (pages[1].grey() == 255 * np.rot90(PIXELS, -1)).all()
    assert pages[2].grey().shape == (600, 300)


def test_a_damaged_pdf_or_page_costs_no_other():
    writer = pdf("a.pdf", 2, "L")
    writer.pages[0]["/Resources"]["/XObject"]["/image"]._data = b"no JPEG"
    writer.add_blank_page(14_000, 14_000)
    writer.write("a.pdf")
    Path("b.pdf").write_bytes(b"%PDF-1.4 and no more")
    (writer := pdf("c.pdf")).encrypt("secret")
    writer.write("c.pdf")
    broken, sound, *others = pages_of(".")
    assert sound.grey().shape == PIXELS.shape
    causes = "cannot be read", "past the limit", "cannot be read", "password"
    for page, cause in zip([broken, *others], causes, strict=True):
        with pytest.raises(InputError, match=cause):
            page.decoded().grey()


def test_a_tiff_that_is_stored_turned_is_upright():
    Image.fromarray(np.uint8(255) * np.rot90(PIXELS)).save("a.tif", tiffinfo={274: 6})
    assert (pages_of("a.tif")[0].grey() == 255 * PIXELS).all()


@pytest.mark.parametrize(("stated", "dpi"), [(300, 300), (72, None), (1, None)])
def test_only_a_plausible_resolution_is_given(stated, dpi):
    Image.new("L", (4, 4)).save("a.png", dpi=(stated, stated))
    assert [page.dpi for page in pages_of(["a.png", PIXELS])] == [dpi, None]


def test_images_find_their_markup():
    files("a.png", "a.xml", "b.jpg", "page/b.xml", "c.png", "alto/c.xml", "d.png", "e.png")
    files("d.alto.xml", "d.page.xml", "d.pdf", image="d.png")
    for name in "e.xml", "mets.xml":
        Path(name).write_text("<mets/>")
    marked = [("a", "a.xml"), ("b", "page/b.xml"), ("c", "alto/c.xml")]
    assert listed(".") == [*marked, ("d", None), ("e", None)]
    assert listed("b.jpg") == marked[1:2]
    assert listed("d.alto.xml") == [("d", "d.alto.xml")]
    assert listed(["a.png", "a.xml", "page", "b.jpg"]) == marked[:2]
    assert pages_of("a.png")[0].decoded().markup == Path("a.xml").read_bytes()


@pytest.mark.parametrize(
    ("named", "image"),
    [
        ("b.png", "gt/b.png"),
        (r"C:\scans\b.png", "b.png"),
        ("images/b.png", "images/b.png"),
        ("b.tif", "gt/b.JPG"),
        ("", "a.png"),
    ],
)
def test_markup_finds_its_image(named, image):
    files("gt/a.xml", image, image=named)
    (page,) = pages_of("gt/a.xml")
    assert page.source.samefile(image)
    assert page.markup == Path("gt/a.xml")


def test_markup_is_for_one_page_of_a_file():
    pdf("book.pdf", 2)
    files("book-0002.page.xml", "other.xml", image="book.pdf")
    files("lost.xml", image="gone.png")
    second, other, lost = pages_of(["book-0002.page.xml", "other.xml", "lost.xml"])
    assert second.frame == 1
    for page, cause in (other, "several pages"), (lost, "'gone.png' is not there"):
        with pytest.raises(InputError, match=cause):
            page.grey()
