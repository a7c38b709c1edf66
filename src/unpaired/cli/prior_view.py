"""A prior, described for the terminal."""

from typing import Any

import numpy as np

from unpaired.priors.ngram import NGramPrior, table_of

SAMPLE = 2000  # symbols drawn to estimate the entropy: more is closer, and slower

Description = tuple[dict[str, Any], dict[str, str]]


def describe(prior: Any) -> Description:
    """The facts that ``--json`` prints, and the rows of the table."""
    return _ngram(prior) if isinstance(prior, NGramPrior) else _lstm(prior)


def _ngram(prior: NGramPrior) -> Description:
    table, sample = table_of(prior), prior.sample(SAMPLE, seed=0)
    frequencies = table.joint(1)
    excerpt = sample[:70] if isinstance(sample, str) else table.alphabet.spell(sample[:30])
    facts: dict[str, Any] = {
        "order": table.order,
        "form": prior.form,
        "unit": table.alphabet.unit,
        "symbols": list(table.alphabet.symbols),
        "counted": int(table.trie.counts[0]),
        "ngrams": len(table.trie.keys) - 1,
        "bits_alone": float(-frequencies @ np.log2(frequencies)),
        "bits_in_context": float(-prior.log_prob(sample) / SAMPLE / np.log(2)),
        "sample": excerpt,
    }
    return facts, {
        "kind": f"{facts['order']}-gram" + (f", in the form {prior.form}" if prior.form else ""),
        "symbols": f"{len(facts['symbols']):,} {facts['unit']}: {table.alphabet.listing(200)}",
        "counted": f"{facts['counted']:,} symbols, {facts['ngrams']:,} different n-grams",
        "entropy": f"{facts['bits_alone']:.2f} bits a symbol alone, "
        f"about {facts['bits_in_context']:.2f} in context",
        "sample": repr(facts["sample"]),
    }


def _lstm(prior: Any) -> Description:
    from unpaired.priors.lstm import facts_of  # torch is slow to import

    facts = facts_of(prior)
    rows = {
        "kind": "LSTM, {layers} layers of {hidden}",
        "images": "shape {shape}, from {low:g} to {high:g}",
        "cost": "{median_cost:,.0f} nats for the median held-out image",
    }
    return facts, {name: row.format(**facts) for name, row in rows.items()}
