"""Forward–backward beside hmmlearn's in scaling mode, from symbols to posteriors."""

import time
from collections.abc import Callable

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from unpaired.core.arrays import bounds_of
from unpaired.kernels.lattice import Chain, forward_backward

ITEMS, SYMBOLS, REPEATS = 60_000, 80, 31


def timed(run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def compare(states: int, sequences: int, jobs: int, seed: int) -> str:
    rng = np.random.default_rng(seed)
    chain = Chain(rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(states), states))
    channel = rng.dirichlet(np.ones(SYMBOLS), states)
    symbols, lengths = rng.integers(SYMBOLS, size=ITEMS), [ITEMS // sequences] * sequences
    peer = CategoricalHMM(states, implementation="scaling")
    peer.startprob_, peer.transmat_ = chain.start @ chain.transitions, chain.transitions
    peer.emissionprob_ = channel

    def theirs() -> tuple[float, np.ndarray]:
        return peer.score_samples(symbols[:, None], lengths)

    def ours() -> tuple[float, np.ndarray]:
        emissions = channel.T.take(symbols, axis=0)
        posteriors, steps = forward_backward(chain, emissions, bounds_of(lengths), jobs)
        return steps.sum(), posteriors

    (expected, wanted), (likelihood, posteriors) = theirs(), ours()
    ratio = np.median([timed(theirs) / timed(ours) for _ in range(REPEATS)])
    return (
        f"{ratio:.1f}× as fast; posteriors differ by {abs(posteriors - wanted).max():.0e}, "
        f"the log-likelihood by {abs(likelihood / expected - 1):.0e} of itself"
    )


if __name__ == "__main__":
    for states in (10, 27):
        for sequences, jobs in ((1, 1), (20, 2)):
            for seed in range(3):
                setting = f"{states} states, {sequences} sequences, {jobs} threads, seed {seed}"
                print(f"{setting}: {compare(states, sequences, jobs, seed)}", flush=True)
