"""The verdict on adapted images: every threshold and every sentence of its report."""

import torch
from torch import Tensor

from unpaired.core.report import Finding, Report, grade
from unpaired.priors.lstm import ImageModel
from unpaired.tasks.adapt.search import Adapted

EXPLAINED = 0.7  # of the input's variance; the rest may be noise, which no channel gives back
UNUSUAL = 1.5  # times the prior's 99th percentile, a margin for the search's imperfect images
APART = 1.0  # restarts that differ by x's whole variance found other pictures
SHUFFLED_GAIN = 0.05  # nats a pixel; a channel fits something even to noise
NEARLY_ALL = 0.9  # of the images must pass a check; those that fail are listed as uncertain
MOST = 0.75  # for the check on variance, which noise in the input lowers by itself
HALF = 0.5  # with fewer passing, the result is more wrong than right
NOTICED = 0.1  # of an image's cost; a prior that charges less for a displacement is blind to it
PAID = 0.25  # of what its own images pay for a displacement; less is a sign of being displaced
MIN_PLACED = 10  # images, since a few may well be symmetric
MAX_PLACED = 64  # enough for a median, and each takes up to 14 passes through the prior


def judge(found: Adapted, shuffled: Adapted, model: ImageModel, restarts: int) -> Report:
    """``shuffled`` is the same search on the first few images, with their pixels out of order."""
    gains = (shuffled.cost - found.cost[: len(shuffled.cost)]) / found.images[0].numel()
    gain = float(gains.median())
    checks = {
        "explained": found.explained >= EXPLAINED,
        "plausible": found.prior_cost <= UNUSUAL * model.high_cost,
    }
    if restarts > 1:
        checks["agreed"] = found.disagreement < APART
    sure = torch.stack(list(checks.values())).all(dim=0)
    figures = {name: float(passed.float().mean()) for name, passed in checks.items()}
    evidence = [
        Finding(
            grade(gain >= SHUFFLED_GAIN, partial=False),
            f"The fit is {gain:.2f} nats a pixel better than for the same search on shuffled "
            "pixels.",
        ),
        _share(checks["explained"], "give back the input through their channel", needed=MOST),
        _share(
            checks["plausible"],
            f"look like the prior's own: their median cost is {found.prior_cost.median():,.0f} "
            f"nats, and that of its held-out images {model.median_cost:,.0f}",
        ),
        _placement(found.images[:MAX_PLACED], model),
        _share(checks["agreed"], "came out alike in the two best restarts", partial=0.0)
        if restarts > 1
        else _skipped("whether restarts agree", "use 2 or more"),
    ]
    figures["shuffled_gain"], uncertain = gain, (~sure).nonzero()[:, 0].tolist()
    return Report(evidence, figures, uncertain, curve=found.curve.mean(dim=0).tolist())


def _placement(images: Tensor, model: ImageModel) -> Finding:
    """No small convolution undoes a turn or a move, yet it leaves a nearly plausible image.

    The sign is a displacement that the prior's own images would pay for and these do not.
    """
    if len(images) < MIN_PLACED:
        remedy = f"adapt {MIN_PLACED} or more at once, or see that they are upright and centred"
        return _skipped("whether the images are turned or off centre", remedy)
    costs = zip(model.network.displacement_costs(images), model.displacement_costs, strict=True)
    if not any(own > NOTICED * model.median_cost and cost < PAID * own for cost, own in costs):
        return Finding("identified", "The prior sees no sign that they are turned or off centre.")
    return Finding(
        "partial",
        "The prior likes these images about as well turned, flipped or moved, unlike its own. "
        "Adapting cannot undo that: check that they are upright and centred as the prior's were.",
    )


def _skipped(question: str, remedy: str) -> Finding:
    """A check that was not made might have failed, so it cannot leave the verdict at its best."""
    return Finding("partial", f"It could not be checked {question}; {remedy}.")


def _share(
    passed: Tensor, claim: str, needed: float = NEARLY_ALL, partial: float = HALF
) -> Finding:
    share = float(passed.float().mean())
    text = f"{int(passed.sum()):,} of {len(passed):,} adapted images {claim}."
    return Finding(grade(share >= needed, share >= partial), text)
