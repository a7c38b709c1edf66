"""What a fitted classifier consists of, and its place in the model file."""

from dataclasses import dataclass, replace
from typing import Any, Self

from torch import nn

from unpaired.core import modelfile
from unpaired.core.estimator import Contents
from unpaired.core.items import Shape
from unpaired.core.report import Report
from unpaired.kernels.lattice import Chain
from unpaired.nn import networks
from unpaired.nn.weights import weights_of
from unpaired.priors import ngram
from unpaired.tasks.classify.decoding import Decoder, DensePrior


@dataclass(frozen=True, eq=False)
class State:
    prior: ngram.NGramPrior
    network: nn.Module
    architecture: str | None
    """``None`` for the user's own network."""
    item_shape: Shape
    features: tuple[str, ...]
    """The names of a table's columns."""
    sizes: tuple[float, float]
    """The range of the training items' root mean squares, less its extremes."""
    decoder: Decoder
    report: Report

    def contents(self, settings: dict[str, Any]) -> Contents:
        prior, decoder = ngram.to_saved(self.prior), self.decoder
        meta = {
            "settings": settings,
            "architecture": self.architecture,
            "item_shape": self.item_shape,
            "features": self.features,
            "sizes": self.sizes,
            "prior": prior.meta,
            "decoder": {"temperature": decoder.temperature, "weight": decoder.lm_weight},
            "report": self.report.to_dict(),
        }
        arrays = {
            **modelfile.nest("network", weights_of(self.network)),
            **modelfile.nest("prior", prior.arrays),
            "decoder/usage": decoder.class_marginal,
            "decoder/transitions": decoder.prior.chain.transitions,
        }
        return meta, arrays

    @classmethod
    def from_saved(cls, saved: modelfile.Saved, own: nn.Module | None) -> Self:
        _, meta, arrays = saved
        counts, weights = modelfile.part("prior", arrays), modelfile.part("network", arrays)
        prior = ngram.from_saved(modelfile.Saved(ngram.KIND, meta["prior"], counts))
        shape, classes = tuple(meta["item_shape"]), len(prior.symbols_)
        network = networks.restore(meta["architecture"], shape, classes, weights, own)

        plain = DensePrior.of(ngram.table_of(prior))
        transitions = arrays["decoder/transitions"].reshape(plain.chain.transitions.shape)
        adapted = replace(plain, chain=Chain(plain.chain.start, transitions))
        numbers = meta["decoder"]["temperature"], meta["decoder"]["weight"]
        decoder = Decoder(adapted, *numbers, arrays["decoder/usage"].reshape(classes))
        report = Report._from_dict(meta["report"])
        features, (low, high) = tuple(map(str, meta["features"])), map(float, meta["sizes"])
        return cls(
            prior, network, meta["architecture"], shape, features, (low, high), decoder, report
        )
