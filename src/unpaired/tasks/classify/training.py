"""The whole fit under an n-gram prior: start, train, judge, and finish on all the items."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import nn

from unpaired.core.items import Items, image_shape
from unpaired.core.progress import progress_bar
from unpaired.core.scaling import sample_of
from unpaired.losses.adversarial import AdversarialLoss
from unpaired.losses.likelihood import LikelihoodLoss
from unpaired.losses.ngram import NGramLoss
from unpaired.nn.training import BATCH, Trainer, predict_logits
from unpaired.priors.ngram import table_of
from unpaired.tasks.classify import descent
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import Decoder, DensePrior
from unpaired.tasks.classify.fitting import MOST_STEPS, Fitted, Fitting, usual_steps
from unpaired.tasks.classify.self_training import SelfTraining
from unpaired.tasks.classify.start import Start
from unpaired.tasks.classify.verdict import Outcome, judge

HELD_OUT_SHARE = 0.15
HELD_OUT_ITEMS = 3000  # at most; they give the accuracy to a point or two
JUDGE_ITEMS = 50_000  # more would cost time and change no verdict
CURVE_POINTS = 16
CURVE_ITEMS = 500  # enough to show progress
LAST_SHARE = 5  # one in so many updates comes after the verdict, on the held-out items too
# The windows in a batch. The n-gram match is biased unless it has thousands of items.
WINDOWS = {"likelihood": 32, "ngram": 128, "adversarial": 32}
MATCHING_EFFORT = 3  # a loss teaches less an item than a label does, so it is shown more items
RESTARTS = 4  # of a random start; halving leaves one after a third of the updates
LOSS_RATE = 0.001  # a loss's gradient is noisier than a label's


def fit(given: Fitting, by_group: bool) -> Fitted:
    count, table = len(given.items), table_of(given.prior)
    blocks = Blocks.shuffled(given.items.bounds, np.clip(count // 100, 10, 500), given.rng)
    held, rest = blocks.split(min(HELD_OUT_ITEMS, int(HELD_OUT_SHARE * count)))
    prior, judged = DensePrior.of(table), blocks.first(JUDGE_ITEMS)
    start = Start.of(given, prior, rest, by_group)
    if start.posteriors is not None and given.method.objective == "likelihood":
        trained = _self_train(given, prior, start, rest, held)
    else:
        trained = _descend(given, prior, start, rest)

    logits = predict_logits(trained.network, start.items, given.device, judged.indices)
    decoder = Decoder.fit(prior, logits, held.bounds, given.jobs)
    known = given.known[judged.indices]
    outcome = Outcome(start, trained.agreement, trained.curve, decoder, judged, held, logits, known)
    report = judge(outcome, table, given.has_unknown, given.rng, given.jobs)
    if trained.finish:
        trained.finish(blocks)
        logits = predict_logits(trained.network, start.items, given.device, judged.indices)
    decoder = decoder.for_answers(trained.adapted, logits, held.bounds, given.jobs)
    return Fitted(trained.network, decoder, start.scaling, report)


class _Trained(NamedTuple):
    network: nn.Module
    curve: list[float]
    agreement: list[float]
    adapted: DensePrior
    finish: Callable[[Blocks], None] | None = None
    """Makes the last updates, once the held-out items have been judged and may be used."""


def _self_train(
    given: Fitting, prior: DensePrior, start: Start, blocks: Blocks, held: Blocks
) -> _Trained:
    assert start.posteriors is not None
    trainer = given.trainer(start.items, given.method.steps or usual_steps(_distinct(start.items)))
    curve = _Curve(trainer, prior, held.first(CURVE_ITEMS), given.jobs)
    last = trainer.steps // LAST_SHARE
    with progress_bar("Training", trainer.steps - last, given.progress) as bar:

        def tick() -> None:
            bar.update()
            curve.update()

        training = SelfTraining(given, prior, trainer, tick)
        adapted = training.run(blocks, start.posteriors, trainer.steps - last)
    finish = partial(training.finish, adapted=adapted, steps=last) if last else None
    return _Trained(trainer.network, curve.gains, start.agreement, adapted, finish)


def _distinct(items: Items) -> int:
    """Roughly how many differ. Vectors that recur, as words do, need fewer updates."""
    if image_shape(items.shape):  # jitter makes each showing new
        return len(items)
    sample = sample_of(items, np.arange(len(items)), np.random.default_rng(0))
    return len(items) * len(np.unique(sample, axis=0)) // len(sample)


class _Curve:
    """The network's gain from context on held-out items, noted ever less often as it learns."""

    def __init__(self, trainer: Trainer, prior: DensePrior, blocks: Blocks, jobs: int) -> None:
        self._trainer, self._prior, self._blocks, self._jobs = trainer, prior, blocks, jobs
        self._marks = np.unique(np.geomspace(1, trainer.steps, CURVE_POINTS).round()).tolist()
        self._steps = 0
        self.gains: list[float] = []

    def update(self) -> None:
        self._steps += 1
        if self._steps in self._marks:
            trainer, blocks = self._trainer, self._blocks
            logits = predict_logits(trainer.network, trainer.items, trainer.device, blocks.indices)
            gains = Decoder.at(self._prior, 1, 1, logits).gains(logits, blocks.bounds, self._jobs)
            self.gains.append(float(gains.mean()))


def _descend(given: Fitting, prior: DensePrior, start: Start, blocks: Blocks) -> _Trained:
    """Gradient descent on the method's loss, after a little training on any starting labels."""
    method, trainer = given.method, given.trainer(start.items, usual_steps(len(start.items)) // 8)
    usual, restarts = MOST_STEPS, RESTARTS  # finding the names takes as long for few items as many
    if start.posteriors is not None:
        usual, restarts, taught = (
            usual_steps(len(start.items)),
            1,
            blocks.first(len(start.posteriors)),
        )
        training = SelfTraining(given, prior, trainer, lambda: None)
        training.train(taught, training.in_context(taught, start.posteriors)[0], trainer.steps)
    windows = WINDOWS[method.objective]
    steps = method.steps or MATCHING_EFFORT * usual * BATCH // (windows * descent.WINDOW)
    rate = method.learning_rate or LOSS_RATE
    problem = descent.Problem(
        start.items,
        blocks,
        given.known,
        prior,
        trainer.augment,
        windows,
        steps,
        rate,
        given.device,
        given.jobs,
    )
    with progress_bar("Training", steps, given.progress) as bar:
        network, curve, agreement = descent.successive_halving(
            problem, trainer.network, lambda: _loss(given, blocks), restarts, given.rng, bar.update
        )
    return _Trained(network, curve, start.agreement or agreement, prior)


def _loss(given: Fitting, blocks: Blocks) -> nn.Module:
    prior = given.prior
    # A window may be no longer than the sequences tend to be.
    order = min(table_of(prior).order, max(2, int(np.median(blocks.lengths))))
    if given.method.objective == "adversarial":
        seed = int(given.rng.integers(1 << 62))
        return AdversarialLoss(prior, min(order, 4), seed=seed, across_ranks=False)
    if given.method.objective == "ngram":
        return NGramLoss(prior, order, across_ranks=False)
    return LikelihoodLoss(prior, across_ranks=False)
