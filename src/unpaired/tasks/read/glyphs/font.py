"""All that reading a page takes, and how it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, positive_number
from unpaired.core.estimator import Contents
from unpaired.core.parallel import Shared
from unpaired.engines.glyphs.projection import WhitenedProjection
from unpaired.kernels.shapes import FEATURES
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.read.glyphs.templates import GEOMETRY, Templates

LONGEST = 8  # characters that one glyph may stand for


@dataclass(frozen=True, eq=False)
class Font(Shared):
    templates: Templates
    texts: list[str | None]
    """What each group is written as."""
    size: float
    """Of the type, in pixels."""
    language: Language

    def in_order(self) -> Self:
        """With the groups numbered by their text, the commonest first and the nameless last."""
        keys = [(text is None, (text or "").lower(), text or "") for text in self.texts]
        order = sorted(range(len(keys)), key=lambda at: (keys[at], -self.templates.counts[at]))
        texts = [self.texts[at] for at in order]
        return replace(self, templates=self.templates.only(np.array(order)), texts=texts)

    def knowing(self, known: Mapping[Any, Any]) -> Self:
        texts, confidence = list(self.texts), self.templates.confidence.copy()
        for group, given in known.items():
            if not str(group).isdecimal() or int(group) >= len(texts):
                raise InputError(
                    f"there is no group {group!r}; give a number from the report, "
                    f"0 to {len(texts) - 1}, with the same pages and seed"
                )
            if len(text := str(given)) > LONGEST or " " in text or not text.isprintable():
                raise InputError(f"group {group} cannot be {text!r}; give one glyph's characters")
            texts[int(group)], confidence[int(group)] = text, 1.0
        templates = replace(self.templates, labels=folded(texts), confidence=confidence)
        return replace(self, templates=templates, texts=texts)

    def contents(self) -> Contents:
        templates, (meta, arrays) = self.templates, self.language.contents()
        meta |= {"texts": self.texts, "size": self.size, "least_space": templates.least_space}
        return meta, {
            **arrays,
            "means": templates.means,
            "counts": templates.counts,
            "confidence": templates.confidence,
            "bearings": templates.bearings,
            "origin": templates.projection.origin,
            "axes": templates.projection.axes,
        }

    @classmethod
    def from_saved(cls, saved: modelfile.Saved) -> Self:
        texts, arrays, width = saved.meta["texts"], saved.arrays, FEATURES + len(GEOMETRY)

        def array(name: str, *shape: int, least: float = -np.inf) -> Array:
            # The kernels do not check bounds, so nothing inconsistent may reach them.
            found = arrays.get(name, np.zeros(0))
            if found.shape != shape or not (np.isfinite(found) & (found >= least)).all():
                raise InputError(f"the file is damaged (its {name} are wrong); save it again")
            return found

        if not (texts and all(isinstance(text, str | None) for text in texts)):
            raise InputError("the file is damaged (its groups have no texts); save it again")
        origin, axes = array("origin", width), array("axes", width, *arrays["axes"].shape[-1:])
        means, counts = array("means", len(texts), width), array("counts", len(texts), least=1)
        confidence, bearings = array("confidence", len(texts)), array("bearings", len(texts), 2)
        space = positive_number("least_space", saved.meta["least_space"])
        projection = WhitenedProjection(origin, axes)
        templates = Templates(projection, means, counts, folded(texts), confidence, bearings, space)
        size = positive_number("size", saved.meta["size"])
        return cls(templates, texts, size, Language.from_saved(saved))
