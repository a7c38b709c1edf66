"""Build the bundled languages from DATA/text/LANG/train and DATA/sentences.

    python scripts/build_languages.py DATA [CODE]...

The output depends on nothing but those texts, so an unchanged language makes no change in git.
The layer of books must stay as it is: models of format 1 read with it.
"""

import io
import json
import random
import re
import string
import sys
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

import corpora
from alphabets import DIGITS, alphabets_of
from unpaired.core.alphabet import Alphabet, as_symbols
from unpaired.io.outputs import read_prose
from unpaired.priors import bundled, ngram
from unpaired.priors.forms import FORMS, in_form
from unpaired.priors.table import CountTable

# A language with fewer characters than each of these loses an order: most of its longest n-grams
# would have been seen once.
THIN = (500_000, 100_000)
WITH_NUMBERS = {"en": ["en-factbook", "en-nist"], "de": ["de-laws"]}
MOST_WITH_NUMBERS = 750_000  # characters of each, lest statutes set the tone of a language
NUMERAL = re.compile(r"(?<!\S)\(?\d[\d.,:/-]*%?\)?(?!\S)")
WORDS_A_NUMERAL = 80  # which makes about one character in 150 a digit
VOWELLED_SHARE = 0.1  # of Arabic's sentences keep their short vowels, which print seldom has
SHORT_VOWELS = re.compile("[\u064c-\u0652]")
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


def from_books(code: str, books: list[Path]) -> ngram.NGramPrior:
    texts = (" ".join(p or "\0" for p in paragraphs(read_prose(book), code)) for book in books)
    return counts_of(code, [part for text in texts for part in text.split("\0")], bundled.ORDER)


def from_sentences(code: str, data: Path) -> ngram.NGramPrior:
    rng, sentences = random.Random(0), corpora.counted(data, code)
    if code == "ar":
        sentences = [
            each if rng.random() < VOWELLED_SHARE else SHORT_VOWELS.sub("", each)
            for each in sentences
        ]
    text = " ".join(sentences)
    if code in WITH_NUMBERS:
        sources = (" ".join(corpora.counted(data, name)) for name in WITH_NUMBERS[code])
        passages = [text, *(source[:MOST_WITH_NUMBERS] for source in sources)]
    else:
        passages = [with_numerals(text, numerals(data), DIGITS.get(code, string.digits), rng)]
    thinness = 0 if corpora.books(data, code, "train") else sum(len(text) < n for n in THIN)
    return counts_of(code, passages, bundled.ORDER - thinness)


@cache
def numerals(data: Path) -> list[str]:
    """Years, amounts and the like, as often as the texts with numbers have them."""
    names = [name for names in WITH_NUMBERS.values() for name in names]
    texts = (" ".join(corpora.counted(data, name))[:MOST_WITH_NUMBERS] for name in names)
    return [numeral for text in texts for numeral in NUMERAL.findall(text)]


def with_numerals(text: str, choices: list[str], digits: str, rng: random.Random) -> str:
    """Sentences for reading aloud have no digits, so some are lent, half in the script's own.

    They stand between words, and so leave the forms ``letters`` and ``spaced`` as they were.
    """
    words, own = text.split(), str.maketrans(string.digits, digits)
    for at in range(0, len(words), WORDS_A_NUMERAL):
        numeral = choices[int(rng.random() * len(choices))]
        words[at] += " " + (numeral.translate(own) if rng.random() < 0.5 else numeral)
    return " ".join(words)


def counts_of(code: str, passages: list[str], order: int) -> ngram.NGramPrior:
    tables = {}
    for form, symbols in alphabets_of(code).items():
        # A symbol from outside the alphabet ends a sequence, so that no n-gram spans it.
        run = re.compile(f"[{re.escape(symbols)}]+")
        runs = [found for passage in passages for found in run.findall(in_form(passage, form))]
        sequences = [as_symbols(found) for found in runs if found.strip()]
        tables[form] = CountTable.count(sequences, order, Alphabet(tuple(symbols)))
    return ngram.from_tables(tables, FORMS[0])


def write(layer: str, code: str, prior: ngram.NGramPrior, sources: list[str]) -> None:
    saved, target = ngram.to_saved(prior), bundled.FOLDER / layer / f"{code}.npz"
    text = json.dumps(saved.meta | {layer: sources}, ensure_ascii=False) + "\n"
    target.with_suffix(".json").write_text(text, encoding="utf-8")
    with zipfile.ZipFile(target, "w") as archive:
        for name, array in saved.arrays.items():
            np.save(buffer := io.BytesIO(), array)
            member = zipfile.ZipInfo(f"{name}.npy")  # with a fixed date
            archive.writestr(member, buffer.getvalue(), zipfile.ZIP_DEFLATED, 9)
    print(f"{layer}/{code}: order {prior.order}, {target.stat().st_size / 1e6:.1f} MB", flush=True)


def main(data: Path, codes: list[str]) -> None:
    for code in codes or bundled.LANGUAGES:
        books = corpora.books(data, code, "train")
        has_sentences = (data / "sentences" / f"{code}.txt.gz").exists()
        if not (books or has_sentences):
            sys.exit(f"{data}: no books in text/{code}/train, and no sentences/{code}.txt.gz")
        if books:
            titles = [book.name.removesuffix(".txt.gz") for book in books]
            write("books", code, from_books(code, books), titles)
        if has_sentences:
            names = [code, *WITH_NUMBERS.get(code, [])]
            write("sentences", code, from_sentences(code, data), names)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else sys.exit(__doc__)
