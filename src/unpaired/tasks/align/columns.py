"""Matching two tables' columns."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from unpaired.core import limits
from unpaired.core.alphabet import Symbol, show
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError, within_limit
from unpaired.core.parallel import in_order
from unpaired.core.report import listed
from unpaired.engines.assignment import UNMATCHED, assign, pairs_of
from unpaired.io.sheets import Sheet
from unpaired.tasks.align.alignment import ALTERNATIVES, Alignment, side_by_side
from unpaired.tasks.align.column_costs import Profile, QuadraticAssignment
from unpaired.tasks.align.column_fits import Fits, fit_columns
from unpaired.tasks.align.column_kinds import Traits
from unpaired.tasks.align.lexicon import Link
from unpaired.tasks.align.verdict import (
    Misfit,
    are_outliers,
    drifted_confidences,
    judge_columns,
    rival_odds,
)

MIN_ROWS = 10  # each half needs five, for as many L-moments
NARROW = 2000  # columns; wider tables are fitted in turn to spare memory, on BLAS's threads
MAX_CELLS = 1 << 26  # of each table, to bound memory; past that, rows are drawn at random
VARYING = 3  # a column with fewer cells that differ from the rest is constant
MIN_ODDS = 0.01  # a less likely alternative is not worth a user's look
UNLIKE = 6.0  # nats, of a pair's traits
SHOWN = 200  # columns in the report's pictures, which a saved model holds


@dataclass(frozen=True, eq=False)
class _Side:
    """A table, cut down to the columns that can be told from others."""

    labels: list[Symbol]
    live: Ints
    constant: dict[int, float]
    """Each constant column's value."""
    copies: dict[int, list[int]]
    """For a live column, those that repeat it."""
    halves: tuple[Profile, Profile]
    traits: Traits

    @classmethod
    def of(cls, name: str, sheet: Sheet, rng: np.random.Generator) -> Self:
        rows, columns = sheet.values.shape
        fix = "leave some out, or transpose it if its rows are the columns"
        within_limit(columns, limits.COLUMNS, f"the {name} has {{:,}} columns,", fix)
        if rows < MIN_ROWS:
            raise InputError(f"the {name} has {rows} rows; give at least {MIN_ROWS}")
        values = np.ascontiguousarray(sheet.values[rng.permutation(rows)[: MAX_CELLS // columns]].T)
        constant, alike = {}, defaultdict(list)
        for at, column in enumerate(values):
            known = column[np.isfinite(column)] if column.dtype.kind == "f" else column
            usual = np.median(known[: 2 * VARYING + 1]) if len(known) else 0.0
            if np.count_nonzero(known != usual) < VARYING:
                constant[at] = float(usual)
            else:
                alike[zlib.crc32(column.data), zlib.adler32(column.data)].append(at)
        if not alike:
            raise InputError(f"no column of the {name} varies; there is nothing to match by")
        live = np.array([group[0] for group in alike.values()])
        copies = {first: rest for first, *rest in alike.values() if rest}
        traits = Traits.of(values := values[live], [sheet.texts.get(at, "number") for at in live])
        halves = np.array_split(traits.ranked(values), 2, axis=1)
        first, second = (Profile.of(half.T, traits.shares) for half in halves)
        return cls(sheet.labels, live, constant, copies, (first, second), traits)

    def named(self, columns: Any) -> list[Symbol]:
        return [self.labels[column] for column in columns]

    def place_of(self, name: str, label: object) -> int:
        for fold in (str, lambda label: str(label).casefold()):
            if fold(label) in (labels := list(map(fold, self.labels))):
                return labels.index(fold(label))
        raise InputError(
            f"the {name} has no column {show(str(label))}; choose from {listed(self.labels)}"
        )


def align_columns(
    sheets: tuple[Sheet, Sheet],
    known: Mapping[Any, Any],
    unitless: bool,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> Alignment:
    """``tick`` is called after each of five stages."""
    is_narrow = max(sheet.values.shape[1] for sheet in sheets) <= NARROW

    def run(work: Callable[..., Any], *arguments: Iterable[Any]) -> Iterable[Any]:
        calls = zip(*arguments, strict=True)
        if not is_narrow:
            return starmap(work, calls)
        return in_order(lambda each: work(*each), calls, jobs)

    source, target = run(_Side.of, ("source", "target"), sheets, rng.spawn(2))
    pinned = {source.place_of("source", a): target.place_of("target", b) for a, b in known.items()}
    if len(set(pinned.values())) < len(known):
        raise InputError("two known pairs share a column; keep one")
    mine, theirs = (side.halves[0] + side.halves[1] for side in (source, target))
    forbidden = _forbidden(source, target, pinned)
    traits = source.traits.costs(target.traits, unitless)
    dates = (source.traits.kinds == "date")[:, None] & (target.traits.kinds == "date")
    whole = QuadraticAssignment(mine, theirs, unitless, forbidden, traits, dates)
    tick()

    fits = fit_columns(whole, list(zip(source.halves, target.halves, strict=True)), run, rng, tick)
    rows, columns = pairs_of(fits.best.match)
    plain, (odds, chances) = whole.misfit(rows, columns), _doubts(fits, source.traits)
    loose = fits.problem.misfit(rows, columns) if fits.problem.drift else plain
    misfit = Misfit(float(np.median(plain)), fits.problem.drift, float(np.median(loose)))
    tick()
    kept = ~are_outliers(plain) & ~whole.forbidden[rows, columns]
    rows, columns, (first, second) = rows[kept], columns[kept], fits.halves
    pairing = _Pairing(source, target, pinned, rows, columns, odds, chances[kept])
    links, match = pairing.links, pairing.match
    tick()

    decided = np.array([links[column].note in ("", "known") for column in source.live])
    agreement = float(np.mean((first.match == second.match)[decided])) if decided.any() else 0.0
    unused = target.named(np.setdiff1d(np.arange(len(target.labels)), match))
    report = judge_columns(links, unused, agreement, misfit, unitless)
    start = max(len(rows) - SHOWN, 0) // 2
    middle = slice(start, start + SHOWN)
    matrices = side_by_side(*whole.matrices(logarithmic=False), rows[middle], columns[middle])
    figures = np.stack([_figures(source, mine), _figures(target, theirs)[match]], 1)
    report = replace(report, interchangeable=pairing.groups, curve=fits.found[0].curve)
    return Alignment(links, target.labels, match, matrices, figures, report)


def _doubts(fits: Fits, source: Traits) -> tuple[Floats, Floats]:
    """The odds of every rival pair, and the chance that each of the best match's is right."""
    problem, match = fits.problem, fits.best.match
    odds, (rows, columns) = rival_odds(problem, fits.best, fits.found), pairs_of(match)
    if not problem.drift:
        return odds, 1 / (1 + odds[rows].sum(axis=1))
    for one, other in source.twins():  # only frequencies tell them apart, and those have changed
        odds[one, match[other] if match[other] != UNMATCHED else match[one]] = 1
    agreement = float(np.mean([half.match[rows] == columns for half in fits.halves]))
    distances = problem.distances(rows, columns)
    chances = drifted_confidences(odds[rows].sum(axis=1), distances, agreement)
    # Two columns that are left over pair off without a rival, however unlike they are in kind.
    return odds, np.where(np.asarray(problem.traits)[rows, columns] > UNLIKE, chances / 2, chances)


class _Pairing:
    """What becomes of every column, once the live ones are paired."""

    def __init__(
        self,
        source: _Side,
        target: _Side,
        pinned: dict[int, int],
        rows: Ints,
        columns: Ints,
        odds: Floats,
        chances: Floats,
    ) -> None:
        self.source, self.target = source, target
        self.match = np.full(len(source.labels), UNMATCHED)
        self.links = [Link(label, None, 0.0, [], "no partner") for label in source.labels]
        for row, column, chance in zip(rows, columns, chances.tolist(), strict=True):
            self._pair(source.live[row], target.live[column], odds[row], chance)
        self._pair_constants()
        for mine, theirs in pinned.items():
            self.match[self.match == theirs] = self.match[mine]
            self.match[mine] = theirs
            self.links[mine] = Link(source.labels[mine], target.labels[theirs], 1.0, [], "known")
        _, groups = connected_components((odds[np.ix_(rows, columns)] >= 1), directed=False)
        members = (source.live[rows[groups == g]] for g in np.flatnonzero(np.bincount(groups) > 1))
        twins = ([first, *rest] for first, rest in source.copies.items())
        self.groups = [source.named(group) for group in (*members, *twins)]

    def _pair(self, mine: int, theirs: int, odds: Floats, sure: float) -> None:
        source, target = self.source, self.target
        group = [mine, *source.copies.get(mine, [])]
        partners = [theirs, *target.copies.get(theirs, [])]
        self.match[group[: len(partners)]] = partners[: len(group)]
        rivals = np.argsort(-odds, kind="stable")[:ALTERNATIVES]
        others = target.named(target.live[rivals[odds[rivals] > MIN_ODDS]])
        note = "duplicate" if group[1:] or partners[1:] else "symmetric" if odds.max() >= 1 else ""
        if note:
            candidates = (target.named(partners) + others)[: ALTERNATIVES + 1]
            for column in group:
                self.links[column] = Link(source.labels[column], None, 0.0, candidates, note)
        else:
            self.links[mine] = Link(source.labels[mine], target.labels[theirs], sure, others)

    def _pair_constants(self) -> None:
        """Fill the places that are left with the nearest values, for the sake of ``transform``."""
        source, target = self.source, self.target
        for column in source.constant:
            self.links[column] = self.links[column]._replace(note="constant")
        if source.constant and target.constant:
            mine, theirs = (np.array(list(side.constant.items())) for side in (source, target))
            rows, columns = pairs_of(assign(np.log1p(np.abs(mine[:, 1:] - theirs[:, 1]))))
            self.match[mine[rows, 0].astype(int)] = theirs[columns, 0]
        if len(source.labels) != len(target.labels):
            return
        # A column that is nearly constant may be so in one table alone.
        for column in np.flatnonzero(self.match == UNMATCHED).tolist():
            places = range(len(target.labels)) if column in source.constant else target.constant
            if len(free := np.setdiff1d(list(places), self.match)):
                self.match[column] = free[0]


def _forbidden(source: _Side, target: _Side, pinned: dict[int, int]) -> Array:
    wanted = np.array([pinned.get(column, UNMATCHED) for column in source.live])[:, None]
    is_taken = np.isin(target.live, list(pinned.values()))
    return np.asarray(((wanted != UNMATCHED) | is_taken) & (wanted != target.live))


def _figures(side: _Side, profile: Profile) -> Floats:
    """(columns, 2): the mean and the standard deviation, as the L-moments estimate them.

    Those of a column that holds no numbers are 0.
    """
    figures = np.zeros((len(side.labels), 2))
    figures[side.live] = profile.moments(unitless=False)[0][:2].T * [1, np.sqrt(np.pi)]
    figures[side.live[side.traits.kinds != "number"]] = 0
    figures[list(side.constant), 0] = list(side.constant.values())
    for first, rest in side.copies.items():
        figures[rest] = figures[first]
    return figures
