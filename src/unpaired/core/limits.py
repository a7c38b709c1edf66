"""Every limit past which input is refused. Each is checked before the memory or time is spent."""

from unpaired.core.errors import InputError

MB = 1 << 20

# Bytes, after any unpacking. An .npy is mapped and not read, so it has no limit.
TABLE_BYTES = 2048 * MB
TEXT_BYTES = 256 * MB
MODEL_BYTES = 8192 * MB
PDF_BYTES = 512 * MB
PDF_CONTENT_BYTES = 128 * MB
CODED_TEXT_BYTES = 64 * MB
XML_BYTES = 32 * MB  # of a PAGE or ALTO file, whose tree takes many times that
SPECTROGRAM_BYTES = 1024 * MB  # a million sounds

CELLS = 250_000_000  # of a table, with its short rows filled out; 2 GB as numbers
PIXELS = 80_000_000  # of one image; A3 at 600 dots an inch has 70 million
FRAMES = 10_000  # of a TIFF or a scanned PDF
XML_NESTING = 64
MARKED_LINES = 20_000  # in a PAGE or ALTO file
MARKED_POINTS = 10_000  # in the outline or baseline of one
MARKED_PIXELS = 400_000_000  # of all of them once straightened, however they overlap
LINE_LENGTH = 400  # heights of a line's image, some 700 letters
TRANSCRIPT = 50_000  # characters, of one page
READER_CLASSES = 900  # the beam search keeps one, with its case, in 13 bits
AUDIO_HOURS = 6  # of one recording, whose level is held whole, at 4 bytes a frame
PDF_NESTING = 32
PDF_GLYPHS = 20_000  # different ones, in all the fonts together
PDF_FONT_CODES = 1_000_000  # in the ranges of one font's tables; a whole one has 65,536
PDF_SECONDS = 600  # for one file of a folder

ORDER = 32
CLASSES = 256
LOSS_CELLS = 1 << 24  # classes to the power of the order
CIPHER_SYMBOLS = 10_000
CIPHER_LETTERS = 256  # the kernels keep a letter in a byte
COLUMNS = 5000
VOCABULARY = 5000
VECTOR_WIDTH = 8192
FEATURES = 8192
LAYERS = 64


def check_bytes(size: int, limit: int, fix: str = "split it") -> None:
    if size > limit:
        raise InputError(f"it comes to more than {limit // MB:,} MB, the limit; {fix}")
