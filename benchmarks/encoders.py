"""Real vectors for the aligner: sentences under pretrained encoders, and tables of tokens.

Making them needs `pip install transformers`, and downloads models from Hugging Face. They are kept
in the user's cache folder.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from unpaired.core.arrays import Floats
from unpaired.io.outputs import read_prose
from unpaired.io.text import read_text
from workloads import data_folder

# Each with the words that its makers put before a text.
ENCODERS = {
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", ""),
    "mpnet": ("sentence-transformers/all-mpnet-base-v2", ""),
    "e5": ("intfloat/e5-small-v2", "query: "),
    "multilingual": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ""),
}
HELD_OUT = 1000
FOLDER = platformdirs.user_cache_path("unpaired-benchmarks", ensure_exists=True)


@cache
def sentences(corpus: str) -> list[str]:
    """Distinct, and shuffled. ``books`` are English books; the others are files of sentences."""
    if corpus == "books":
        text = " ".join(map(read_prose, sorted((data_folder() / "text/en/train").iterdir())))
    else:
        text = read_text(data_folder() / "sentences" / f"{corpus}.txt.gz")
    found = text.splitlines() if corpus == "en" else re.split(r"(?<=[.?!;])\s+", text)
    kept = sorted({" ".join(words) for words in map(str.split, found) if 3 <= len(words) <= 25})
    return [kept[at] for at in np.random.default_rng(0).permutation(len(kept))]


def side(encoder: str, corpus: str, half: int, size: int) -> Floats:
    """The two halves share no sentence, with each other or with those held out."""
    texts = sentences(corpus)[HELD_OUT + half :: 2][:size]
    return _cached(FOLDER / f"{encoder}.{corpus}.{half}.npy", encoder, texts)


def held_out(encoder: str, corpus: str) -> Floats:
    return _cached(FOLDER / f"{encoder}.{corpus}.npy", encoder, sentences(corpus)[:HELD_OUT])


def token_table(model: str) -> tuple[list[str], Floats]:
    """A language model's input vectors, and their tokens with one way to mark a word's start."""
    if not (path := FOLDER / f"{Path(model).name}.tokens.npz").exists():
        from transformers import AutoModel, AutoTokenizer

        vocabulary = AutoTokenizer.from_pretrained(model).get_vocab()
        tokens = sorted(vocabulary, key=vocabulary.get)
        if "##s" in vocabulary:
            tokens = [t[2:] if t.startswith("##") else f" {t}" for t in tokens]
        weights = AutoModel.from_pretrained(model).get_input_embeddings().weight.detach().numpy()
        np.savez(path, [re.sub("^[Ġ▁]", " ", token) for token in tokens], weights[: len(tokens)])
    tokens, vectors = np.load(path).values()
    return tokens.tolist(), vectors


def _cached(path: Path, encoder: str, texts: list[str]) -> Floats:
    kept = [np.load(path)] if path.exists() else []
    if missing := texts[sum(map(len, kept)) :]:
        np.save(path, np.vstack([*kept, _encoded(encoder, missing)]))
    return np.load(path)[: len(texts)]


def _encoded(encoder: str, texts: list[str]) -> Floats:
    """The mean of the last layer, at unit length, as each of these models prescribes."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, prefix = ENCODERS[encoder]
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    tokens = tokenizer([prefix + text for text in texts])["input_ids"]
    lengths = np.array(list(map(len, tokens)))
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):  # texts of one length need no padding
        own = np.flatnonzero(lengths == length)
        for batch in np.array_split(own, 1 + len(own) * length // 1024):
            with torch.inference_mode():
                states = model(torch.tensor([tokens[at] for at in batch])).last_hidden_state
            vectors[batch] = states.mean(dim=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
