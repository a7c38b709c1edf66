"""One random run of each task that gives a verdict, from easy to impossible.

A trial takes a condition and a generator, and returns the report and the share of the answer that
is right. Sizes are drawn evenly on a log scale. The truth is used for that share alone.
"""

import tempfile
import textwrap
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits

import align
import ciphers
import read
import repair
import unpaired as up
import workloads
from printing import Script, printed
from typesetting import KINDS, Flaws, typeset
from unpaired.io.outputs import read_prose
from unpaired.paper.bags import words_of
from unpaired.paper.data import Data
from unpaired.paper.experiment import OURS, Setup
from unpaired.paper.one_shot import Task
from unpaired.paper.shifts import SHIFTS
from unpaired.paper.spelling import letter_numbers, letters_to_digits, spell

LANGUAGES = ["en", "de", "fr", "es", "it"]
BOOKS = ["origin-of-species", "sherlock-holmes"]


def between(low: int, high: int, rng) -> int:
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def excerpt(sequence, length: int, rng):
    start = rng.integers(max(len(sequence) - length, 1))
    return sequence[start : start + length]


def means(rng) -> dict:
    return {"seed": int(rng.integers(1 << 30)), "jobs": 1}


def languages(condition: str, rng) -> tuple[str, str]:
    """That of the text, and that of the prior."""
    own, other = map(str, rng.permutation(LANGUAGES)[:2])
    return own, other if condition == "wrong language" else own


def walk(transitions, length: int, rng):
    limits, states = transitions.cumsum(axis=1)[:, :-1], [0]
    for draw in rng.random(length):
        states.append(limits[states[-1]].searchsorted(draw))
    return np.array(states[1:])


def classify(condition: str, rng):
    """Handwritten or spoken digits, in the order of a book's letters."""
    code, (own, other) = letters_to_digits(rng), map(workloads.book, rng.permutation(BOOKS))
    length = between(200, 2500, rng) if condition == "short" else between(2500, 12_000, rng)
    labels, examples = code[excerpt(own, length, rng)], code[other]
    if condition == "wrong language":
        examples = code[letter_numbers(workloads.held_out_prose("de"))]
    elif condition == "mismatched prior":  # two letters stand for other digits in it
        code[rng.choice(26, 2)] = rng.choice(10, 2)
        examples = code[other]
    elif condition == "shuffled":
        labels = rng.permutation(labels)
    elif condition == "symmetric":  # a cycle, which any rotation of the names fits
        cycle = 0.7 * np.roll(np.eye(10), 1, axis=1) + 0.03
        labels, examples = walk(cycle, length, rng), walk(cycle, 100_000, rng)
    if rng.random() < 0.5:
        pool, classes = load_digits(return_X_y=True)
    else:
        speech = np.load(workloads.data_folder() / "speech/spoken-digits.npz")
        pool, classes = speech["features"].reshape(len(speech["labels"]), -1), speech["labels"]
    items = pool[spell(labels, classes, rng)].astype(np.float32)
    if condition == "noisy":
        items += rng.normal(0, rng.uniform(0.4, 1.6) * items.std(axis=0).mean(), items.shape)
    prior = up.NGramPrior(4, alphabet=range(10)).fit(examples)
    model = up.SequenceClassifier(prior, **means(rng)).fit(items)
    return model.report_, np.mean(model.predict(items) == labels)


def decipher(condition: str, rng):
    own, given = languages(condition, rng)
    spaced = condition != "homophonic" and rng.random() < 0.5
    limits = {"short": (16, 64), "homophonic": (150, 1500)}.get(condition, (64, 600))
    book = ciphers.books(own, "spaced" if spaced else "letters")[-1]
    plain, letters = excerpt(book, between(*limits, rng), rng), list("abcdefghijklmnopqrstuvwxyz")
    if condition == "shuffled":
        plain = "".join(rng.permutation(list(plain)))
    elif condition == "symmetric":  # a phrase over and over, which many keys read as well
        plain = excerpt(plain, between(6, 24, rng), rng) * 12
    cipher = plain.translate(str.maketrans(*map("".join, (letters, rng.permutation(letters)))))
    if condition == "homophonic":
        owners = rng.permutation([*letters, *rng.choice(list(plain), between(10, 100, rng))])
        cipher = " ".join(str(rng.choice(np.flatnonzero(owners == letter))) for letter in plain)
    prior = given if condition == "wrong language" or rng.random() < 0.5 else None
    if condition == "mismatched prior":  # a few pages of another book
        other = min((workloads.data_folder() / "text" / own / "train").iterdir())
        examples = excerpt(read_prose(other), between(2000, 30_000, rng), rng)
        prior = up.NGramPrior(4, form="letters").fit(examples)
    model = up.Decipherer(prior, time=1, **means(rng)).fit(cipher)
    return model.report_, 1 - ciphers.Case(cipher, plain).error(model.plaintext_)


@cache
def small_digits():
    """MNIST at 12 pixels a side."""
    images = align.digits().reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4), dtype=np.float32)
    return images[:, 1:-1, 1:-1].reshape(len(images), -1) / 255


def tables(condition: str, table, rows: int, rng):
    """Two sets of rows, where each column went, and which columns vary enough to be told."""
    if condition == "symmetric":  # a window on a steady signal, which reads the same backwards
        noise = rng.normal(size=(2 * rows, between(12, 60, rng)))
        table = ndimage.gaussian_filter1d(noise, rng.uniform(1, 3), mode="wrap")[:, 4:]
    source, target, truth = align.split(table, rows, rng.integers(1 << 30))
    if condition == "shuffled":
        target = rng.permuted(target, axis=0)
    elif condition == "mismatched":  # rows of another kind
        order = np.argsort(target @ rng.normal(size=target.shape[1]))
        target = target[order[: int(len(target) * rng.uniform(0.3, 0.7))]]
    elif condition == "unrelated":
        target = rng.normal(size=(len(target), 5)) @ rng.normal(size=(5, len(truth)))
        target = table.mean() + table.std() * (target + rng.normal(size=target.shape)) / 2.5
    spreads = table.std(axis=0)
    return source, target, truth, spreads > (0.05 if table is small_digits() else 0)


def columns(condition: str, rng):
    """A column that is called undecidable counts as wrong."""
    table = [small_digits(), *(load().data for load in align.TABLES.values())][rng.integers(4)]
    rows = between(20, 100, rng) if condition == "short" else between(300, 5000, rng)
    source, target, truth, live = tables(condition, table, rows, rng)
    model = up.Aligner(**means(rng)).fit(source, target=target)
    found = np.array([model.mapping_.get(column, -1) for column in range(len(truth))])
    return model.report_, (found == truth)[live].mean()


def twins(kind, condition: str, rng):
    rows = between(100, 2000, rng) if condition == "short" else between(5000, 30_000, rng)
    source, target, truth, live = tables(condition, small_digits(), rows, rng)
    model = kind(**means(rng)).fit(source, target=target)
    return model.report_, (model.correspondence_ == truth)[live].mean()


def words(condition: str, rng):
    """A word cipher, scored on the words that are among the commonest of both sides."""
    names = ["en/train/wealth-of-nations", "en/train/don-quixote", "en/train/middlemarch"]
    book, other = (words_of(align.prose(name)) for name in rng.permutation(names)[:2])
    length = between(5000, 80_000, rng) if condition == "short" else between(10**5, 4 * 10**5, rng)
    text = excerpt(book, length, rng)
    if condition == "mismatched":  # the second side is from another book
        sides = (np.resize(side, (length // 1000, 500)) for side in (book, other))
        text = np.hstack(list(sides)).ravel()
    source, target, code = align.word_cipher(text, rng.integers(1 << 30))
    if condition == "shuffled":
        source, target = rng.permutation(source), rng.permutation(target)
    model = up.Aligner(vocabulary=between(200, 1000, rng), **means(rng)).fit(source, target=target)
    return model.report_, np.mean(list(align.cipher_rights(model, code).values()))


def pages(condition: str, rng):
    """Scans of real books or of an invented alphabet, scored on their letters."""
    own, given = languages(condition, rng)
    if condition == "scans":
        files, truths = list(read.scanned_books().values())[rng.integers(4)]
        chosen = excerpt(range(len(files)), between(2, 8, rng), rng)
        images, truths, given = [files[at] for at in chosen], [truths[at] for at in chosen], "en"
    else:
        text = " ".join(excerpt(workloads.held_out_prose(own), 9000, rng).split())
        text = "".join(rng.permutation(list(text))) if condition == "shuffled" else text
        count, lines = (1, between(3, 24, rng)) if condition == "short" else (2, 32)
        script, seed = Script(rng.integers(1 << 30)), rng.integers(1 << 30)
        images, truths = zip(*islice(printed(text, script, seed, lines), count), strict=True)
    model = up.PageReader(given, method="glyphs", **means(rng)).fit(images)
    return model.report_, 1 - read.error(model.predict(images), truths, "spaced")


def fonts(condition: str, rng):
    """A PDF, scored on all its characters. One that is marked counts as wrong."""
    own, given = languages(condition, rng)
    lines = repair.manuscript(own, between(1, 4, rng), rng)
    if condition == "short":
        lines = lines[: between(2, 16, rng)]
    elif condition == "shuffled":
        letters = "".join(rng.permutation(list(repair.text_of(lines).replace("\n", " "))))
        lines = [[(0, row)] for row in textwrap.wrap(letters)]
    faces = repair.fonts_of(rng.choice(repair.TRUE_TYPE))
    if condition == "no shapes" or (condition != "ordinary" and rng.random() < 0.5):
        faces = [None] * 3
    flaws = Flaws(map=rng.choice(["removed", "scrambled"]))
    with tempfile.TemporaryDirectory() as folder:
        pdf = typeset(lines, faces, rng.choice(KINDS), [flaws] * 3, rng.integers(1 << 30))
        (path := Path(folder, "in.pdf")).write_bytes(pdf)
        result = up.repair_pdf(path, prior=given if given != own else None, **means(rng))
    return result.report, 1 - read.error([result.text], [repair.text_of(lines)], "text")


@cache
def adapting() -> Task:
    return Task.of(Setup(Data(workloads.data_folder(), False), 0, (OURS,), False, "cpu", 1, False))


def adapt(condition: str, rng):
    """Test digits, scored by a classifier that was trained on clean ones."""
    task = adapting()
    chosen = rng.choice(len(task.test.labels), between(1, 8, rng) if condition == "short" else 40)
    images = task.test.images[chosen]
    if condition == "mismatched prior":  # digits that are turned, flipped or off centre
        moved = np.roll(images, rng.integers(3, 8), axis=2)
        images = [np.rot90(images, axes=(1, 2)), images[:, :, ::-1], moved][rng.integers(3)]
    elif condition == "shuffled":
        images = rng.permuted(images, axis=1)
    shift = SHIFTS[rng.choice([name for name in SHIFTS if name != "noisy"])]
    images = shift(images, rng)
    if condition == "noisy":
        images = images + rng.normal(0, rng.uniform(0.1, 2) * images.std(), images.shape)
    adapter = up.Adapter(task.prior, **means(rng))
    right = task.classify(adapter.transform(images)) == task.test.labels[chosen]
    return adapter.report_, right.mean()


_TABLES = "ordinary, short, ordinary, mismatched, ordinary, shuffled, symmetric, unrelated"
# Each task's trial, its runs in each half, and the conditions that they take in turn.
TRIALS = {
    "classify": (
        classify,
        30,
        "ordinary, short, noisy, mismatched prior, ordinary, short, wrong language, shuffled, "
        "ordinary, symmetric",
    ),
    "decipher": (
        decipher,
        200,
        "ordinary, short, homophonic, mismatched prior, ordinary, short, wrong language, shuffled, "
        "homophonic, symmetric",
    ),
    "align columns": (columns, 120, _TABLES),
    "align words": (words, 20, "ordinary, short, ordinary, mismatched, shuffled"),
    "read": (pages, 24, "scans, invented, short, scans, wrong language, shuffled"),
    "repair": (fonts, 60, "ordinary, no shapes, short, wrong language, shuffled, short"),
    "adapt": (adapt, 48, "ordinary, short, noisy, ordinary, mismatched prior, shuffled"),
    "dual autoencoder": (partial(twins, up.DualAutoencoder), 16, _TABLES),
    "xyh model": (partial(twins, up.XYHModel), 16, _TABLES),
}
