"""EM with a network for its emissions: label the items in context, train on those labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.kernels import lattice
from unpaired.nn.training import BATCH, Trainer, balanced_batches, predict_logits
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import Decoder, DensePrior
from unpaired.tasks.classify.fitting import INITIAL_WEIGHT, Fitting
from unpaired.tasks.classify.known import UNLABELLED, clamp_labels, log_likelihood_ratios

ROUNDS = 16  # of labelling afresh; each costs a pass of the network
LABELLED_IN_BATCH = 4  # enough to hold the names, and too few to learn by heart
SHARPNESS = 2  # trained on plain posteriors, a network hands its doubts on from round to round
PULL = 10  # the most by which a class's odds are changed to bring it to its share
# The network labels for itself once it has this share of the starting labels' gain. A network
# that has barely begun would forget their names and settle on others.
TAKEOVER = 0.8


@dataclass(frozen=True, eq=False)
class SelfTraining:
    given: Fitting
    prior: DensePrior
    trainer: Trainer
    tick: Callable[[], object]
    """Called after each update."""

    def run(self, blocks: Blocks, start: Floats, total: int) -> DensePrior:
        """Make ``total`` updates, and return the prior as adapted to the labels.

        ``start`` is a posterior for each of the first items of ``blocks``. A round labels only as
        many items as it will train on, so its cost does not grow with the sequence.
        """
        rounds = [len(steps) for steps in np.array_split(range(total), min(ROUNDS, total))]
        taught = blocks.first(min(rounds[0] * BATCH, len(start)))
        first_targets, first_gain = self.in_context(taught, start[: len(taught)])
        self.train(taught, first_targets, rounds[0])
        adapted, blocks, on_its_own = self.prior, blocks.rotated(len(taught)), False
        for done, steps in enumerate(rounds[1:], 2):
            now = blocks.first(steps * BATCH)
            targets, gain = self.relabel(now, adapted)
            late = 2 * done >= len(rounds)
            on_its_own = on_its_own or late or gain >= TAKEOVER * first_gain
            self.train(*((now, targets) if on_its_own else (taught, first_targets)), steps)
            if late:  # any earlier, and wrong names would adapt the prior to themselves
                adapted = self.prior.adapted(targets.argmax(axis=1), now.bounds)
            blocks = blocks.rotated(len(now))
        return adapted

    def finish(self, blocks: Blocks, adapted: DensePrior, steps: int) -> None:
        """One more round, at the end of the trainer's cycle."""
        now = blocks.first(steps * BATCH)
        self.train(now, self.relabel(now, adapted)[0], steps)

    def in_context(self, blocks: Blocks, posteriors: Floats) -> tuple[Floats, float]:
        """Posteriors from single items turned into ones given the sequence, and their gain."""
        emissions = posteriors / posteriors.mean(axis=0)
        clamp_labels(emissions, self.given.known[blocks.indices])
        targets, log_probs = lattice.forward_backward(
            self.prior.chain, emissions, blocks.bounds, self.given.jobs
        )
        return targets, float(self.prior.log_likelihood_ratios(log_probs, emissions).mean())

    def relabel(self, blocks: Blocks, prior: DensePrior) -> tuple[Floats, float]:
        """The same, from the network as it stands."""
        given, trainer = self.given, self.trainer
        logits = predict_logits(trainer.network, trainer.items, trainer.device, blocks.indices)
        decoder = Decoder.fit(prior, logits, blocks.bounds, given.jobs)
        emissions = decoder.emissions(logits)
        if given.initial is not None:
            ratios = log_likelihood_ratios(given.initial[blocks.indices], prior.frequencies)
            emissions = emissions ** (1 - INITIAL_WEIGHT) * np.exp(INITIAL_WEIGHT * ratios)
        clamp_labels(emissions, given.known[blocks.indices])
        targets, gains = decoder.decode(emissions, blocks.bounds, given.jobs)
        return targets, float(gains.mean())

    def train(self, blocks: Blocks, targets: Floats, steps: int) -> None:
        known, rng = self.given.known, self.given.rng
        labelled, classes = np.flatnonzero(known != UNLABELLED), np.eye(targets.shape[1])
        targets, weights = _balanced(targets**SHARPNESS, self.prior), self.prior.class_weights
        for indices, soft in balanced_batches(blocks.indices, targets, weights, steps, rng):
            extra = rng.choice(labelled, min(len(labelled), LABELLED_IN_BATCH))
            self.trainer.step(np.append(indices, extra), np.vstack([soft, classes[known[extra]]]))
            self.tick()


def _balanced(targets: Floats, prior: DensePrior) -> Floats:
    """Sinkhorn's scaling towards the prior's shares. It is bounded, so only doubtful items move."""
    odds = np.ones(targets.shape[1])
    for _ in range(5):
        shares = odds * ((1 / (targets @ odds)) @ targets) / len(targets)
        odds = (odds * prior.frequencies / (shares + 1e-9)).clip(1 / PULL, PULL)
    return np.asarray(targets * odds / (targets @ odds)[:, None])
