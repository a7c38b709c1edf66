"""Lines of known text, in a face that the recogniser's starting weights never saw."""

import textwrap

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

# A scribe's own shapes for two letters, which only the language can name.
HABITS = str.maketrans("dn", "ծՌ")


def written(text, habits=HABITS, width=48):
    """An image of each line, and its text."""
    font, rows = ImageFont.truetype(findfont("DejaVu Serif"), 30), textwrap.wrap(text, width)
    images = []
    for row in (row.translate(habits) for row in rows):
        image = Image.new("L", (int(font.getlength(row)) + 20, 48), 235)
        ImageDraw.Draw(image).text((10, 5), row, 30, font)
        images.append(image)
    return images, rows


def page_of(images):
    width = max(image.width for image in images)
    rows = [np.pad(image, [(0, 0), (0, width - image.width)], "edge") for image in images]
    return Image.fromarray(np.pad(np.vstack(rows), 90, constant_values=235))
