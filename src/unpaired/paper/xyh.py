"""Section 3.1: the xyh model, on the permutation task."""

import numpy as np
from scipy.spatial.distance import cdist

from unpaired.engines.assignment import assign
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.paper.permutation import Task, permuted
from unpaired.tasks.translate.model import Translator
from unpaired.tasks.translate.xyh import XYHModel

PAIRS = (0, 10, 100)  # none, as in the paper, and then a little supervision


def run(setup: Setup) -> Result:
    task, rows = Task.of(setup), []
    models: dict[str, Translator] = {}
    pairs = {n: (task.source[:n], permuted(task.source[:n], task.truth)) for n in PAIRS}
    for recipe in setup.recipes:
        for count in PAIRS:
            model = XYHModel(recipe=recipe.name, steps=setup.steps, **setup.means)
            model.fit(task.source, target=task.target, pairs=pairs[count])
            key = f"recovered_{count}_pairs" if count else "recovered"
            share, verdict = task.recovered(model.correspondence_), model.report_.verdict
            reported = "" if count else "nothing sensible"
            row = Row(key, f"live pixels recovered, {count} pairs", share, reported, verdict)
            rows.append(recipe.mark(row))
            models[f"{count} pairs{recipe.remark}"] = model
    for count in PAIRS[1:]:
        # Exact pairs need no model: a pixel and its match have the same values in all of them.
        source, target = (side.T.astype(np.float32) for side in pairs[count])
        share = task.recovered(assign(cdist(source, target, "sqeuclidean")))
        label = f"the {count} pairs alone, matched directly"
        rows.append(Row(f"recovered_{count}_pairs_alone", label, share))
    return Result(rows, task.picture(models))
