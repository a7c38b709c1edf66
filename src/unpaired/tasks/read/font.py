"""All that reading a page takes, and how it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from unpaired.core import modelfile
from unpaired.core.errors import InputError, positive_number
from unpaired.core.parallel import Shared
from unpaired.engines.glyphs.metric import Metric
from unpaired.kernels.shapes import FEATURES
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.read.glyphs import GEOMETRY, Glyphs

LONGEST = 8  # characters that one glyph may stand for
_ARRAYS = ("means", "counts", "confidence", "bearings")


@dataclass(frozen=True, eq=False)
class Font(Shared):
    glyphs: Glyphs
    texts: list[str | None]
    """What each group is written as."""
    size: float
    """Of the type, in pixels."""
    language: Language

    def in_order(self) -> Self:
        """With the groups numbered by their text, the commonest first and the nameless last."""
        keys = [(text is None, (text or "").lower(), text or "") for text in self.texts]
        order = sorted(range(len(keys)), key=lambda at: (keys[at], -self.glyphs.counts[at]))
        texts = [self.texts[at] for at in order]
        return replace(self, glyphs=self.glyphs.only(np.array(order)), texts=texts)

    def knowing(self, known: Mapping[Any, Any]) -> Self:
        texts, confidence = list(self.texts), self.glyphs.confidence.copy()
        for group, given in known.items():
            if not str(group).isdecimal() or int(group) >= len(texts):
                raise InputError(
                    f"there is no group {group!r}; give a number from the report, "
                    f"0 to {len(texts) - 1}, with the same pages and seed"
                )
            if len(text := str(given)) > LONGEST or " " in text or not text.isprintable():
                raise InputError(f"group {group} cannot be {text!r}; give one glyph's characters")
            texts[int(group)], confidence[int(group)] = text, 1.0
        glyphs = replace(self.glyphs, names=folded(texts), confidence=confidence)
        return replace(self, glyphs=glyphs, texts=texts)

    def saved(self) -> modelfile.Saved:
        meta, arrays = self.language.contents()
        meta |= {"texts": self.texts, "size": self.size, "least_space": self.glyphs.least_space}
        own = {name: getattr(self.glyphs, name) for name in _ARRAYS} | self.glyphs.metric._asdict()
        return modelfile.Saved("", meta, {**arrays, **own})

    @classmethod
    def from_saved(cls, saved: modelfile.Saved) -> Self:
        texts, arrays, width = saved.meta["texts"], saved.arrays, FEATURES + len(GEOMETRY)
        count = len(texts)
        # The kernels do not check bounds, so nothing inconsistent may reach them.
        shapes = (count, width), (count,), (count,), (count, 2), (width,), arrays["axes"].shape[-2:]
        for name, shape in zip((*_ARRAYS, *Metric._fields), shapes, strict=True):
            if arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"its {name} do not match its groups")
        are_texts = all(isinstance(text, str | None) for text in texts)
        if arrays["counts"].min() < 1 or len(arrays["axes"]) != width or not are_texts:
            raise ValueError("its groups are not whole")
        means, counts, confidence, bearings = (arrays[name] for name in _ARRAYS)
        metric = Metric(arrays["origin"], arrays["axes"])
        size, space = (positive_number(name, saved.meta[name]) for name in ("size", "least_space"))
        glyphs = Glyphs(metric, means, counts, folded(texts), confidence, bearings, space)
        return cls(glyphs, texts, size, Language.from_saved(saved))
