"""Matching two tables' columns, and the verdict on that."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from unpaired.core import limits
from unpaired.core.alphabet import Symbol, show
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.parallel import in_order
from unpaired.core.report import Finding, Report, grade, listed
from unpaired.io.sheets import Sheet
from unpaired.tasks.align.alignment import ALTERNATIVES, SHOWN, SURE, Alignment, side_by_side
from unpaired.tasks.align.assignment import NONE, assign, pairs_of
from unpaired.tasks.align.column_checks import are_strays, rival_odds
from unpaired.tasks.align.column_costs import Comparison, Profile
from unpaired.tasks.align.column_search import Matching, rivals_of, search, settle
from unpaired.tasks.align.lexicon import Link

Runner = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

MIN_ROWS = 10
NARROW = 2000  # columns; wider tables are fitted in turn to spare memory, on BLAS's threads
MAX_CELLS = 1 << 26  # of each table; past that, rows are drawn at random
VARYING = 3  # a column with fewer cells that differ from the rest is constant
AGREED, HALF_AGREED = 0.8, 0.4
FITS, HALF_FITS = 1.6, 6.0
MOSTLY, DECIDED = 0.8, 0.9  # shares of the columns that could have been matched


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

    @classmethod
    def of(cls, name: str, sheet: Sheet, rng: np.random.Generator) -> Self:
        rows, columns = sheet.values.shape
        if columns > limits.COLUMNS:
            raise InputError(
                f"the {name} has {columns:,} columns, past the limit of {limits.COLUMNS:,}; "
                "leave some out, or transpose it if its rows are the columns"
            )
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
        first, second = (Profile.of(half[live].T) for half in np.array_split(values, 2, axis=1))
        return cls(sheet.labels, live, constant, copies, (first, second))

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
    run: Runner = partial(in_order, jobs=jobs) if is_narrow else map
    sides = zip(("source", "target"), sheets, rng.spawn(2), strict=True)
    source, target = run(lambda side: _Side.of(*side), sides)
    pinned = {source.place_of("source", a): target.place_of("target", b) for a, b in known.items()}
    if len(set(pinned.values())) < len(known):
        raise InputError("two known pairs share a column; keep one")
    barred = _barred(source, target, pinned)
    tick()
    wholes = (side.halves[0] + side.halves[1] for side in (source, target))
    tables = Comparison(next(wholes), next(wholes), unitless, barred)
    found, halves = _fits(tables, zip(source.halves, target.halves, strict=True), run, rng, tick)
    best = min(found, key=lambda matching: matching.cost)
    odds, (rows, columns) = rival_odds(tables, best, found), pairs_of(best.match)
    misfit = tables.misfit(rows, columns)
    tick()
    kept = ~are_strays(misfit) & ~barred[rows, columns]
    outcome = _Outcome(source, target, pinned, rows[kept], columns[kept], odds)
    decided = np.flatnonzero(
        [outcome.links[column].note in ("", "known") for column in source.live]
    )
    agreement = float(np.mean((halves[0] == halves[1])[decided])) if len(decided) else 0.0
    shown = np.flatnonzero(kept)[(max(kept.sum() - SHOWN, 0) // 2) :][:SHOWN]
    return Alignment(
        outcome.links,
        target.labels,
        outcome.match,
        side_by_side(*tables.matrices(fine=False), rows[shown], columns[shown]),
        np.stack(
            [_figures(source, tables.source), _figures(target, tables.target)[outcome.match]], 1
        ),
        outcome.report(agreement, float(np.median(misfit)), unitless, found[0].curve),
    )


def _fits(
    tables: Comparison,
    halves: Iterable[tuple[Profile, Profile]],
    run: Runner,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> tuple[list[Matching], list[Ints]]:
    """The search's match for the whole tables, with its rivals after it; and each half's match."""

    def whole(rng: np.random.Generator) -> list[Matching]:
        best = search(tables, rng)
        return [best, *rivals_of(tables, best, rng)]

    def half(source: Profile, target: Profile, rng: np.random.Generator) -> Ints:
        return search(replace(tables, source=source, target=target), rng).match

    first, *others = rng.spawn(3)
    fits = (partial(half, *pair, own) for pair, own in zip(halves, others, strict=True))
    results = []
    for result in run(call, [partial(whole, first), *fits]):
        results.append(result)
        tick()
    found, *matches = results
    return [*found, *run(partial(settle, tables), matches)], matches


class _Outcome:
    """What becomes of every column, once the live ones are paired."""

    def __init__(
        self,
        source: _Side,
        target: _Side,
        pinned: dict[int, int],
        rows: Ints,
        columns: Ints,
        odds: Floats,
    ) -> None:
        self.source, self.target = source, target
        self.match = np.full(len(source.labels), NONE)
        self.links = [Link(label, None, 0.0, [], "no partner") for label in source.labels]
        for row, column in zip(rows, columns, strict=True):
            self._pair(source.live[row], target.live[column], odds[row])
        self._pair_constants()
        for mine, theirs in pinned.items():
            self.match[self.match == theirs] = self.match[mine]
            self.match[mine] = theirs
            self.links[mine] = Link(source.labels[mine], target.labels[theirs], 1.0, [], "known")
        _, groups = connected_components((odds[np.ix_(rows, columns)] >= 1), directed=False)
        members = (source.live[rows[groups == g]] for g in np.flatnonzero(np.bincount(groups) > 1))
        twins = ([first, *rest] for first, rest in source.copies.items())
        self.groups = [source.named(group) for group in (*members, *twins)]

    def _pair(self, mine: int, theirs: int, odds: Floats) -> None:
        source, target = self.source, self.target
        group, partners = (
            [c, *side.copies.get(c, [])] for c, side in [(mine, source), (theirs, target)]
        )
        self.match[group[: len(partners)]] = partners[: len(group)]
        sure = 1 / (1 + float(odds.sum()))
        rivals = np.argsort(-odds, kind="stable")[:ALTERNATIVES]
        others = target.named(target.live[rivals[odds[rivals] > 0.01]])
        note = "duplicate" if group[1:] or partners[1:] else "symmetric" if odds.max() >= 1 else ""
        for column in group:
            candidates = (target.named(partners) + others)[: ALTERNATIVES + 1]
            self.links[column] = (
                Link(source.labels[column], None, 0.0, candidates, note)
                if note
                else Link(source.labels[column], target.labels[theirs], sure, others)
            )

    def _pair_constants(self) -> None:
        """Fill the places that are left with the nearest values, for the sake of ``transform``."""
        source, target = self.source, self.target
        for column in source.constant:
            self.links[column] = self.links[column]._replace(note="constant")
        if source.constant and target.constant:
            mine, theirs = (np.array(list(side.constant.items())) for side in (source, target))
            rows, columns = pairs_of(assign(np.log1p(np.abs(mine[:, 1:] - theirs[:, 1]))))
            self.match[mine[rows, 0].astype(int)] = theirs[columns, 0]
        # A column that is nearly constant may be so in one table alone.
        mine = np.flatnonzero(self.match == NONE)
        theirs = np.setdiff1d(np.arange(len(target.labels)), self.match)
        for column in mine.tolist():
            free = (
                theirs
                if column in source.constant
                else np.intersect1d(theirs, list(target.constant))
            )
            if len(free) and len(source.labels) == len(target.labels):
                self.match[column], theirs = free[0], theirs[theirs != free[0]]

    def report(self, agreement: float, misfit: float, unitless: bool, curve: list[float]) -> Report:
        by_note = defaultdict(list)
        for link in self.links:
            doubtful = not link.note and link.confidence < SURE
            by_note["doubtful" if doubtful else link.note].append(link.source)
        sure = len(by_note[""]) + len(by_note["known"])
        decided = sure + len(by_note["doubtful"])
        unused = np.setdiff1d(np.arange(len(self.target.labels)), self.match)
        open_ = decided + len(by_note["symmetric"])
        # Columns that are left over on both sides may be pairs that were missed.
        missed = min(len(by_note["no partner"]), len(unused))
        shares = {"sure": sure / max(open_, 1), "decided": decided / max(open_ + missed, 1)}
        is_settled = shares["sure"] >= MOSTLY and shares["decided"] >= DECIDED
        advice = "" if unitless else " If their units differ, say so with --different-units."
        evidence = [
            Finding(
                grade(agreement >= AGREED, agreement >= HALF_AGREED),
                f"Fits on separate halves of the rows agree on {agreement:.0%} of the columns.",
            ),
            Finding(
                grade(misfit <= FITS, misfit <= HALF_FITS),
                f"Matched columns differ by {misfit:.1f} times what sampling alone would give."
                + (f" The tables may not share a source.{advice}" if misfit > FITS else ""),
            ),
            Finding(
                grade(is_settled, 5 * sure >= open_ > 0),
                f"{sure:,} of {len(self.links):,} columns are matched with {SURE:.0%} confidence.",
            ),
        ]
        remarks = {
            "doubtful": "In doubt",
            "constant": "Undecidable, as they are constant",
            "duplicate": "Undecidable, as they are duplicates",
            "symmetric": "Undecidable, as another order fits as well",
            "no partner": "In the source alone",
        }
        named = [(remark, by_note[note]) for note, remark in remarks.items()]
        for remark, names in [*named, ("In the target alone", self.target.named(unused))]:
            evidence += [Finding("identified", f"{remark}: {listed(names)}.")] * bool(names)
        uncertain = [
            link.source for link in self.links if link.target is None or link.confidence < SURE
        ]
        figures = {"agreement": agreement, "misfit": misfit, **shares}
        return Report(evidence, figures, uncertain, self.groups, curve)


def _barred(source: _Side, target: _Side, pinned: dict[int, int]) -> Array:
    wanted = np.array([pinned.get(column, NONE) for column in source.live])[:, None]
    is_taken = np.isin(target.live, list(pinned.values()))
    return np.asarray(((wanted != NONE) | is_taken) & (wanted != target.live))


def _figures(side: _Side, profile: Profile) -> Floats:
    """(columns, 2): the mean and the standard deviation, as the L-moments estimate them."""
    figures = np.zeros((len(side.labels), 2))
    figures[side.live] = profile.moments(unitless=False)[0][:2].T * [1, np.sqrt(np.pi)]
    figures[list(side.constant), 0] = list(side.constant.values())
    for first, rest in side.copies.items():
        figures[rest] = figures[first]
    return figures
