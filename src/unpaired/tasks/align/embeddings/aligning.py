"""Mapping one space of embeddings into another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError, naming
from unpaired.core.estimator import Contents
from unpaired.core.report import Report, listed
from unpaired.io.vectors import Vectors
from unpaired.tasks.align.embeddings.fitting import Fit, fit_map
from unpaired.tasks.align.embeddings.neighbours import Neighbours, nearest
from unpaired.tasks.align.embeddings.samples import Sample
from unpaired.tasks.align.embeddings.spaces import AffineMap, Space
from unpaired.tasks.align.embeddings.verdict import judge
from unpaired.tasks.align.lexicon import Link

SHOWN = 1500  # points of each side in the report's pictures, which a saved model holds
SHOWN_AXES = 4


@dataclass(frozen=True, eq=False)
class SpaceAlignment:
    affine: AffineMap
    links: list[Link]
    """One for each named source, if both sides have names."""
    clouds: Floats
    """(3, points, axes): the source on its own axes; then it and the target on the target's."""
    report: Report

    def mapped(self, vectors: Vectors) -> Iterator[Floats]:
        width = len(self.affine.matrix)
        for _, values in vectors:
            if values.shape[1] != width:
                raise InputError(
                    f"a vector has {values.shape[1]:,} values, but the source's had {width:,}; "
                    "give vectors from the source's encoder, one a row"
                )
            yield self.affine(values)

    def contents(self) -> Contents:
        meta = {"links": list(map(list, self.links)), "report": self.report.to_dict()}
        return meta, {**self.affine._asdict(), "clouds": self.clouds}

    @classmethod
    def from_saved(cls, saved: modelfile.Saved) -> Self:
        _, meta, arrays = saved
        affine = AffineMap(arrays["matrix"], arrays["offset"])
        if affine.matrix.ndim != 2 or affine.offset.shape != affine.matrix.shape[1:]:
            raise InputError("the file is damaged (its map does not fit); copy or save it again")
        links = [Link(*link) for link in meta["links"]]
        return cls(affine, links, arrays["clouds"], Report._from_dict(meta["report"]))


def align_embeddings(
    sides: tuple[Vectors, Vectors],
    known: Mapping[Any, Any],
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> SpaceAlignment:
    """``tick`` is called after each of five stages."""
    pairs = {str(a): str(b) for a, b in known.items()}
    with naming("the source"):
        source = Sample.of(sides[0], pairs.keys(), rng)
    with naming("the target"):
        target = Sample.of(sides[1], set(pairs.values()), rng)
    found = {a: b for a, b in pairs.items() if a in source.known and b in target.known}
    absent = [f"{a},{b}" for a, b in pairs.items() if a not in found]
    if absent and not found:
        raise InputError(
            f"none of the known pairs is among the vectors ({listed(absent, 3)}); give their "
            "names, or where they have none, their rows counted from 0"
        )
    anchors = _rows(source, list(found)), _rows(target, list(found.values()))
    fit = fit_map((source.vectors, target.vectors), anchors, rng, jobs, tick)
    report = judge(fit.checks, min(len(source.vectors), len(target.vectors)), absent)
    links = {}
    if len(source.named) and len(target.named) > 1:
        links = {link.source: link for link in _lexicon(fit, source, target)}
        links |= {a: Link(a, b, 1.0, [], "known") for a, b in found.items()}
    tick()
    clouds, report = _clouds(fit, source, target), replace(report, curve=fit.curve)
    return SpaceAlignment(fit.affine, list(links.values()), clouds, report)


def neighbours_of(fit: Fit, source: Sample, target: Sample) -> Neighbours:
    a, b = (np.array(list(side.named.values())) for side in (source, target))
    space = fit.spaces[1]
    return nearest(space.points(fit.affine(a)), space.points(b), fit.checks.agreement)


def _lexicon(fit: Fit, source: Sample, target: Sample) -> Iterator[Link]:
    found, names = neighbours_of(fit, source, target), list(target.named)
    rows = zip(source.named, found.places.tolist(), found.confidences.tolist(), strict=True)
    for name, (best, *others), confidence in rows:
        yield Link(name, names[best], confidence, [names[place] for place in others])


def _rows(side: Sample, labels: list[str]) -> Floats:
    return np.vstack([side.vectors[:0], *(side.known[label] for label in labels)])


def _clouds(fit: Fit, source: Sample, target: Sample) -> Floats:
    count = min(SHOWN, len(source.vectors), len(target.vectors))
    a, b, (own, theirs) = source.vectors[:count], target.vectors[:count], fit.spaces
    clouds = map(Space.points, (own, theirs, theirs), (a, fit.affine(a), b))
    padded = (np.pad(points, ((0, 0), (0, SHOWN_AXES))) for points in clouds)
    return np.array([points[:, :SHOWN_AXES] for points in padded], np.float16)
