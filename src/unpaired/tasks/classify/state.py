"""What a fitted classifier consists of, and its place in the model file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from torch import nn

from unpaired.core import modelfile
from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array
from unpaired.core.estimator import Contents
from unpaired.core.items import Shape
from unpaired.core.report import Report
from unpaired.kernels.lattice import Chain
from unpaired.nn import networks
from unpaired.nn.weights import weights_of
from unpaired.priors import ngram
from unpaired.tasks.classify.decoding import Decoder, DensePrior
from unpaired.tasks.classify.groups import GroupScaling
from unpaired.tasks.classify.novelty import Prototypes
from unpaired.tasks.classify.runs.decoding import RunDecoder


@dataclass(frozen=True, eq=False)
class State:
    prior: ngram.NGramPrior
    has_unknown: bool
    """Whether the last class was added for what the user's prior lacks."""
    network: nn.Module
    decoder: Decoder | RunDecoder
    scaling: GroupScaling | None
    report: Report
    architecture: str | None
    """``None`` for the user's own network."""
    item_shape: Shape
    features: tuple[str, ...]
    """The names of a table's columns."""
    sizes: tuple[float, float]
    """The range of the training items' root mean squares, less its extremes."""
    prototypes: Prototypes | None
    """``None`` in format 1."""
    audio: dict[str, Any] | None = None
    """How recordings were turned into the items, if they were."""

    @property
    def given_alphabet(self) -> Alphabet:
        """The classes of the user's prior."""
        symbols = ngram.table_of(self.prior).alphabet.symbols
        return Alphabet(symbols[:-1] if self.has_unknown else symbols)

    def contents(self, settings: dict[str, Any]) -> Contents:
        prior, decoder = ngram.to_saved(self.prior), self.decoder
        meta: dict[str, Any] = {
            "settings": settings,
            "architecture": self.architecture,
            "item_shape": self.item_shape,
            "features": self.features,
            "sizes": self.sizes,
            "audio": self.audio,
            "has_unknown": self.has_unknown,
            "prior": prior.meta,
            "report": self.report.to_dict(),
        }
        arrays = {
            **modelfile.nest("network", weights_of(self.network)),
            **modelfile.nest("prior", prior.arrays),
            "decoder/usage": decoder.class_marginal,
        }
        if isinstance(decoder, Decoder):
            meta["decoder"] = {"temperature": decoder.temperature, "weight": decoder.lm_weight}
            arrays["decoder/transitions"] = decoder.prior.chain.transitions
        if scaling := self.scaling:
            meta["least_group"] = scaling.least
            arrays |= {"groups/mean": scaling.mean, "groups/variance": scaling.variance}
        if near := self.prototypes:
            meta["radius"] = near.radius
            arrays |= {"prototypes/spread": near.spread, "prototypes/centres": near.centres}
        return meta, arrays

    @classmethod
    def from_saved(cls, saved: modelfile.Saved, own: nn.Module | None) -> Self:
        _, meta, arrays = saved
        counts, weights = modelfile.part("prior", arrays), modelfile.part("network", arrays)
        prior = ngram.from_saved(modelfile.Saved(ngram.KIND, meta["prior"], counts))
        shape, classes = tuple(meta["item_shape"]), len(prior.symbols_)
        scaling = prototypes = None
        if groups := modelfile.part("groups", arrays):
            scaling = GroupScaling(groups["mean"], groups["variance"], meta["least_group"])
        if near := modelfile.part("prototypes", arrays):
            prototypes = Prototypes(near["spread"], near["centres"], meta["radius"])
        return cls(
            prior,
            meta.get("has_unknown", False),
            networks.restore(meta["architecture"], shape, classes, weights, own),
            _decoder(prior, meta.get("decoder", {}), modelfile.part("decoder", arrays)),
            scaling,
            Report._from_dict(meta["report"]),
            meta["architecture"],
            shape,
            tuple(meta["features"]),
            tuple(meta["sizes"]),
            prototypes,
            meta.get("audio"),
        )


def _decoder(
    prior: ngram.NGramPrior, numbers: dict[str, float], arrays: Mapping[str, Array]
) -> Decoder | RunDecoder:
    if "transitions" not in arrays and (runs := ngram.runs_of(prior)):
        return RunDecoder(runs, arrays["usage"])
    plain = DensePrior.of(ngram.table_of(prior))
    adapted = replace(plain, chain=Chain(plain.chain.start, arrays["transitions"]))
    return Decoder(adapted, numbers["temperature"], numbers["weight"], arrays["usage"])
