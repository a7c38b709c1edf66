"""Lines are planted at known places, and must be found there once each, in order."""

from itertools import cycle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from texts import LONG
from unpaired.io.scans import pages_of
from unpaired.tasks.read.layout.page import strips_of, upside_down

SIZE, X_HEIGHT = 22, 12


class Sheet:
    def __init__(self, width=760, height=520):
        self.image = Image.new("L", (width, height), 255)
        self.draw, self.words, self.lines = ImageDraw.Draw(self.image), cycle(LONG.split()), []

    def write(self, x, baseline, text, size=SIZE):
        font = ImageFont.load_default(size)
        self.draw.text((x, baseline), text, 0, font, "ls")
        along = x + np.linspace(0.05, 0.95, 8) * font.getlength(text)
        self.lines.append(
            np.column_stack([along, 0 * along + baseline - X_HEIGHT / 2 * size / SIZE])
        )

    def prose(self, x, baseline, width, lines, pitch=28):
        font = ImageFont.load_default(SIZE)
        for at in range(lines):
            text = " ".join(next(self.words) for _ in range(width // 30))
            while font.getlength(text) > width:
                text = text[:-1]
            self.write(x, baseline + at * pitch, text.strip())
        return self

    def check(self, strips=None, within=0.5 * X_HEIGHT):
        strips = strips_of(np.asarray(self.image)) if strips is None else strips
        assert len(strips) == len(self.lines)
        for strip, points in zip(strips, self.lines, strict=True):
            distances = np.linalg.norm((strip.top + strip.bottom) / 2 - points[:, None], axis=2)
            assert distances.min(axis=1).max() < within * max(len(strip.pixels) / 38, 1)
            assert (np.diff(distances.argmin(axis=1)) > 0).all()
        return strips

    def turn(self, degrees):
        before = np.array(self.image.size) / 2
        self.image = self.image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        after = np.array(self.image.size) / 2
        self.lines = [(line - before) @ [[cos, -sin], [sin, cos]] + after for line in self.lines]


def columns():
    sheet = Sheet()
    sheet.write(150, 60, "A heading over both", 2 * SIZE)
    sheet.prose(30, 120, 330, 10).prose(390, 131, 330, 9).prose(30, 450, 690, 2)
    return sheet


def test_columns_are_read_one_after_the_other():
    assert [strip.block for strip in columns().check()] == [0] + [1] * 10 + [2] * 9 + [3] * 2


@pytest.mark.parametrize(("degrees", "is_inverted"), [(7, 0), (-90, 0), (93, 1), (180, 1)])
def test_a_turned_page_is_cut_along_its_lines(degrees, is_inverted):
    (sheet := columns()).turn(degrees)
    strips = strips_of(np.asarray(sheet.image))
    assert sheet.check(upside_down(strips) if is_inverted else strips)[-1].block == 3


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_table_is_read_across_and_without_its_rules(is_ruled):
    sheet = Sheet(760, 380)
    for row in range(10):
        for x, text in (40, "Name of the " + next(sheet.words)), (300, "some"), (600, f"{row + 1}"):
            sheet.write(x, 50 + 30 * row, text)
        sheet.lines[-3:] = [np.vstack([cell[[0, -1]] for cell in sheet.lines[-3:]])]
        sheet.lines[-1] = sheet.lines[-1][:-1]
        for left, right in [(32, 292), (292, 592), (592, 700)] * is_ruled:
            sheet.draw.rectangle([left, 28 + 30 * row, right, 58 + 30 * row], outline=0)
    for strip in sheet.check():
        assert strip.pixels[:, (strip.top[:, 0] > 480) & (strip.top[:, 0] < 560)].min() > 240


def test_curved_lines_that_touch_are_followed():
    sheet = Sheet(760, 400).prose(30, 80, 690, 12, pitch=21)
    y, x = np.indices((400, 760))
    bent = ndimage.map_coordinates(sheet.image, [y - 20 * np.sin(x / 110), x], order=1, cval=255)
    sheet.image = Image.fromarray(bent)
    for line in sheet.lines:
        line[:, 1] += 20 * np.sin(line[:, 0] / 110)
    sheet.check()


def test_borders_pictures_specks_and_the_facing_page_give_no_line():
    sheet, rng = Sheet(760, 640), np.random.default_rng(0)
    sheet.write(330, 50, "17")
    sheet.prose(70, 100, 560, 6).prose(70, 470, 560, 5)
    sheet.prose(690, 110, 200, 16).lines[-16:] = []
    sheet.draw.rectangle([0, 0, 24, 640], 20)
    sheet.draw.line([70, 64, 630, 66], 0, 2)
    picture = ndimage.gaussian_filter(rng.normal(size=(150, 300)), 3) > 0.04
    sheet.image.paste(Image.fromarray(picture), (200, 275))
    sheet.draw.point(rng.integers(640, size=200).tolist(), 0)
    light = np.linspace(0.65, 0.9, 760) + rng.normal(0, 0.01, (640, 760))
    sheet.image = Image.fromarray((light * (40 + 0.84 * np.asarray(sheet.image))).astype(np.uint8))
    assert sheet.check()[1].top[:, 0].max() < 660


def test_a_title_may_be_many_times_the_size_of_the_text():
    sheet = Sheet(760, 420)
    sheet.write(60, 150, "Gazette", 7 * SIZE)
    strips = sheet.prose(30, 220, 690, 7).check(within=X_HEIGHT)
    assert len(strips[0].pixels) == 64


def test_an_initial_opens_the_first_of_its_lines():
    sheet = Sheet(760, 300).prose(105, 50, 615, 3).prose(30, 134, 690, 5)
    sheet.draw.text((26, 106), "H", 0, ImageFont.load_default(100), "ls")
    first, second, *_ = strips_of(np.asarray(sheet.image))
    initial = first.pixels[:, first.top[:, 0] < 90] < 128
    assert initial.any(axis=1).sum() == pytest.approx(1.5 * X_HEIGHT, abs=3)
    assert second.top[0, 0] > 85


def test_a_strip_keeps_its_own_grey_and_nothing_of_its_neighbours():
    sheet = Sheet(760, 200).prose(30, 50, 690, 5, pitch=25)
    alone = Sheet(760, 200)
    alone.prose(30, -100, 690, 2).prose(30, 100, 690, 1)
    pixels = sheet.check()[2].pixels
    assert len(pixels) == pytest.approx(3.2 * X_HEIGHT, rel=0.15)
    assert len(np.unique(pixels)) > 100
    assert (255.0 - pixels).sum() == pytest.approx((255.0 - np.asarray(alone.image)).sum(), 0.04)


def test_a_negative_gives_dark_on_light():
    sheet = Sheet(760, 200).prose(30, 50, 690, 4)
    sheet.image = ImageOps.invert(sheet.image)
    assert all(np.median(strip.pixels) > 240 for strip in sheet.check())


@pytest.mark.parametrize("text", ["Finis", "one short line"])
def test_a_few_words_are_enough(text):
    (sheet := Sheet(300, 200)).write(60, 100, text)
    sheet.check()


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (40, 40), (200, 200)])
def test_blank_paper_gives_nothing_and_noise_does_no_harm(shape):
    rng = np.random.default_rng(0)
    for shade in 0, 255, rng.normal(200, 4, shape):
        assert strips_of(np.full(shape, shade).astype(np.uint8)) == []
    for share in 0.02, 0.3, 0.6:
        strips_of(np.uint8(255) * (rng.random(shape) > share))


@pytest.mark.parametrize(
    ("name", "lines"),  # counted by eye by a model, or in the transcription
    [
        ("cases/read/table.png", 43),
        ("cases/read/old-bailey/58.jpg", 52),
        ("data/scans/kant-1784/20.jpg", 31),
    ],
)
def test_real_pages_have_their_lines(data, name, lines):
    assert len(strips_of(pages_of(data.parent / name)[0].grey())) == lines
