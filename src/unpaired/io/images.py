"""Image files and folders of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageOps, UnidentifiedImageError

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, naming

SUFFIXES = {
    ".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"
}  # fmt: skip
FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")  # Pillow runs a program for EPS
MIXED = (
    "there are images both here and in subfolders; keep them in one folder, "
    "or give each sequence a subfolder"
)
_SMALLER = "scale the images down, or save them as one .npy, which may be any size"
DAMAGE = (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, OverflowError)
_TOO_LARGE = f"it is past the limit of {limits.PIXELS:,} pixels; scale it down"


def list_folder(folder: Path) -> list[list[Path]]:
    """The images in natural order: one sequence, or one for each subfolder."""
    entries = entries_of(folder)
    own = list(filter(is_image, entries))
    nested = [list(filter(is_image, entries_of(entry))) for entry in entries if entry.is_dir()]
    if own and any(nested):
        raise InputError(MIXED)
    if not own and not any(nested):
        raise InputError(f"there are no images in this folder ({', '.join(sorted(SUFFIXES))})")
    return [files for files in [own, *nested] if files]


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def read_images(files: list[Path]) -> Array:
    """(items, height, width), with a last axis of 3 if any image is in colour."""
    images: list[Array] = []
    for file in files:
        with naming(file.name):
            images.append(read_image(file))
            if images[-1].shape[:2] != images[0].shape[:2]:
                sizes = ["{1}×{0}".format(*images[at].shape) for at in (-1, 0)]
                raise InputError(
                    f"it is {sizes[0]} pixels but {files[0].name} is {sizes[1]}; "
                    "resize or pad all images to one size"
                )
        limits.check_bytes(images[-1].nbytes * len(files), limits.TABLE_BYTES, _SMALLER)
    if any(image.ndim == 3 for image in images):
        images = [image if image.ndim == 3 else np.dstack([image] * 3) for image in images]
    return np.stack(images)


def read_image(path: Path) -> Array:
    """Grey or RGB pixels from 0 to 255, upright, with white behind anything transparent."""
    with opened(path) as file:
        check_size(*file.size)
        image, frames = ImageOps.exif_transpose(file), getattr(file, "n_frames", 1)
        frames = 1 if file.format == "MPO" else frames  # a camera's JPEG with its previews
    if frames > 1:
        raise InputError(f"it holds {frames} pictures; save each as a file of its own")
    if image.mode.startswith(("I", "F")):
        return np.asarray(image, np.float32) / (1 if image.mode == "F" else 257)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(on_white(image).convert(mode))


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """The image, not yet decoded. Whatever is wrong with it, then or later, is an InputError."""
    try:
        # Given a name, Pillow maps an uncompressed TIFF, and garbles one that is stored turned.
        with path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except DAMAGE as error:
        cause = "it is no image" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"it cannot be read ({cause}); save it as PNG, JPEG or TIFF") from None


def check_size(width: int, height: int) -> None:
    if width * height > limits.PIXELS:
        raise InputError(_TOO_LARGE)


def on_white(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def entries_of(folder: Path) -> list[Path]:
    visible = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))
    return natsorted(visible, key=lambda entry: entry.name, alg=ns.IGNORECASE)
