"""A scan as a PDF's image: CCITT Group 4 if it is black and white, and otherwise JPEG."""

from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import STRIPBYTECOUNTS, STRIPOFFSETS, TiffImageFile

from unpaired.io import images
from unpaired.io.scans import Page
from unpaired.tasks.read.formats.pdf.objects import Stream

QUALITY = 90  # of JPEG: thin strokes stay sharp, at a fraction of the lossless size
_JPEG_SIDE = 65_500  # the longest that libjpeg writes
_SPACES = {"1": "/DeviceGray", "L": "/DeviceGray", "RGB": "/DeviceRGB"}


def picture_of(page: Page) -> Stream:
    """The same way up as ``page.grey()``."""
    source = page.source
    if isinstance(source, Path) and images.is_image(source):
        with images.opened(source) as image:
            image.seek(page.frame)
            is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            if image.format in ("JPEG", "MPO") and image.mode in _SPACES and is_upright:
                return _stream(image, source.read_bytes(), "/DCTDecode")
            if _may_have_colour(image):
                return _compressed(images.on_white(ImageOps.exif_transpose(image)).convert("RGB"))
    elif isinstance(source, Image.Image) and _may_have_colour(source):
        return _compressed(images.on_white(source).convert("RGB"))
    return _compressed(Image.fromarray(page.grey()))


def _may_have_colour(image: Image.Image) -> bool:
    return Image.getmodebase(image.mode) != "L"


def _compressed(image: Image.Image) -> Stream:
    colours = image.getcolors(2)
    if colours and {colour for _, colour in colours} <= {0, 255, (0, 0, 0), (255, 255, 255)}:
        return _fax(image.convert("1", dither=Image.Dither.NONE))
    if max(image.size) > _JPEG_SIDE:
        image = image.resize((min(image.width, _JPEG_SIDE), min(image.height, _JPEG_SIDE)))
    image.save(file := BytesIO(), "JPEG", quality=QUALITY)
    return _stream(image, file.getvalue(), "/DCTDecode")


def _fax(image: Image.Image) -> Stream:
    """Pillow writes Group 4 only inside a TIFF, so this is the one strip of such a file."""
    image.save(
        file := BytesIO(), "TIFF", compression="group4", strip_size=image.width * image.height
    )
    file.seek(0)
    tags = TiffImageFile(file).tag_v2
    (start,), (length,) = tags[STRIPOFFSETS], tags[STRIPBYTECOUNTS]
    stream = _stream(image, file.getvalue()[start : start + length], "/CCITTFaxDecode")
    parameters = {"/K": -1, "/Columns": image.width, "/Rows": image.height, "/BlackIs1": True}
    stream.entries["/DecodeParms"] = parameters
    return stream


def _stream(image: Image.Image, data: bytes, compression: str) -> Stream:
    entries: dict[str, Any] = {
        "/Type": "/XObject",
        "/Subtype": "/Image",
        "/Width": image.width,
        "/Height": image.height,
        "/ColorSpace": _SPACES[image.mode],
        "/BitsPerComponent": 1 if image.mode == "1" else 8,
        "/Filter": compression,
    }
    return Stream(data, entries)
