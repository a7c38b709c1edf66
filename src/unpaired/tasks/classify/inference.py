"""Labelling items with a fitted classifier."""

from typing import Any, NamedTuple

import torch
from scipy.special import softmax

from unpaired.core.arrays import Floats
from unpaired.core.items import Items
from unpaired.core.parallel import count_jobs
from unpaired.core.report import Report
from unpaired.nn.devices import limited_threads
from unpaired.nn.training import predict_logits
from unpaired.tasks.classify import known, novelty, verdict
from unpaired.tasks.classify.decoding import BALANCE
from unpaired.tasks.classify.fitting import INITIAL_WEIGHT
from unpaired.tasks.classify.groups import encode_groups
from unpaired.tasks.classify.state import State


class Inference(NamedTuple):
    items: Items
    """With their columns and shape as in the fit."""
    posteriors: Floats
    in_context: bool
    report: Report
    """That of the fit, unless these items give cause for doubt."""
    warning: str | None


def infer(
    state: State,
    items: Items,
    groups: Any,
    initial: Any,
    independent: bool,
    jobs: int | None,
    device: torch.device,
) -> Inference:
    seen = items = items.ordered_like(state.features).shaped_like(state.item_shape)
    initial = known.checked_initial(initial, len(items), state.given_alphabet)
    numbers = encode_groups(groups, items)
    if state.scaling and (groups is not None or not independent):  # a batch is no group
        seen = state.scaling(items, numbers)
    with limited_threads(jobs):
        logits = predict_logits(state.network.to(device), seen, device)
    if initial is not None:
        ratios = known.log_likelihood_ratios(initial, state.decoder.class_marginal**BALANCE)
        logits = (1 - INITIAL_WEIGHT) * logits + INITIAL_WEIGHT * ratios

    units = novelty.units(seen, state.sizes)
    doubts, in_context = units or novelty.likeness(seen, state.prototypes), False
    if not independent:
        posteriors, gains = state.decoder.decode(
            state.decoder.emissions(logits), items.bounds, count_jobs(jobs)
        )
        doubts = doubts + novelty.order(gains, state.report)
        in_context = gains.sum() > -verdict.DECISIVE_NATS
    posteriors = posteriors if in_context else softmax(logits, axis=1)
    report = verdict.with_doubts(state.report, doubts)
    return Inference(items, posteriors, in_context, report, units[0].text if units else None)
