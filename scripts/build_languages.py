"""Build the bundled languages from the books in DATA/text/LANG/train.

    python scripts/build_languages.py DATA

The output depends on nothing but the books, so an unchanged language makes no change in git.
"""

import io
import json
import re
import string
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unpaired.core.alphabet import Alphabet, as_symbols
from unpaired.io.outputs import read_prose
from unpaired.priors import bundled, ngram
from unpaired.priors.forms import FORMS, in_form
from unpaired.priors.table import CountTable

ORDER = 6
RUSSIAN = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
# Full text can hold these whether or not the books do; smoothing gives the unseen ones a share.
COMMON = string.ascii_letters + string.digits + string.punctuation + " ‘’“”„«»–—…§°£€"
OWN = {
    "en": "àâæçèéêëîïñôöœü",
    "es": "áéíñóúü¡¿ªº",
    "de": "äöüßàéè‚",
    "fr": "àâæçèéêëîïôœùûüÿ",
    "it": "àèéìíîòóùú",
    "la": "æœàâèéêëìîïòôùû",
    "ru": RUSSIAN + "ё№",
}
ENGLISH = re.compile(r"\b(the|of|and|which|with|that|this)\b")
MARKUP = re.compile(r"[{}|^=+×÷\\]|https?:|www\.|(?i:gutenberg|transcriber|transkription)")


def paragraphs(book: str, code: str) -> Iterator[str | None]:
    """The book's prose, with None for a paragraph of markup, notes or another language."""
    book = re.sub(r"\[(Sidenote|Illustra|Footnote)[^\]]*\]|\[\d+\]|\{\d+\}|[_*]", "", book)
    book = re.sub(r"--+", "—", book).replace("`", "'").replace("´", "'")
    # The Russian books have a paragraph a line; the others are wrapped.
    for raw in re.split(r"\n\s*" if code == "ru" else r"\n\s*\n", book):
        if paragraph := in_form(raw, "text").strip():
            foreign = code != "en" and 30 * len(ENGLISH.findall(paragraph)) > len(paragraph.split())
            yield None if foreign or MARKUP.search(paragraph) else paragraph


def build(code: str, books: list[Path]) -> ngram.NGramPrior:
    letters = RUSSIAN if code == "ru" else string.ascii_lowercase
    full = COMMON + OWN[code] + OWN[code].upper()
    alphabets = {"letters": letters, "spaced": " " + letters, "text": full}
    passages = [
        passage
        for book in books
        for passage in " ".join(p or "\0" for p in paragraphs(read_prose(book), code)).split("\0")
    ]
    tables = {}
    for form in FORMS:
        # A symbol from outside the alphabet ends a sequence, so that no n-gram spans it.
        run = re.compile(f"[{re.escape(alphabets[form])}]+")
        runs = [found for passage in passages for found in run.findall(in_form(passage, form))]
        sequences = [as_symbols(found) for found in runs if found.strip()]
        alphabet = Alphabet(tuple(sorted(set(alphabets[form]))))
        tables[form] = CountTable.count(sequences, ORDER, alphabet)
    return ngram.from_tables(tables, FORMS[0])


def main(data: Path) -> None:
    for code in bundled.LANGUAGES:
        books = sorted((data / "text" / code / "train").glob("*.txt.gz"))
        if not books:
            sys.exit(f"{data}: no books in text/{code}/train")
        saved = ngram.to_saved(build(code, books))
        meta = saved.meta | {"books": [book.name.removesuffix(".txt.gz") for book in books]}
        text = json.dumps(meta, ensure_ascii=False) + "\n"
        (bundled.FOLDER / f"{code}.json").write_text(text, encoding="utf-8")
        target = bundled.FOLDER / f"{code}.npz"
        with zipfile.ZipFile(target, "w") as archive:
            for name, array in saved.arrays.items():
                np.save(buffer := io.BytesIO(), array)
                member = zipfile.ZipInfo(f"{name}.npy")  # with a fixed date
                archive.writestr(member, buffer.getvalue(), zipfile.ZIP_DEFLATED, 9)
        print(f"{code}: {target.stat().st_size / 1e6:.1f} MB from {len(books)} books")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
