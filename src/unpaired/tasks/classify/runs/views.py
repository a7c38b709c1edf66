"""The ways of seeing the items that a search may choose among: as given, or scaled by group."""

from typing import NamedTuple

from unpaired.core.items import Items
from unpaired.priors.runs import Runs
from unpaired.tasks.classify.fitting import Fitting
from unpaired.tasks.classify.groups import GroupScaling
from unpaired.tasks.classify.runs.gaussians import Gaussians
from unpaired.tasks.classify.runs.hsmm import HSMM
from unpaired.tasks.classify.runs.windows import Windows


class View(NamedTuple):
    scaling: GroupScaling | None
    items: Items


def views(given: Fitting, prior: Runs, windows: Windows) -> dict[HSMM, View]:
    found = [View(None, given.items)]
    if scaling := GroupScaling.fit(given.items, given.groups, prior.classes, prior.mean_duration):
        found.append(View(scaling, scaling(given.items, given.groups)))
    shared = windows.bounds, prior.thinned(windows.width), windows.labels(given.known)
    return {HSMM(Gaussians.of(windows.features(v.items, given.rng)), *shared): v for v in found}
