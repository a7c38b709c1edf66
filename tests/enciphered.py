"""A text that is in no book, and ciphers of it with planted keys."""

import string

import numpy as np

from unpaired.priors.forms import in_form

PROSE = """\
When the ferry failed to come, we walked back along the river to the village, and asked
at the first house whether anyone could give us a bed for the night. The woman who opened
the door looked at our boots for a long time. "You may have the room over the stable," she
said, "but you must be gone before my brother wakes, because he doesn't like strangers."

We thanked her, and promised to leave at five. It was just after midnight when the noise
began: a quiet knocking under the floor, which stopped whenever we spoke and started again
as soon as we were silent. My friend was for going down with a candle to examine it, while
I thought that the horses knew their own business, and that we had better mind ours."""
LETTERS, SPACED = in_form(PROSE, "letters"), in_form(PROSE, "spaced").strip()
ALPHABET = string.ascii_lowercase
SHUFFLED = "".join(np.random.default_rng(0).permutation(list(ALPHABET)))
KEY = dict(zip(SHUFFLED, ALPHABET, strict=True))


def simple(text, symbols=SHUFFLED):
    table = dict(zip(ALPHABET, symbols, strict=True))
    table |= {letter.upper(): symbol.upper() for letter, symbol in table.items()}
    return text.translate(str.maketrans(table))


def homophonic(text, symbols=60, seed=0):
    """Numbers from 10 on. Common letters have several, and a space stays a space."""
    rng = np.random.default_rng(seed)
    extra = rng.choice(list(text.replace(" ", "")), symbols - len(ALPHABET))
    owners = rng.permutation([*ALPHABET, *extra])
    return [c if c == " " else str(10 + rng.choice(np.flatnonzero(owners == c))) for c in text]


def right(found, truth=LETTERS):
    """The share of letters that are right, whatever the layout."""
    found, truth = in_form(found, "letters"), in_form(truth, "letters")
    assert len(found) == len(truth)
    return np.mean([a == b for a, b in zip(found, truth, strict=True)])


def in_rows(pieces, width, joint=""):
    return "\n".join(joint.join(pieces[at : at + width]) for at in range(0, len(pieces), width))
