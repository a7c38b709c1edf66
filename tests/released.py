"""Small saved models of every kind, which each later release must open and get the same from.

`python tests/released.py` writes a folder for a new format. An old folder is never changed.
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import aligned
import planted
import unpaired as up
from enciphered import LETTERS, PROSE, simple
from enciphering import autokey, columnar
from handwriting import written
from printing import Script, printed
from texts import LONG, SHORT
from unpaired.core.modelfile import FORMAT

FOLDER = Path(__file__).parent / "saved"

# How each model is used, given the inputs that were saved beside it.
USES = {
    "ngram": lambda prior, _: [
        prior.with_form(f).log_prob("the night") for f in ("text", "letters")
    ],
    "lstm": lambda prior, given: prior.log_prob(given["strokes"]),
    "classifier-mlp": lambda model, given: model.predict_proba(given["vectors"]),
    "classifier-cnn": lambda model, given: model.predict_proba(given["images"]),
    "classifier-runs": lambda model, given: model.predict_proba(given["vectors"]),
    "decipherer": lambda model, given: model.predict(str(given["cipher"])),
    "decipherer-own-prior": lambda model, given: model.predict(str(given["cipher"])),
    "decipherer-periodic": lambda model, given: model.predict(str(given["cipher"])),
    "decipherer-transposition": lambda model, given: model.predict(str(given["cipher"])),
    "aligner-columns": lambda model, given: model.transform(given["rows"]),
    "aligner-words": lambda model, given: model.transform(str(given["words"])),
    "aligner-embeddings": lambda model, given: model.transform(given["vectors"]),
    "page-reader": lambda model, given: model.predict(Image.fromarray(given["page"])),
    "page-reader-network": lambda model, _: model.predict(written(SHORT)[0][:2]),
    "adapter": lambda model, given: model.transform(255 - given["strokes"]) / 255,
    "dual-autoencoder": lambda model, given: model.transform(given["rows"]),
    "xyh-model": lambda model, given: model.transform(given["rows"]),
}


def outcome(name, model, given):
    report = getattr(model, "report_", None) and model.report_.to_dict()
    return {"report": report, "result": np.asarray(USES[name](model, given)).tolist()}


def ngram():
    return up.NGramPrior(3, form="letters").fit(LONG)


def lstm():
    return up.LSTMPrior(8, 1, steps=200).fit(planted.strokes(200))


def adapter():
    (model := up.Adapter(lstm(), steps=2)).transform(255 - planted.strokes(200)[:2])
    return model


def classifier_of_runs():
    """With an offset for each sequence, so that it keeps a scaling for groups too."""
    items = [
        planted.vectors(each, i) + i * np.float32([2, 0, 0, 0.02, 0, 0])
        for i, each in enumerate(planted.runs(4, 0))
    ]
    return planted.fit(items, up.NGramPrior(2).fit(planted.runs(10, 1)))


def aligner_of_embeddings():
    """With names, so that it keeps a lexicon too."""
    source, target = (dict(enumerate(aligned.meanings(seed, 60, size=6))) for seed in (0, 1))
    return up.Aligner("embeddings").fit(source, target=target)


def on_columns(model):
    return model.fit(planted.mixtures(2000, 0), target=planted.mixtures(2000, 1)[:, ::-1])


FITS = {
    "ngram": ngram,
    "lstm": lstm,
    "classifier-mlp": lambda: planted.fit(planted.vectors(planted.walk(2000, 0))),
    "classifier-cnn": lambda: planted.fit(planted.images(planted.walk(2000, 0))[:, 1:9, 2:10]),
    "classifier-runs": classifier_of_runs,
    "decipherer": lambda: up.Decipherer().fit(simple(PROSE)),
    "decipherer-own-prior": lambda: up.Decipherer(ngram()).fit(simple(PROSE)),
    "decipherer-periodic": lambda: up.Decipherer().fit(autokey(LETTERS, "queen")[::-1]),
    "decipherer-transposition": lambda: up.Decipherer().fit(
        columnar(simple(LETTERS), [2, 0, 3, 1])
    ),
    "aligner-columns": lambda: on_columns(up.Aligner()),
    "aligner-words": lambda: up.Aligner(vocabulary=30).fit(
        aligned.babble(0), target=aligned.renamed(aligned.babble(1))
    ),
    "aligner-embeddings": aligner_of_embeddings,
    "page-reader": lambda: up.PageReader("en").fit([p for p, _ in printed(LONG, Script(7), 0)]),
    "page-reader-network": lambda: up.PageReader("en").fit(written(LONG)[0][:56], lines=True),
    "adapter": adapter,
    "dual-autoencoder": lambda: on_columns(up.DualAutoencoder((8, 8), steps=300)),
    "xyh-model": lambda: on_columns(up.XYHModel((8, 8), latent=3, steps=300)),
}


def inputs():
    labels = planted.walk(12, 5)
    return {
        "strokes": planted.strokes(2, 5),
        "vectors": planted.vectors(labels, 5, noise=0.4),
        "images": planted.images(labels, 5)[:, 1:9, 2:10],
        "rows": planted.mixtures(2, 5),
        "cipher": simple("Meet me at the old mill."),
        "words": aligned.babble(5, 12),
        "page": np.asarray(next(printed(SHORT, Script(7), 1, lines=3, columns=30))[0]) // 32 * 32,
    }


if __name__ == "__main__":
    models, given = {name: fit() for name, fit in FITS.items()}, inputs()
    (folder := FOLDER / f"format-{FORMAT}").mkdir(parents=True)
    np.savez_compressed(folder / "inputs.npz", **given)
    for name, model in models.items():
        model.save(folder / f"{name}.model")
    expected = {name: outcome(name, model, given) for name, model in models.items()}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
