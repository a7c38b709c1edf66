"""The aligner of embeddings, beside Procrustes on true pairs and beside mini-vec2vec.

    python benchmarks/embeddings.py [pairs] [sizes] [tokens] [refusals] [apply] [calibrate]
                                    [--seeds N...] [--peer PYTHON]

PYTHON is an interpreter with `mini-vec2vec`, which needs 3.12. See also `encoders.py`.
"""

import argparse
import subprocess
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import unpaired as up
from encoders import held_out, side, token_table
from processes import measured
from unpaired.core.arrays import Floats
from unpaired.io.vectors import Vectors
from unpaired.tasks.align.embeddings import neighbours
from unpaired.tasks.align.embeddings.aligning import neighbours_of
from unpaired.tasks.align.embeddings.fitting import fit_map
from unpaired.tasks.align.embeddings.samples import Sample
from unpaired.tasks.align.embeddings.spaces import unit

PAIRS = [("minilm", "e5"), ("mpnet", "minilm"), ("mpnet", "e5")]
SIZE = 15_000
SIZES = [2000, 4000, 8000, 15_000, 30_000]
MODELS = ["openai-community/gpt2", "google-bert/bert-base-cased", "FacebookAI/roberta-base"]
PEER = """
import sys, time, numpy as np
from mini_vec2vec import MiniVec2Vec
source, target, queries, seed = np.load(sys.argv[1]).values()
start = time.process_time()
model = MiniVec2Vec().fit(source, target, random_seed=int(seed), verbose=False)
print(time.process_time() - start)
padded = np.pad(queries, ((0, 0), (0, len(model.W) - queries.shape[1])))
np.save(sys.argv[2], model.transform(padded)[:, : target.shape[1]])
"""
BARE = """
import sys, numpy as np
np.save(sys.argv[2], np.load(sys.argv[1], mmap_mode="r") @ np.eye(384, dtype="f4"))
"""


def top_1(mapped: Floats, answers: Floats) -> float:
    return float(np.mean((mapped @ unit(answers).T).argmax(axis=1) == np.arange(len(answers))))


def fitted(source, target, seed: int, known=None) -> tuple[up.Aligner, float, str]:
    """With its time on one core, and its verdict in brief."""
    start = time.process_time()
    model = up.Aligner("embeddings", seed=seed, jobs=1).fit(source, target=target, known=known)
    figures = ", ".join(f"{name} {value:.3f}" for name, value in model.report_.figures.items())
    return model, time.process_time() - start, f"{model.report_.verdict} ({figures})"


def by_procrustes(a: str, b: str) -> float:
    """On the true pairs of 1,000 sentences."""
    source, target = side(a, "en", 0, 1000), side(b, "en", 0, 1000)
    centres = source.mean(axis=0), target.mean(axis=0)
    left, _, right = np.linalg.svd((source - centres[0]).T @ (target - centres[1]), False)
    return top_1((held_out(a, "en") - centres[0]) @ left @ right, held_out(b, "en") - centres[1])


def by_peer(python: str, a: str, b: str, seed: int) -> tuple[float, float]:
    """Its map ends in the centred space, and is scored there."""
    with tempfile.TemporaryDirectory() as folder:
        given, mapped = Path(folder, "given.npz"), Path(folder, "mapped.npy")
        target = side(b, "en", 1, SIZE)
        np.savez(given, side(a, "en", 0, SIZE), target, held_out(a, "en"), seed)
        seconds = float(subprocess.check_output([python, "-IWignore", "-c", PEER, given, mapped]))
        return top_1(np.load(mapped), held_out(b, "en") - target.mean(axis=0)), seconds


def pairs(arguments: argparse.Namespace) -> None:
    for a, b in PAIRS:
        print(f"{a} to {b}: Procrustes {by_procrustes(a, b):.1%}")
        for seed in arguments.seeds:
            model, seconds, verdict = fitted(side(a, "en", 0, SIZE), side(b, "en", 1, SIZE), seed)
            right = top_1(model.transform(held_out(a, "en")), held_out(b, "en"))
            print(f"    seed {seed}: {right:.1%} in {seconds:.0f} s, {verdict}", flush=True)
            if arguments.peer:
                theirs, taken = by_peer(arguments.peer, a, b, seed)
                print(f"        mini-vec2vec: {theirs:.1%}, {taken / seconds:.1f}x our time")


def sizes(arguments: argparse.Namespace) -> None:
    """On books. Each known pair is a sentence of the source's, which is added to the target."""
    (a, b), figure = PAIRS[0], Figure(figsize=(5, 3), layout="constrained")
    axes, queries, answers = figure.subplots(), held_out(a, "books"), held_out(b, "books")
    for count in 0, 10, 25:
        rights = []
        for size in SIZES:
            target = np.vstack([side(b, "books", 0, 25)[:count], side(b, "books", 1, size)])
            source, known = side(a, "books", 0, size), {row: row for row in range(count)}
            model, _, verdict = fitted(source, target, arguments.seeds[0], known)
            rights.append(100 * top_1(model.transform(queries), answers))
            print(f"{size:,} a side, {count} known: {rights[-1]:.1f}%, {verdict}", flush=True)
        axes.plot(SIZES, rights, marker="o", label=f"{count} known pairs")
    axes.set(xscale="log", xlabel="vectors a side", ylabel="top-1, %", ylim=(-2, 102))
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/embeddings.png", dpi=120)


def named_tokens(model: str, rng: np.random.Generator) -> dict[str, Floats]:
    """Shuffled. The aligner reads no name, so these only score it."""
    tokens, vectors = token_table(model)
    return {tokens[at]: vectors[at] for at in rng.permutation(len(tokens))}


def tokens(arguments: argparse.Namespace) -> None:
    for seed in arguments.seeds:
        rng = np.random.default_rng(seed)
        for other in MODELS[1:]:
            source, target = named_tokens(MODELS[0], rng), named_tokens(other, rng)
            model, _, verdict = fitted(source, target, seed)
            shared = [token for token in source if token in target and token.strip().isalpha()]
            mapped = model.transform([source[token] for token in shared[:1000]])
            right = top_1(mapped, np.array([target[token] for token in shared[:1000]]))
            listed = np.mean([model.mapping_[t] == t for t in shared if t in model.mapping_])
            sure = [a == b for a, b in model.mapping_.items() if model.confidence_[a] >= 0.9]
            print(
                f"{MODELS[0]} to {other}, seed {seed}: top-1 {right:.1%}; lexicon {listed:.1%} of "
                f"{len(shared):,}, and {sum(sure):,} of the {len(sure):,} sure; {verdict}",
                flush=True,
            )


def refusals(arguments: argparse.Namespace) -> None:
    source, target = side("minilm", "en", 0, 5000), side("e5", "en", 1, 5000)
    for seed in arguments.seeds:
        rng = np.random.default_rng(seed)
        scales = np.arange(1, 385) ** -0.5
        cases = {
            "random vectors": rng.normal(size=(2, 5000, 384)),
            "Gaussians of one shape": rng.normal(size=(2, 5000, 384)) * scales,
            "sentences and tokens": (source, rng.permutation(token_table(MODELS[1])[1])[:5000]),
            "different subjects": (source, side("e5", "en-factbook", 1, 5000)),
            "500 rows": (source[:500], target[:500]),
        }
        for name, (a, b) in cases.items():
            print(f"{name}, seed {seed}: {fitted(a, b, seed)[2]}", flush=True)


def apply(arguments: argparse.Namespace) -> None:
    """Whole processes, by turns."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        model, many, out = (Path(folder, name) for name in ("map.model", "many.npy", "out.npy"))
        fitted(side("minilm", "en", 0, 500), side("e5", "en", 1, 500), 0)[0].save(model)
        np.save(many, rng.standard_normal((1_000_000, 384), "f4"))
        for _ in arguments.seeds:
            start = time.perf_counter()
            subprocess.run(["python", "-c", BARE, many, out], check=True)
            bare = time.perf_counter() - start
            out.unlink()
            run = measured("apply", model, many, "-o", out)
            out.unlink()
            print(f"{run.seconds / bare:.2f}x the bare {bare:.1f} s, {run.gigabytes:.2f} GB")


def calibrate(arguments: argparse.Namespace) -> None:
    """Prints ``neighbours.WEIGHTS``. A token that the target lacks counts as wrong."""
    rng, runs = np.random.default_rng(100), []
    for models, size in zip(permutations(MODELS, 2), [20_000, 20_000, 6000] * 2, strict=True):
        tables = [(names[:size], rows[:size]) for names, rows in map(token_table, models)]
        a, b = (Sample.of(Vectors.of(dict(zip(*t, strict=True))), (), rng) for t in tables)
        fit = fit_map((a.vectors, b.vectors), (a.vectors[:0], b.vectors[:0]), rng, 1, lambda: None)
        found, names = neighbours_of(fit, a, b), np.array(list(b.named))
        runs.append((found.evidence, names[found.places[:, 0]] == list(a.named)))
        print(f"{models}, {size:,}: {runs[-1][1].mean():.1%} right, {fit.checks}", flush=True)

    def regression(some: list) -> LogisticRegression:
        evidence, is_right = (np.concatenate(part) for part in zip(*some, strict=True))
        return LogisticRegression(fit_intercept=False, max_iter=1000).fit(evidence, is_right)

    print(dict(zip(neighbours.WEIGHTS, regression(runs).coef_[0].round(2).tolist(), strict=True)))
    for at, (evidence, is_right) in enumerate(runs):
        said = regression(runs[:at] + runs[at + 1 :]).predict_proba(evidence)[:, 1]
        sure = is_right[said >= 0.9]
        print(f"left out: said {said.mean():.1%}; {sure.sum():,} of the {len(sure):,} sure")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairs, sizes, tokens, refusals, apply, calibrate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--peer")
    for part in (arguments := parser.parse_args()).parts:
        parts[part](arguments)
