"""A page as its lines, however those are known: it is one, XML marks them, or they are found."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError
from unpaired.io.scans import Page
from unpaired.tasks.read.layout.markup import marked_strips
from unpaired.tasks.read.layout.page import strips_of
from unpaired.tasks.read.pages import over_pages, spread_out
from unpaired.tasks.read.strips import Strip

ROWS = 96  # that a line's image is reduced to: three times what the network sees
LOW, WIDE = 200, 5  # an image of so few rows, or so many times wider than high, may be one line
ENOUGH_LINES = 1500  # to learn from; training passes over no more
MAX_PAGES = 96  # that are searched for them, as a book may be mostly pictures
AT_ONCE = 8  # pages that are cut before deciding whether more are needed


class Cut(NamedTuple):
    page: Page
    size: tuple[int, int]
    strips: list[Strip]
    fault: str = ""
    is_given: bool = False
    """Whether the user marked the lines, which are then upright and sure to be writing."""


def cut(page: Page, is_line: bool) -> Cut:
    try:
        grey = page.grey()
        size = grey.shape[1], grey.shape[0]
        given = [_line(grey)] if is_line else page.markup and marked_strips(grey, page.markup)
    except InputError as error:
        return Cut(page, (0, 0), [], str(error))
    return Cut(page, size, given or strips_of(grey), is_given=bool(given))


def is_low(page: Page) -> bool:
    """Whether it has the shape of one line."""
    try:
        height, width = page.grey().shape
    except InputError:
        return True
    return bool(height <= max(LOW, width / WIDE))


def sample(pages: list[Page], first: set[str], are_lines: bool, jobs: int) -> list[Cut]:
    """Enough pages to learn from: those that are named ``first``, and others from all over."""
    order = sorted(spread_out(len(pages)), key=lambda at: pages[at].name not in first)
    order = order[: len(first) + (ENOUGH_LINES if are_lines else MAX_PAGES)]
    step = len(order) if are_lines else AT_ONCE
    cuts: list[Cut] = []
    for lo in range(0, len(order), step):
        batch = [pages[at] for at in order[lo : lo + step]]
        cuts += over_pages(partial(cut, is_line=are_lines), batch, jobs)
        if sum(len(each.strips) for each in cuts) >= ENOUGH_LINES:
            break
    return [cuts[at] for at in np.argsort(order[: len(cuts)])]


def _line(grey: Array) -> Strip:
    height, width = grey.shape
    if width > limits.LINE_LENGTH * height:
        raise InputError(
            f"it is over {limits.LINE_LENGTH} times as wide as high, the limit for a line; split it"
        )
    if height > ROWS:
        size = max(round(width * ROWS / height), 1), ROWS
        grey = np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.LANCZOS))
    if grey.mean() > np.median(grey) < 128:  # the few are the light
        grey = 255 - grey
    x = (np.arange(grey.shape[1]) + 0.5) * width / grey.shape[1]
    return Strip(grey, np.column_stack([x, 0 * x]), np.column_stack([x, 0 * x + height]))
