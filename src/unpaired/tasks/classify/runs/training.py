"""The whole fit for labels in runs: search, judge, and teach the network what was found."""

from dataclasses import replace

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.core.items import image_shape
from unpaired.core.progress import progress_bar
from unpaired.nn.training import balanced_batches, predict_logits
from unpaired.priors.runs import Runs
from unpaired.tasks.classify.decoding import BALANCE
from unpaired.tasks.classify.fitting import INITIAL_WEIGHT, LEAST_STEPS, Fitted, Fitting
from unpaired.tasks.classify.known import UNLABELLED, log_likelihood_ratios
from unpaired.tasks.classify.runs import checks, search, verdict
from unpaired.tasks.classify.runs.decoding import RunDecoder
from unpaired.tasks.classify.runs.hsmm import HSMM, Solution
from unpaired.tasks.classify.runs.views import views
from unpaired.tasks.classify.runs.windows import Windows

ANCHORED_STEPS = 4  # of EM from another model's probabilities; later ones drift away from them
STEPS = 400  # for vectors, whose labels are already a smooth function of them
VOUCHING = 0.9  # the share of the caller's labels that must agree
LEAST_VOUCHING = 8  # labels; fewer agree by chance


def fit(given: Fitting, runs: Runs) -> Fitted:
    rng, windows = given.rng, Windows.of(given.items.bounds, runs, given.rng)
    models = views(given, runs, windows)
    with progress_bar("Searching", search.TRIALS + checks.TRIALS, given.progress) as bar:
        found = search.search(list(models), rng, given.jobs, bar.update)
        if given.initial is not None:
            initial = given.initial[windows.blocks.indices]
            anchored = [_anchored(model, initial, windows) for model in models]
        best = search.ranked(found if given.initial is None else anchored)[0]
        sequences = np.searchsorted(given.items.bounds, windows.blocks.starts, "right") - 1
        outcome = checks.examine(best, found, given.groups[sequences], rng, given.jobs, bar.update)

    (scaling, items), targets = models[best.model], windows.spread(best.posteriors)
    steps = given.method.steps or (LEAST_STEPS if image_shape(items.shape) else STEPS)
    trainer, weights = given.trainer(items, steps), runs.shares
    with progress_bar("Training", steps, given.progress) as bar:
        indices = windows.blocks.indices
        for batch in balanced_batches(indices, targets, weights ** (BALANCE - 1), steps, rng):
            trainer.step(*batch)
            bar.update()
    logits = predict_logits(trainer.network, items, given.device, indices)
    decoder = RunDecoder.at(runs, logits)
    if given.initial is not None:  # the other model's shares may rightly differ from the prior's
        decoder = decoder.with_shares(targets.mean(axis=0), logits, windows.blocks.bounds)
    posteriors, gains = decoder.decode(decoder.emissions(logits), windows.blocks.bounds, given.jobs)
    agreement = float((posteriors.argmax(axis=1) == targets.argmax(axis=1)).mean())
    outcome = replace(
        outcome,
        network_agreement=agreement,
        vouched=_vouched(given, best, windows),
        context_gain=float(gains.mean()),
    )
    report = verdict.judge(outcome, given.prior.symbols_, scaling is not None)
    return Fitted(trainer.network, decoder, scaling, report)


def _anchored(model: HSMM, initial: Floats, windows: Windows) -> Solution:
    ratios = log_likelihood_ratios(initial, model.prior.shares)
    anchor = INITIAL_WEIGHT * windows.means(ratios)
    start, given = model.decode(anchor, model.fine), windows.means(initial)
    solution = model.em(start, ANCHORED_STEPS, model.fine, anchor)
    if solution.fit.misfit <= verdict.MISFIT[1]:
        return solution
    # The prior is not of these items, so EM gets only one vote in three.
    return solution._replace(posteriors=(solution.posteriors + start + given) / 3)


def _vouched(given: Fitting, best: Solution, windows: Windows) -> bool:
    """Whether the labels, as the features alone have them, are nearly all what the caller says."""
    labels = windows.spread(best.model.smooth(best.log_emissions)).argmax(axis=1)
    said = given.known if given.initial is None else given.initial.argmax(axis=1)
    right = (labels == said[windows.blocks.indices])[said[windows.blocks.indices] != UNLABELLED]
    return len(right) >= LEAST_VOUCHING and bool(right.mean() >= VOUCHING)
