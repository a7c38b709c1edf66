"""Repairing PDFs, beside rendering them and running Tesseract.

    python benchmarks/repair.py [generated] [languages] [sound] [speed] [--seed N] [--no-peer]

It needs Debian's poppler-utils, chromium, ghostscript, tesseract-ocr with its languages, and
fonts-liberation, fonts-freefont-ttf, fonts-noto-core and fonts-urw-base35. The network that knows
shapes was trained on none of those fonts.
"""

import argparse
import html
import inspect
import io
import logging
import subprocess
import sys
import tempfile
import textwrap
import time
import unicodedata
from collections import Counter
from functools import partial
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pypdfium2
from fontTools.ttLib import TTFont
from rapidfuzz.distance import Levenshtein

import producers
import unpaired as up
from processes import measured, tesseract
from typesetting import KINDS, LINES, Flaws, Line, typeset
from unpaired.priors.bundled import LANGUAGES
from unpaired.priors.folds import folded
from unpaired.priors.forms import in_form
from workloads import held_out_prose

TESSERACT = {"en": "eng", "de": "deu", "fr": "fra", "es": "spa", "it": "ita", "ru": "rus"}
TRUE_TYPE = [
    "LiberationSerif-Regular LiberationSerif-Bold LiberationSerif-Italic",
    "LiberationSans-Regular LiberationSans-Bold LiberationSans-Italic",
    "NotoSerif-Regular NotoSans-Bold NotoSerif-Italic",
    "FreeSerif FreeSansBold FreeSerifItalic",
    "NotoSans-Regular NotoSerif-Bold NotoSans-Italic",
    "LiberationMono-Regular FreeMonoBold FreeSansOblique",
    "FreeSans FreeSerifBold FreeMonoOblique",
]
OPEN_TYPE = [
    "P052-Roman P052-Bold P052-Italic",
    "C059-Roman URWGothic-Demi C059-Italic",
    "URWBookman-Light URWBookman-Demi Z003-MediumItalic",
    "URWGothic-Book NimbusSansNarrow-Bold NimbusSans-Italic",
]
# Scripts that must be shaped are set by Chromium, each in these families in turn.
ARABIC = ["NotoNaskhArabic-Regular", "NotoSansArabic-Regular", "FreeSerif"]
SHAPED = {"ar": ARABIC, "fa": ARABIC, "ur": ARABIC[:2]}
SHAPED["hi"] = ["NotoSansDevanagari-Regular", "NotoSerifDevanagari-Regular", "FreeSans"]
PAGES = (1, 3, 5, 2, 4, 20, 3, 8, 3)


def fonts_of(family: str) -> list[Path]:
    return [min(Path("/usr/share/fonts").rglob(f"{name}.[ot]tf")) for name in family.split()]


def manuscript(language: str, pages: int, rng: np.random.Generator) -> list[Line]:
    """A passage of a test book, with bold headings, italic words and numbers put in."""
    prose = " ".join(held_out_prose(language).replace("_", "").split())
    start = rng.integers(max(len(prose) - 80 * LINES * pages, 1))
    lines: list[Line] = []
    for at, row in enumerate(
        textwrap.wrap(prose[start:][: 80 * LINES * pages], 72)[: LINES * pages]
    ):
        words, cut = row.split(), rng.integers(1, 6)
        if at % 24 == 0:
            lines.append([(1, f"{at // 24 + 1}. {' '.join(words[:4])}")])
        elif at % 7 == 0:
            parts = words[:cut], words[cut : cut + 2], words[cut + 2 :]
            lines.append(
                [(font, " ".join(part) + " ") for font, part in zip((0, 2, 0), parts, strict=True)]
            )
        else:
            number = [f"({rng.integers(1500, 2030)})", str(rng.integers(1000))][at % 2]
            lines.append([(0, " ".join(words[:cut] + [number] * (at % 5 == 0) + words[cut:]))])
    return lines


def text_of(lines: list[Line]) -> str:
    return "\n".join("".join(run for _, run in line) for line in lines)


def cases(seed: int):
    """36 PDFs: four from each of four other programs, and twenty of our own making."""
    rng, families = np.random.default_rng(seed), [cycle(TRUE_TYPE), cycle(OPEN_TYPE + TRUE_TYPE)]
    flawed = cycle(
        product(("random", "first use", "shifted"), ("removed", "scrambled"), (True, False))
    )
    others = [
        producers.by_reportlab,
        producers.by_fpdf,
        producers.by_chromium,
        producers.by_ghostscript,
    ]
    makers = [maker for maker in others for _ in range(4)] + [k for k in KINDS for _ in range(5)]
    codes = cycle(
        ["en", "de", "en", "fr", "es", "en", "ru", "it"][seed % 8 :] + ["en"] * (seed % 8 > 0)
    )
    for maker, pages, language in zip(makers, cycle(PAGES), codes, strict=False):
        flaws, lines = Flaws(*next(flawed)), manuscript(language, pages, rng)
        fonts = fonts_of(next(families[maker in KINDS]))
        if maker in KINDS:
            pdf, order = typeset(lines, fonts, maker, [flaws] * 3, seed), flaws.order
        else:
            pdf, order = producers.broken(maker(lines, fonts), flaws, seed), "its own order"
        name = f"{getattr(maker, '__name__', maker)}, {fonts[0].stem}, {order}, {flaws.map}"
        yield (
            f"{name}{', stripped' * flaws.stripped}, {language}, {pages} pp",
            pdf,
            text_of(lines),
            language,
            pages,
        )


def extracted(path: Path) -> str:
    return subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True).stdout


def mistakes(text: str, truth: str) -> Counter:
    """Each edit, as the true and the found character."""
    found, true = (in_form(each, "text").strip() for each in (text, truth))
    edits = Levenshtein.editops(true, found)
    return Counter(
        (
            true[a] * (kind != "insert") if a < len(true) else "",
            found[b] if kind != "delete" else "",
        )
        for kind, a, b in edits
    )


def rendered(pdf: bytes) -> list[bytes]:
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.render(1.5).to_numpy().tobytes() for page in document]


def by_ocr(path: Path, language: str) -> tuple[str, float]:
    start = time.perf_counter()
    with pypdfium2.PdfDocument(path) as document:
        images = [path.with_name(f"{at}.pgm") for at in range(len(document))]
        for page, image in zip(document, images, strict=True):
            page.render(300 / 72, grayscale=True).to_pil().save(image)
    return "\n".join(tesseract(images, TESSERACT[language])[0]), time.perf_counter() - start


def generated(arguments: argparse.Namespace) -> None:
    totals = {True: Counter(), False: Counter()}
    for name, pdf, truth, language, pages in cases(arguments.seed):
        if arguments.only and language not in arguments.only:
            continue
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "in.pdf")).write_bytes(pdf)
            assert mistakes(extracted(source), truth).total() > len(truth) / 2, "it is not broken"
            result = up.repair_pdf(source, target := Path(folder, "out.pdf"))
            wrong = mistakes(extracted(target), truth)
            row = {
                "characters": len(truth),
                "wrong": wrong.total(),
                "unmarked": sum(n for (_, found), n in wrong.items() if found != "�"),
                "wrong digits": sum(n for (_, found), n in wrong.items() if found.isdecimal()),
                "drawn differently": int(rendered(pdf) != rendered(target.read_bytes())),
            }
            if arguments.peer:  # which is forgiven case, and one quote or dash for another
                row["Tesseract"] = mistakes(*folded([by_ocr(source, language)[0], truth])).total()
        totals[pages >= 3].update(row)
        worst = " ".join(f"{a}>{b}:{n}" for (a, b), n in wrong.most_common(5))
        print(f"{name}: {result.verdict}, {list(row.values())} {worst}", flush=True)
    for is_long, total in totals.items():
        print("3 pages and more:" if is_long else "Shorter:", dict(total))


def in_language(code: str, seed: int) -> tuple[str, bytes, str]:
    """Three broken pages: how they were made, the PDF, and its true text."""
    rng = np.random.default_rng([seed, *code.encode()])
    lines, order = manuscript(code, 3, rng), rng.choice(["random", "first use", "shifted"])
    flaws = Flaws(order, rng.choice(["removed", "scrambled"]), stripped=True)
    if code in SHAPED:
        family = SHAPED[code][seed % len(SHAPED[code])]
        sound = producers.by_chromium([[(0, text_of([line]))] for line in lines], fonts_of(family))
        return f"Chromium, {family}, {flaws.map}", producers.broken(sound, flaws, seed), read(sound)
    kind, needed = rng.choice(KINDS), set(map(ord, text_of(lines).replace("\n", "")))
    for family in rng.permutation(OPEN_TYPE + TRUE_TYPE):
        if all(needed <= TTFont(path).getBestCmap().keys() for path in fonts_of(family)):
            break
    pdf = typeset(lines, fonts_of(family), kind, [flaws] * 3, seed)
    return f"{kind}, {family.split()[0]}, {order}, {flaws.map}", pdf, text_of(lines)


def read(pdf: bytes) -> str:
    """By pdftotext, with each joining form of Arabic as its letter, and no direction marks."""
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout
    forms = {c: unicodedata.normalize("NFKC", chr(c)) for c in range(0xFB50, 0xFEFD)}
    return text.decode(errors="replace").translate(forms | dict.fromkeys(range(0x202A, 0x202F)))


def languages(arguments: argparse.Namespace) -> None:
    for code in arguments.only or LANGUAGES:
        name, pdf, truth = in_language(code, arguments.seed)
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "in.pdf")).write_bytes(pdf)
            result = up.repair_pdf(source, target := Path(folder, "out.pdf"))
            wrong = mistakes(read(target.read_bytes()), truth)
        digits = sum(n for (_, found), n in wrong.items() if found.isdecimal())
        worst = " ".join(f"{a}>{b}:{n}" for (a, b), n in wrong.most_common(5))
        print(
            f"{code} ({name}): {result.verdict} as {result.language}, "
            f"{1 - wrong.total() / len(truth):.2%} right, {digits} wrong digits {worst}",
            flush=True,
        )


def speed(arguments: argparse.Namespace) -> None:
    for name, pdf, _, language, pages in cases(arguments.seed):
        if pages >= 20:
            with tempfile.TemporaryDirectory() as folder:
                (source := Path(folder, "in.pdf")).write_bytes(pdf)
                ours = measured("repair", source, "-o", Path(folder, "out.pdf")).seconds
                print(f"{name}: {by_ocr(source, language)[1] / ours:.1f}x as fast ({ours:.1f} s)")


def with_mathematics(font_set: str, font_type: int) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"mathtext.fontset": font_set, "pdf.fonttype": font_type}):
        figure = Figure()
        figure.subplots().loglog([1, 1e4], [3, 70], label="loss of the fit")
        figure.legend()
        figure.text(
            0.2, 0.7, r"$\sum_0^\infty \frac{\alpha_i x^2}{\sqrt{2\pi}} \leq \int f(t)\,dt$"
        )
        figure.text(
            0.2,
            0.5,
            r"$A \cup B \in \mathcal{F},\ \left(\frac{\nu}{\rho}\right) \times \mathbb{R}$",
        )
        figure.savefig(buffer := io.BytesIO(), format="pdf")
    return buffer.getvalue()


def sound_pdfs(seed: int):
    rng = np.random.default_rng(seed)
    for font_set, font_type in product(("cm", "stix", "dejavusans"), (3, 42)):
        yield f"matplotlib, {font_set}, Type {font_type}", with_mathematics(font_set, font_type)
    table = "".join(
        f"<tr><td>{a:.2f}<td>{b:,.0f}%<td>X{c:.0f}" for a, b, c in rng.random((40, 3)) * 2e3
    )
    bodies = {
        "code": f"<pre>{html.escape(inspect.getsource(textwrap)[-6000:])}</pre>",
        "a table": f"<table border=1>{table}</table>",
        "MathML": "<p>Let <math><mi>f</mi><mo>(</mo><mi>x</mi><mo>)</mo><mo>=</mo><munderover>"
        "<mo>∑</mo><mi>k</mi><mi>∞</mi></munderover><msqrt><mi>θ</mi></msqrt></math> hold for all "
        "ε ∈ ℝ.",
        "small capitals": f"<p style='font-variant: small-caps'>{held_out_prose('en')[9000:11000]}",
        "other scripts": "<p>Καλημέρα σε όλους. שלום לכולם. Hyvää huomenta kaikille. ✓ ★ → ① नमस्ते "
        * 12,
    }
    for name, body in bodies.items():
        yield f"Chromium, {name}", (pdf := producers.printed_html(body))
        yield f"Ghostscript, {name}", producers.redistilled(pdf)
    makers = producers.by_reportlab, producers.by_fpdf, producers.by_chromium
    for maker, family, language in zip(cycle(makers), TRUE_TYPE, cycle(TESSERACT), strict=False):
        yield f"{maker.__name__}, {language}", maker(manuscript(language, 2, rng), fonts_of(family))
    own = partial(typeset, manuscript("en", 1, rng), flaws=[Flaws(map="sound")] * 3)
    for kind, family in zip(KINDS, OPEN_TYPE, strict=True):
        yield f"{kind}, {family.split()[0]}", own(fonts_of(family), kind)


def sound(arguments: argparse.Namespace) -> None:
    for name, pdf in sound_pdfs(arguments.seed):
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "in.pdf")).write_bytes(pdf)
            result = up.repair_pdf(source, target := Path(folder, "out.pdf"))
            change = "unchanged" if target.read_bytes() == pdf else f"CHANGED {result.mapping}"
        print(f"{name}: {change}, {result.verdict}, {set(result.fonts.values())}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["generated", "languages", "sound", "speed"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peer", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--only", nargs="+", metavar="CODE", help="leave out the other languages")
    arguments = parser.parse_args()
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    for part in arguments.parts:
        getattr(sys.modules[__name__], part)(arguments)
