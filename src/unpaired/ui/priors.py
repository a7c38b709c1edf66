"""What ``--prior`` accepts."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from unpaired.core.errors import InputError, naming
from unpaired.ui.terminal import tell

if TYPE_CHECKING:
    from unpaired.core.arrays import Array
    from unpaired.io.outputs import Split
    from unpaired.priors.ngram import NGramPrior

ORDER = 4
CIPHER_ORDER = 6  # as most bundled languages have


def resolve_prior(name: str) -> Any:
    """A language code, a saved prior, or a file or folder of example outputs."""
    from unpaired.core.modelfile import is_model_file
    from unpaired.priors.bundled import is_language, load_prior

    path = Path(name)
    is_examples = (name and path.is_dir()) or (path.is_file() and not is_model_file(path))
    if is_language(name) or not is_examples:
        return load_prior(name)
    return build_ngram([path])


def resolve_language(name: str) -> Any:
    """``resolve_prior`` for a cipher: a code is left unread, and prose is counted in all forms."""
    from unpaired.core.modelfile import is_model_file
    from unpaired.priors.bundled import is_language
    from unpaired.priors.ngram import table_of

    if is_language(name):
        return name
    found = resolve_prior(name)
    with naming(name):
        alphabet = table_of(found).alphabet
    letters = sum(str(symbol).isalpha() for symbol in alphabet.symbols)
    is_text = Path(name).is_file() and not is_model_file(Path(name))
    if alphabet.unit == "characters" and letters > 1 and is_text:
        return build_ngram([Path(name)], CIPHER_ORDER, "letters")
    return found


def summary_of(prior: "NGramPrior") -> str:
    """One line that lets a user see whether the classes are the ones they meant."""
    from unpaired.priors.ngram import table_of

    alphabet = table_of(prior).alphabet
    line = f"{len(alphabet):,} {alphabet.unit} ({alphabet.listing()})"
    if prior.form is None and {"e", "E", " ", "."} <= set(alphabet.symbols):
        line += "; for letters alone, use `unpaired prior build --form letters`"
    return line


def build_ngram(
    files: list[Path],
    order: int = ORDER,
    form: str | None = None,
    split: "Split | None" = None,
    jobs: int | None = None,
) -> "NGramPrior":
    from unpaired.io.outputs import read_prose
    from unpaired.priors.ngram import NGramPrior

    if form and split:
        raise InputError("--form reads prose by characters; give either it or --split")
    outputs = (
        [read_prose(file) for file in files]
        if form
        else [sequence for file in files for sequence in _read_labels(file, split)]
    )
    with naming(", ".join(map(str, files))):
        return NGramPrior(order, form=form, jobs=jobs).fit(outputs)


def _read_labels(file: Path, split: "Split | None") -> list["Array"]:
    from unpaired.io.outputs import read_outputs

    sequences = read_outputs(file, split)
    first, *rest = sequences[0].tolist()
    if len(sequences) == 1 and isinstance(first, str) and first[1:] and first not in rest:
        tell(
            f"{file}: {first!r} comes first and never again. It is taken as a label; "
            "if it is a header, make it `label`."
        )
    return sequences
