"""The experiments' data from its public sources, checked and kept in the user's cache."""

import gzip
import io
import re
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs
import pooch

from unpaired.core.errors import InputError
from unpaired.core.progress import progress_bar

MOST_BYTES = 1 << 26  # unpacked; the largest file, MNIST's training images, has 47 million


class Source(NamedTuple):
    url: str
    sha256: str
    """Of the content once it is unpacked, which outlasts a change of compression or line ends."""
    unpack: Callable[[bytes], bytes]


def fetch(name: str, progress: bool) -> Path:
    """The cached file for this place in a data folder, downloaded if it is missing or damaged."""
    url, sha256, unpack = SOURCES[name]
    path = platformdirs.user_cache_path("unpaired") / name.removesuffix(".gz")

    def download(url: str, target: str, _: object) -> None:
        """Unpack at once, so that pooch checks and keeps the content."""
        with progress_bar(f"Downloading {path.name}", MOST_BYTES, progress) as bar:
            pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16)(url, target, None)
        Path(target).write_bytes(unpack(Path(target).read_bytes()))

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, sha256, path.name, path.parent, downloader=download))
    except Exception as error:  # each unpacker fails in its own ways on bytes not yet checked
        failed = isinstance(error, OSError) and not isinstance(error, gzip.BadGzipFile)
        raise InputError(
            f"{url}: the download {f'failed ({error})' if failed else 'fails its checksum'}; "
            f"retry, or fetch it yourself, put it at DIR/{name} and give --data DIR"
        ) from None


def _gunzip(data: bytes) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES)


def _latin_1(data: bytes) -> bytes:
    return data.decode("latin-1").replace("\r\n", "\n").encode()


def _freedict(package: bytes) -> bytes:
    """Tab-separated pairs from Debian's package of the dictionary."""
    with tarfile.open(fileobj=io.BytesIO(package[package.rindex(b"\xfd7zXZ\0") :])) as archive:
        member = archive.extractfile("./usr/share/dictd/freedict-eng-spa.dict.dz")
        assert member is not None
        text = _gunzip(member.read()).decode()
    # Phrases are filed under their first word, so a word's own entry is the shortest to say.
    entries = re.findall(r"^(\w+) /(.*)/\n((?:[^/\n]*\n)+)", text, re.MULTILINE)
    senses = {word: body for word, _, body in sorted(entries, key=lambda entry: -len(entry[1]))}
    return "".join(
        f"{word}\t{translation}\n"
        for word, body in sorted(senses.items())
        for translation in re.findall(r"(?:^|^\d+\. |, )([^\W\d]+)(?=,|$)", body, re.MULTILINE)
    ).encode()


_MNIST = {
    "train-images-idx3": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}
_BOOKS = "https://raw.githubusercontent.com/GITenberg"

ORIGIN = "text/en/test/origin-of-species.txt.gz"
QUIXOTE = "text/en/train/don-quixote.txt.gz"
QUIJOTE = "text/es/train/don-quijote.txt.gz"
LEXICON = "lexicon/en-es.tsv"

SOURCES = {
    **{
        f"mnist/{name}-ubyte.gz": Source(
            f"https://ossci-datasets.s3.amazonaws.com/mnist/{name}-ubyte.gz", sha256, _gunzip
        )
        for name, sha256 in _MNIST.items()
    },
    ORIGIN: Source(
        f"{_BOOKS}/On-the-Origin-of-Species-By-Means-of-Natural-Selection--13-Or-the-"
        "Preservation-of-Favoured-Rac__1228/master/1228.txt",
        "f5516af151fcb6c0a31c3fb596f62ab25c8c783a38028501e7d6786b899bf280",
        _latin_1,
    ),
    QUIXOTE: Source(
        f"{_BOOKS}/Don-Quixote_996/master/996.txt",
        "b60c4f1116ac38bfc8b8b6b57a25da10600b1c005f856875d038e4e91568ed42",
        _latin_1,
    ),
    QUIJOTE: Source(
        f"{_BOOKS}/Don-Quijote_2000/master/2000-8.txt",
        "e6120501b5d7a29de7bf545a6d170fd98f94156f6be43c3043042f121867f5d3",
        _latin_1,
    ),
    LEXICON: Source(
        "https://snapshot.debian.org/file/10e2bf262d451b633dd0944d0a8096255372c924",
        "450b4ee763a0e36fff1e554dcea9b623cf73a4b2744f14c198e5156aeb44f99d",
        _freedict,
    ),
}
