"""The network method, from a document's lines to a reader of any line in that hand."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from unpaired.core import limits
from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Ints
from unpaired.core.errors import InputError
from unpaired.priors.language import Language
from unpaired.tasks.read.corrections import texts_for
from unpaired.tasks.read.cutting import Cut
from unpaired.tasks.read.network import pretrained
from unpaired.tasks.read.network.lessons import WILDCARD
from unpaired.tasks.read.network.orthography import Orthography, characters_of, graphemes
from unpaired.tasks.read.network.reader import NetworkReader
from unpaired.tasks.read.network.self_training import Given, SelfTraining
from unpaired.tasks.read.transcripts import Line, spelled


def untrained(
    language: Language, corrections: Mapping[str, str], device: torch.device
) -> NetworkReader:
    """The fonts' reader, with a class for each character of the language and the corrections."""
    characters = characters_of(language)
    characters += sorted(
        {c for text in corrections.values() for c in graphemes(text)} - {*characters}
    )
    if len(characters) > limits.READER_CLASSES:
        raise InputError(
            f"the prior and the transcripts have {len(characters):,} different characters, past "
            f"the limit of {limits.READER_CLASSES}; leave out what is in other scripts"
        )
    recogniser = pretrained.recogniser_of(characters).to(device).ready()
    return NetworkReader(recogniser, Orthography(characters, language, Counter()))


def learn_network(
    start: NetworkReader,
    pages: Sequence[Cut],
    corrections: Mapping[str, str],
    first: Sequence[Line | None],
    rng: np.random.Generator,
    jobs: int,
    progress: bool,
) -> Iterator[NetworkReader]:
    """Yields better and better readers. ``first`` is empty, or another reading of each line."""
    training = SelfTraining(start, [strip for page in pages for strip in page.strips], rng, jobs)
    characters = np.array(start.orthography.characters)
    number = {character: at for at, character in enumerate(characters.tolist())}

    def classes_of(text: str) -> Ints:
        found = np.array(
            [WILDCARD if c == DOUBT else number.get(c, WILDCARD) for c in graphemes(text)]
        )
        return np.asarray(found[(found != WILDCARD) | (np.diff(found, prepend=0) != 0)])

    guessed = {at: " ".join(map(spelled, line.words)) for at, line in enumerate(first) if line}
    corrected: dict[int, str] = {}
    lo = 0
    for page in pages:
        lines, lo = range(lo, lo + len(page.strips)), lo + len(page.strips)
        if transcript := corrections.get(page.page.name):
            own = ["".join(characters[reading.classes]) for reading in training.read(lines)]
            readings = [guessed.get(at, text) for at, text in zip(lines, own, strict=True)]
            matched = zip(lines, texts_for(readings, transcript, page.is_given), strict=True)
            corrected |= {at: text for at, text in matched if text}
    given = Given(*({at: classes_of(text) for at, text in d.items()} for d in (corrected, guessed)))
    yield from training.run(given, progress)
