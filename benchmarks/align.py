"""The aligner beside its peers.

    python benchmarks/align.py [mnist] [tables] [cipher] [translation] [refusals] [large]

The peers need `pip install POT`. Each part runs seeds 0, 1 and 2, or those from --seed on.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.optimize import linear_sum_assignment, quadratic_assignment
from sklearn import datasets

import unpaired as up
from unpaired.core.arrays import Array, Ints
from unpaired.io.arrays import parse_idx
from unpaired.io.outputs import read_prose
from unpaired.io.text import read_bytes
from unpaired.paper.bags import words_of
from unpaired.paper.en_es import marked
from unpaired.paper.permutation import LIVE
from unpaired.paper.spelling import alternating_blocks
from unpaired.tasks.align.lexicon import read_lexicon
from unpaired.tasks.align.model import alignment_of
from workloads import data_folder

TABLES = {
    "wine": datasets.load_wine,
    "breast cancer": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
}
BOOKS = {
    "Don Quixote": (["en/train/don-quixote"], ["es/train/don-quijote"]),
    "one unrelated novel a side": (["en/train/middlemarch"], ["es/train/la-regenta"]),
    "test books": (["en/test/sherlock-holmes"], ["es/test/marianela"]),
    "several unrelated books a side": (
        [
            f"en/train/{name}"
            for name in ("middlemarch", "a-tale-of-two-cities", "pride-and-prejudice")
        ]
        + ["en/train/frankenstein", "en/test/sherlock-holmes"],
        ["es/train/la-regenta", "es/train/don-quijote", "es/test/marianela"],
    ),
}


def prose(*names: str) -> str:
    return "\n".join(read_prose(data_folder() / "text" / f"{name}.txt.gz") for name in names)


def digits() -> Array:
    images = parse_idx(read_bytes(data_folder() / "mnist/train-images-idx3-ubyte.gz"))
    return images.reshape(len(images), -1)


def split(table: Array, rows: int, seed: int) -> tuple[Array, Array, Ints]:
    """Two sets of rows, the second with its columns shuffled; and where each column went."""
    rng = np.random.default_rng(seed)
    source, other = np.array_split(table[rng.permutation(len(table))[: 2 * rows]], 2)
    truth = rng.permutation(table.shape[1])
    return source, np.ascontiguousarray(other[:, np.argsort(truth)]), truth


def _correlations(table: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(np.corrcoef(table.T))


def by_quadratic_assignment(source: Array, target: Array) -> Ints:
    matrices = _correlations(source), _correlations(target)
    return quadratic_assignment(*matrices, options={"maximize": True}).col_ind


def by_gromov_wasserstein(source: Array, target: Array) -> Ints:
    import ot

    plan = ot.gromov.gromov_wasserstein(_correlations(source), _correlations(target))
    return linear_sum_assignment(-plan)[1]


def by_mean_and_spread(source: Array, target: Array) -> Ints:
    gaps = (np.abs(f(source, axis=0)[:, None] - f(target, axis=0)) for f in (np.mean, np.std))
    return linear_sum_assignment(sum(gap**2 for gap in gaps))[1]


def by_dual_autoencoder(source: Array, target: Array) -> Ints:
    return up.DualAutoencoder().fit(source, target=target).correspondence_


def compare(name: str, table: Array, rows: int, live: Array, seed: int, *peers: Callable) -> None:
    """Ours is scored twice: by the order of `transform`, and by the pairs that it stands by."""
    source, target, truth = split(table, rows, seed)
    start = time.perf_counter()
    model = up.Aligner(seed=seed).fit(source, target=target)
    seconds, places = time.perf_counter() - start, np.arange(len(truth))
    order = model.transform(places)[truth] == places
    mapped = np.array([model.mapping_.get(column, -1) for column in places]) == truth
    sure = np.array([model.confidence_[column] >= 0.9 for column in places])
    print(
        f"{name}, seed {seed}: ours {order[live].mean():.1%} ({mapped[live].mean():.1%} mapped, "
        f"{(sure & ~mapped).sum()} sure but wrong), {model.report_.verdict}, {seconds:.1f} s"
    )
    for peer in peers:
        start = time.perf_counter()
        right = (peer(source, target) == truth)[live].mean()
        ratio = (time.perf_counter() - start) / seconds
        print(f"    {peer.__name__}: {right:.1%}, {ratio:.1f}x our time", flush=True)


def mnist(seed: int) -> None:
    images = digits()
    live = images.std(axis=0, dtype=np.float32) > LIVE
    for rows in (30_000, 2_000):
        peers = by_quadratic_assignment, by_gromov_wasserstein, by_dual_autoencoder
        compare(f"MNIST, {rows} rows", images, rows, live, seed, *peers)


def tables(seed: int) -> None:
    for name, load in TABLES.items():
        table = load().data
        peers = by_quadratic_assignment, by_gromov_wasserstein, by_mean_and_spread
        compare(name, table, len(table) // 2, table.std(axis=0) > 0, seed, *peers)


def word_cipher(words: list[str], seed: int) -> tuple[Ints, Ints, Ints]:
    """Alternating blocks of 500 words, each side numbered at random; and the true code."""
    rng = np.random.default_rng(seed)
    kinds, text = np.unique(words, return_inverse=True)
    source, other = alternating_blocks(rng.permutation(len(kinds))[text], 500)
    code = rng.permutation(len(kinds))
    return source, code[other], code


def cipher_rights(model: up.Aligner, code: Ints) -> dict[int, bool]:
    """For each word that is among the commonest of both sides, whether it is matched."""
    targets = set(alignment_of(model).targets)
    return {a: b == code[a] for a, b in model.mapping_.items() if code[a] in targets}


def cipher(seed: int) -> None:
    for name in ("origin-of-species", "sherlock-holmes"):
        source, target, code = word_cipher(words_of(prose(f"en/test/{name}")), seed)
        start = time.perf_counter()
        model = up.Aligner(seed=seed).fit(source, target=target)
        right = list(cipher_rights(model, code).values())
        print(
            f"{name}, {len(source):,} words a side, seed {seed}: {np.mean(right):.1%} of "
            f"{len(right)}, {model.report_.verdict}, {time.perf_counter() - start:.0f} s",
            flush=True,
        )


def translation(seed: int) -> None:
    lexicon = read_lexicon(data_folder() / "lexicon/en-es.tsv")
    for name, (english, spanish) in BOOKS.items():
        model = up.Aligner(seed=seed).fit(prose(*english), target=prose(*spanish))
        right = list(marked(model, lexicon).values())
        found = f"{np.mean(right):.1%} of {len(right)}, {model.report_.verdict}"
        print(f"{name}, seed {seed}: {found}", flush=True)


def refusals(seed: int) -> None:
    rng = np.random.default_rng(seed)
    wine, cancer, small = (load().data for load in TABLES.values())
    source, target, _ = word_cipher(words_of(prose("en/test/origin-of-species")), seed)
    books = prose("en/train/don-quixote").split(), prose("es/train/don-quijote").split()
    pairs = {
        "wine and cancer": (wine, cancer[:, rng.permutation(30)[:13]]),
        "cancer and digits": (cancer, small[:, rng.permutation(64)[:30]]),
        "digits and noise": (small, rng.normal(size=small.shape)),
        "digits, each column shuffled": (small[::2], rng.permuted(small[1::2], axis=0)),
        "a cipher, shuffled": (rng.permutation(source), rng.permutation(target)),
        "Don Quixote, shuffled": [" ".join(rng.permutation(words)) for words in books],
    }
    for name, (source, target) in pairs.items():
        verdict = up.Aligner(seed=seed).fit(source, target=target).report_.verdict
        print(f"{name}, seed {seed}: {verdict}", flush=True)


def _large(kind: str, seed: int) -> str:
    rng = np.random.default_rng(seed)
    if kind == "columns":
        table = rng.standard_normal((6000, 50), "f4") @ rng.standard_normal((50, 5000), "f4")
        source, target, truth = split(
            table + 5 * rng.standard_normal(table.shape, "f4"), 3000, seed
        )
    else:
        source, target, truth = word_cipher(words_of(prose("en/train/wealth-of-nations")), seed)
    start = time.perf_counter()
    model = up.Aligner(kind, vocabulary=5000, seed=seed).fit(source, target=target)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    right = np.mean([truth[a] == b for a, b in model.mapping_.items()])
    return f"5,000 {kind}: {right:.1%} right, {seconds:.0f} s, {peak / 2**20:.1f} GB"


def large(seed: int) -> None:
    for kind in ("columns", "words"):
        with ProcessPoolExecutor(1) as pool:  # for a peak of its own
            print(pool.submit(_large, kind, seed).result(), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mnist, tables, cipher, translation, refusals, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        for seed in range(arguments.seed, arguments.seed + arguments.seeds):
            parts[part](seed)
