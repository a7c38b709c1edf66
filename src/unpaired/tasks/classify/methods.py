"""The choice of method, which needs no labels and no flag."""

from unpaired.priors import ngram
from unpaired.tasks.classify import training, unknown, verdict
from unpaired.tasks.classify.fitting import Fitted, Fitting
from unpaired.tasks.classify.runs import training as run_training
from unpaired.tasks.classify.runs.verdict import CLARITY, SECOND_KIND
from unpaired.tasks.classify.verdict import UNEXPLAINED


def fit(given: Fitting, allow_unknown: bool, by_group: bool) -> tuple[Fitting, Fitted]:
    """Fit, and look for classes that the prior lacks. Any such are added to ``given``."""
    fitted = _by_method(given, by_group)
    figures = {"unexplained": 0.0, "second_kind": 0.0, "clarity": 0.0} | fitted.report.figures
    suspected = figures["unexplained"] > UNEXPLAINED[0] or figures["second_kind"] >= SECOND_KIND
    # Runs misfit a complete prior too, so any doubt about clear classes is worth the search.
    doubted = figures["clarity"] >= CLARITY[1] and fitted.report.verdict != "identified"
    few = len(given.prior.symbols_) <= unknown.FEW_CLASSES
    if not (allow_unknown or (few and (suspected or doubted))):
        return given, fitted
    if not (strangers := unknown.find(given, suspected)):
        return given, fitted
    if allow_unknown:
        fitted = _by_method(given := unknown.with_class_for(strangers, given), by_group)
    report = verdict.with_doubts(fitted.report, [verdict.strangers(strangers.share, allow_unknown)])
    return given, fitted._replace(report=report)


def _by_method(given: Fitting, by_group: bool) -> Fitted:
    runs = ngram.runs_of(given.prior)
    if runs and (given.method.objective, given.method.start) == ("likelihood", "clusters"):
        return run_training.fit(given, runs)
    return training.fit(given, by_group)
