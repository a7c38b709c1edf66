"""Train the network that ``repair`` knows glyphs by, and write it into the package.

    python scripts/build_shapes.py FOLDER

FOLDER has a folder for each of the Debian packages below, unpacked: for each NAME, run
`apt-get download fonts-NAME` and `dpkg -x fonts-NAME_*.deb FOLDER/fonts-NAME`. Pillow needs Raqm.
The typefaces that benchmarks/repair.py sets its PDFs in are left out, and so are their clones.
"""

import argparse
import io
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from fontTools.agl import toUnicode
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from PIL import Image, ImageDraw, ImageFont

from unpaired.tasks.repair.shapes.features import BASELINE, CELL, EM, INDENT, Features
from unpaired.tasks.repair.shapes.network import HAN, OTHER_LETTER, SIGN, WEIGHTS

PACKAGES = """
    adf-accanthis adf-baskervald adf-berenis adf-gillius adf-ikarius adf-irianis adf-libris
    adf-romande adf-switzera adf-tribun adf-universalis adf-verana anonymous-pro arkpandora b612
    beteckna cabin cantarell cardo century-catalogue clear-sans cmu comfortaa comic-neue
    courier-prime crosextra-caladea crosextra-carlito dancingscript dejavu-core dejavu-extra
    ebgaramond farsiweb firacode font-awesome gargi gfs-artemisia gfs-didot gfs-neohellenic go
    hosny-amiri inconsolata inter ipafont-mincho jetbrains-mono junicode kacst-one karla
    kaushanscript lato league-spartan linuxlibertine lobstertwo lohit-beng-bengali lohit-deva
    lohit-gujr lohit-taml lohit-telu manrope nafees nakula ocr-a ocr-b oldstandard opensymbol
    oxygen paktype paratype play quicksand roboto-slab roboto-unhinted sahadeva samyak-deva sarai
    sil-abyssinica sil-andika sil-annapurna sil-charis sil-doulos sil-ezra sil-gentiumplus
    sil-harmattan sil-lateef sil-padauk sil-scheherazade stix symbola tlwg-garuda-ttf
    tlwg-norasi-ttf tuffy vollkorn wqy-microhei yanone-kaffeesatz
"""
FACES = 6  # of a package, so that a family of many weights does not outweigh the rest
RICH = {"cmu": 20, "paratype": 12, "dejavu-extra": 10, "arkpandora": 10, "stix": 34}
EPOCHS = 14
BATCH = 256
HIDDEN = (448, 256)
JOINER = "\u200d"
VIRAMA = "\u094d"
PRIVATE = 0xF0000  # where glyphs that have no character are given one, so that they can be drawn
VARIANTS = 10  # the most of one Arabic letter in a face


def between(*ranges: tuple[int, int]) -> list[str]:
    points = (point for lo, hi in ranges for point in range(lo, hi + 1))
    return [chr(point) for point in points if unicodedata.category(chr(point))[0] in "LMNPS"]


COMMON = string.ascii_letters + string.digits + string.punctuation
MARKS = "¡§©«®°¶·»¿–—‘’‚“”„‹›†‡•…№™¢£¥€₽₹¹²³¼½¾‰±−≠≈≤≥√∞←→ªº´¨ˆ˜¸ˇ˘˙˚¯˝˛"
LATIN = [c for c in between((0xC0, 0x17E), (0x218, 0x21B)) if c not in "ĲĳĸĿŀŉ"]
VIETNAMESE = [*"ƠơƯư", *between((0x1EA0, 0x1EF9))]
GREEK = [c for c in between((0x386, 0x3CE)) if c.isalpha()]
CYRILLIC = between((0x401, 0x45F), (0x490, 0x491))
LIGATURES = {"ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ffi": "ﬃ", "ffl": "ﬄ"}
UNCODED_LIGATURES = ["ti", "tt", "ft", "tf", "tti", "Th"]  # common fonts have them; Unicode not
ARABIC = [*between((0x621, 0x63A), (0x641, 0x64A)), *"ٹپچڈڑژکگںھۀہۂیےۓ", "لا", "لأ", "لإ", "لآ"]
ARABIC_MARKS = [*"،؛؟۔ـ", *between((0x64B, 0x652), (0x660, 0x669), (0x6F0, 0x6F9))]
DEVANAGARI = [c for c in between((0x901, 0x94D), (0x964, 0x96F)) if c not in "ऄऌऍऎऒऩऱऴऺऻऽॄॅॆॊ"]
CONSONANTS = between((0x915, 0x928), (0x92A, 0x930), (0x932, 0x932), (0x935, 0x939))
HALF_FORMS = [c + VIRAMA for c in CONSONANTS if c not in "ङछटठडढदरह"]
PAIRS = "कष जञ तत कत दद दध दव दय दम दभ टट टठ डड षट षठ शव शच नन हम हय"
CONJUNCTS = [
    *(f"{c}{VIRAMA}र" for c in "कखगघजटडतथदधपफबभमवशसह"),
    *map(VIRAMA.join, PAIRS.split()),
    *(c + "\u093c" for c in "कखगजडढफ"),
    *("क्ष्", "त्त्", "रु", "रू", "हृ", "दृ", "ें", "ैं", "ों", "ौं", "ीं"),
]
CHARACTERS = [
    *COMMON,
    *MARKS,
    *LATIN,
    *VIETNAMESE,
    *GREEK,
    *CYRILLIC,
    *LIGATURES,
    *UNCODED_LIGATURES,
    *ARABIC,
    *ARABIC_MARKS,
    *DEVANAGARI,
    *HALF_FORMS,
    *CONJUNCTS,
]
# What stands for each class of everything else, and the most that one face gives of it.
OTHERS = {
    HAN: (between((0x3041, 0x30FF)) * 30 + between((0x4E00, 0x9FA5), (0xAC00, 0xC000)), 2500),
    OTHER_LETTER: (
        between((0x531, 0x586), (0x5D0, 0x5EA), (0x985, 0xE4E), (0x1000, 0x135A)),
        250,
    ),
    SIGN: (
        between((0x2194, 0x23FF), (0x2460, 0x2BFF)) + list(map(chr, range(0xF000, 0xF300))),
        220,
    ),
}
CLASSES = [*CHARACTERS, *OTHERS]


class Sample(NamedTuple):
    label: str
    text: str
    features: list[str] | None = None
    """Of OpenType. With any, even none, the text is shaped."""
    scale: float = 1.0
    tracking: float = 0.0
    """Ems by which each letter is set into the one before."""


def samples_of(has: set[str], rng: np.random.Generator) -> Iterator[Sample]:
    """What to draw in a face that ``has`` these characters."""
    for label in CHARACTERS:
        if not set(label) <= has:
            continue
        if label in ARABIC:
            forms = label, JOINER + label, label + JOINER, JOINER + label + JOINER
            yield from (Sample(label, form, []) for form in forms * 2)
        elif label in HALF_FORMS:
            yield from [Sample(label, label + JOINER, [])] * 8
        elif label in CONJUNCTS:  # vowel signs have no width, and so fall into place unshaped
            yield from [Sample(label, label, [] if label[0].isalpha() else None)] * 8
        elif label in LIGATURES and LIGATURES[label] in has:
            yield from [Sample(label, LIGATURES[label])] * 2
        elif len(label) > 1:
            yield Sample(label, label, ["liga", "dlig"])
            yield Sample(label, label, tracking=rng.uniform(0.02, 0.09))
        elif label in DEVANAGARI or label in ARABIC_MARKS:
            yield from [Sample(label, label)] * (10 if label in DEVANAGARI else 3)  # few faces do
        elif label in VIETNAMESE or label in LATIN:
            yield from [Sample(label, label)] * (rng.random() < 0.7)
        else:
            yield from [Sample(label, label)] * (1 + (label in COMMON))
        if label.isascii() and label.isdecimal() and label in has:
            yield Sample(label, label, ["onum"])
        if label in string.ascii_lowercase and rng.random() < 0.1:
            yield Sample(label, label.upper(), scale=rng.uniform(0.7, 0.82))  # a small capital
    for label, (characters, most) in OTHERS.items():
        own = [character for character in characters if character in has]
        times = min(most, len(own) if len(own) > 80 or label != SIGN else len(own) // 3)
        yield from (Sample(label, own[at]) for at in rng.permutation(len(own))[:times])


def with_variants(path: Path, rng: np.random.Generator) -> tuple[bytes, list[Sample]]:
    """The face, with a code for each other form of an Arabic letter, such as half a lam-alef."""
    font, by_letter, samples = TTFont(path, fontNumber=0), defaultdict(list), []
    for name in rng.permutation(font.getGlyphOrder()).tolist():
        if "." in name and toUnicode(name) in ARABIC:
            by_letter[toUnicode(name)].append(name)
    if not by_letter:
        return path.read_bytes(), []
    table = CmapSubtable.newSubtable(12)
    table.platformID, table.platEncID, table.language = 3, 10, 0
    table.cmap = dict(font.getBestCmap())
    for letter, names in by_letter.items():
        for name in sorted(names, key=lambda name: not re.search("Alf|Alef|Lam", name))[:VARIANTS]:
            table.cmap[code := PRIVATE + len(samples)] = name
            samples += [Sample(letter, chr(code))] * (4 if letter in "لاأإآ" else 1)
    font["cmap"].tables = [table]
    font.save(buffer := io.BytesIO())
    return buffer.getvalue(), samples


def drawn(fonts: list[ImageFont.FreeTypeFont], sample: Sample, rng: np.random.Generator):
    """At twice the size and then reduced, and a little wider, bolder or more slanted."""
    image, origin = Image.new("L", (2 * CELL, 2 * CELL)), (2 * INDENT, 2 * BASELINE)
    pen, (x, y), (plain, shaping) = ImageDraw.Draw(image), origin, fonts
    if sample.features is not None:
        pen.text(origin, sample.text, 255, shaping, anchor="ls", features=sample.features)
    else:
        for character in sample.text:
            pen.text((x, y), character, 255, plain, anchor="ls")
            x += plain.getlength(character) - 2 * EM * sample.tracking
    high = sample.scale * rng.lognormal(0, 0.02)
    wide, slant = sample.scale * rng.lognormal(0, 0.07), rng.normal(0, 0.02)
    slant += 0.2 * (rng.random() < 0.08)
    shift = rng.uniform(-1, 1, 2)
    to_source = (
        *(2 / wide, 2 * slant, 2 * (INDENT - INDENT / wide - slant * BASELINE) + shift[0]),
        *(0, 2 / high, 2 * (BASELINE - BASELINE / high) + shift[1]),
    )
    small = image.transform((CELL, CELL), Image.AFFINE, to_source, Image.BILINEAR)
    return np.asarray(small) > rng.uniform(20, 150)


def faces_in(folder: Path, rng: np.random.Generator) -> Iterator[Path]:
    for package in PACKAGES.split():
        found = (folder / f"fonts-{package}").rglob("*.[ot]t[fc]")
        paths = {path.stem: path for path in sorted(found) if not path.is_symlink()}
        # These draw other shapes under the letters' codes.
        odd = ("Initials", "_I", "_K", "SC", "Caps", "Outline", "OCRBE", "OCRBX", "Colored")
        stems = [stem for stem in paths if not any(part in stem for part in odd)]
        assert stems, f"{package} is missing"
        yield from (paths[stem] for stem in rng.permutation(stems)[: RICH.get(package, FACES)])


def examples(folder: Path, rng: np.random.Generator) -> tuple[Features, np.ndarray, np.ndarray]:
    """Every sample's features, the height of its face's tall letters, and its class."""
    found, talls, labels = [], [], []
    for path in faces_in(folder, rng):
        has = set(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ()))
        data, variants = with_variants(path, rng)
        fonts = [
            ImageFont.truetype(io.BytesIO(data), 2 * EM, layout_engine=way)
            for way in ImageFont.Layout
        ]
        samples = [*samples_of(has, rng), *variants]
        pairs = [(sample.label, drawn(fonts, sample, rng)) for sample in samples]
        if not (pairs := [(label, picture) for label, picture in pairs if picture.any()]):
            continue
        found.append(features := Features.of(np.array([picture for _, picture in pairs])))
        is_plain = np.array([label.isascii() and label.isalnum() for label, _ in pairs])
        talls += [Features(*(part[is_plain] for part in features)).tall] * len(pairs)
        labels += [CLASSES.index(label) for label, _ in pairs]
    every = Features(*map(np.vstack, zip(*found, strict=True)))
    return every, np.array(talls)[:, None], np.array(labels)


def trained(features: Features, talls: np.ndarray, labels: np.ndarray, rng: np.random.Generator):
    """By logit adjustment (Menon and others, 2021), so that its outputs assume no prior."""
    inputs = Features(*(part[:1] for part in features)).inputs(1.0).shape[1]
    network = torch.nn.Sequential(
        torch.nn.Linear(inputs, HIDDEN[0]),
        torch.nn.ReLU(),
        torch.nn.Linear(*HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Linear(HIDDEN[1], len(CLASSES)),
    )
    shares = torch.tensor(np.bincount(labels) / len(labels), dtype=torch.float32).log()
    batches = len(labels) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, EPOCHS * batches)
    for epoch in range(EPOCHS):
        total = 0.0
        for rows in np.array_split(rng.permutation(len(labels)), batches):
            tall = talls[rows] * rng.lognormal(0, 0.05, (len(rows), 1))
            batch = torch.from_numpy(Features(*(part[rows] for part in features)).inputs(tall))
            kept = rng.random(batch[:, :-5].shape, np.float32) > 0.1  # dropout, of the edges alone
            batch[:, :-5] *= torch.from_numpy(kept) / 0.9
            target = torch.from_numpy(labels[rows])
            loss = torch.nn.functional.cross_entropy(network(batch) + shares, target)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"Epoch {epoch + 1}: {total / batches:.3f} nats", flush=True)
    return network


def write(network: torch.nn.Sequential) -> None:
    arrays = {}
    for at, layer in enumerate(network[::2]):
        arrays[f"weights{at}"] = layer.weight.detach().numpy().T.astype(np.float16)
        arrays[f"biases{at}"] = layer.bias.detach().numpy().astype(np.float16)
    np.savez_compressed(WEIGHTS, classes=CLASSES, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    generator = np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    write(trained(*examples(parser.parse_args().folder, generator), generator))
