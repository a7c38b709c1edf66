"""EM with a network for its emissions: label the items in context, train on those labels."""

from collections.abc import Callable

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import lattice
from unpaired.nn.training import BATCH, Trainer, balanced_batches, predict_logits
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import UNKNOWN, Decoder, DensePrior, clamp_labels

ROUNDS = 16  # of labelling afresh; each costs a pass of the network
LABELLED_IN_BATCH = 4  # enough to hold the names, and too few to learn by heart
SHARPNESS = 2  # trained on plain posteriors, a network hands its doubts on from round to round
# The network labels for itself once it has this share of the starting labels' gain. A network
# that has barely begun would forget their names and settle on others.
TAKEOVER = 0.8


def self_train(
    trainer: Trainer,
    blocks: Blocks,
    start: Floats,
    known: Ints,
    prior: DensePrior,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> tuple[list[float], DensePrior]:
    """Spend the trainer's steps. Return each round's gain from context, and the adapted prior.

    ``start`` is a posterior for each of the first items of ``blocks``, and ``known`` a label or
    ``UNKNOWN`` for every item. A round labels only as many items as it will train on, so its
    cost does not grow with the sequence.
    """
    labelled, classes = np.flatnonzero(known != UNKNOWN), np.eye(len(prior.frequencies))
    rounds = [len(r) for r in np.array_split(range(trainer.steps), min(ROUNDS, trainer.steps))]

    def train(now: Blocks, targets: Floats, steps: int) -> None:
        sharp = targets**SHARPNESS
        targets = sharp / sharp.sum(axis=1, keepdims=True)
        batches = balanced_batches(now.indices, targets, prior.class_weights, steps, rng)
        for indices, soft in batches:
            extra = rng.choice(labelled, min(len(labelled), LABELLED_IN_BATCH))
            trainer.step(np.append(indices, extra), np.vstack([soft, classes[known[extra]]]))
            tick()

    taught = blocks.first(min(rounds[0] * BATCH, len(start)))
    first_targets, gain = _in_context(start[: len(taught)], taught, known, prior, jobs)
    train(taught, first_targets, rounds[0])
    curve, adapted, blocks = [gain], prior, blocks.rotated(len(taught))
    on_its_own = False
    for steps in rounds[1:]:
        now = blocks.first(steps * BATCH)
        logits = predict_logits(trainer.network, trainer.items, trainer.device, now.indices)
        decoder = Decoder.fit(adapted, logits, now.bounds, jobs)
        targets, gains = decoder.decode(logits, now.bounds, jobs, known[now.indices])
        curve.append(float(gains.mean()))
        late = 2 * len(curve) >= len(rounds)
        on_its_own = on_its_own or late or curve[-1] >= TAKEOVER * curve[0]
        if on_its_own:
            train(now, targets, steps)
        else:
            train(taught, first_targets, steps)
        if late:  # any earlier, and wrong names would adapt the prior to themselves
            adapted = prior.adapted(targets.argmax(axis=1), now.bounds)
        blocks = blocks.rotated(len(now))
    return curve, adapted


def pretrain(
    trainer: Trainer,
    blocks: Blocks,
    start: Floats,
    known: Ints,
    prior: DensePrior,
    rng: np.random.Generator,
    jobs: int,
) -> None:
    """Spend the trainer's steps on the starting labels alone, one for each item of ``blocks``."""
    first_targets, _ = _in_context(start, blocks, known, prior, jobs)
    for batch in balanced_batches(
        blocks.indices, first_targets, prior.class_weights, trainer.steps, rng
    ):
        trainer.step(*batch)


def _in_context(
    posteriors: Floats, blocks: Blocks, known: Ints, prior: DensePrior, jobs: int
) -> tuple[Floats, float]:
    """Posteriors from single items turned into ones given the sequence, and their gain."""
    emissions = posteriors / posteriors.mean(axis=0)
    clamp_labels(emissions, known[blocks.indices])
    targets, log_probs = lattice.forward_backward(prior.chain, emissions, blocks.bounds, jobs)
    return targets, float(prior.log_likelihood_ratios(log_probs, emissions).mean())
