"""Repairing a PDF, or text from one, whose fonts do not say what their glyphs mean."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from unpaired.core import limits
from unpaired.core.alphabet import DOUBT
from unpaired.core.atomic import PathLike, write_atomically
from unpaired.core.errors import InputError, naming, needing
from unpaired.core.parallel import count_jobs, generator
from unpaired.core.report import Finding, Report, listed
from unpaired.io.keys import Entry, write_key
from unpaired.io.tables import SUFFIXES as KEY_SUFFIXES
from unpaired.io.text import decode, read_bytes
from unpaired.priors.language import Language
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.diagnosis import Diagnosis
from unpaired.tasks.repair.extracted import from_extracted
from unpaired.tasks.repair.fit import GOOD_FIT
from unpaired.tasks.repair.outcome import Outcome
from unpaired.tasks.repair.solving import solve
from unpaired.tasks.repair.verdict import report_on

if TYPE_CHECKING:
    from unpaired.tasks.repair.pdf.document import Pdf

SUFFIXES = (".pdf", ".txt", *KEY_SUFFIXES)
SIGNED = "Warning: the file is signed, and a rewritten PDF voids its digital signature."


@dataclass(frozen=True, eq=False)
class Repair:
    """What ``repair_pdf`` found.

    Attributes
    ----------
    report, verdict
        The verdict and its evidence. ``report.uncertain`` lists the codes that have no text.
    fonts
        Each font as it was: sound, partly mapped, unmapped, wrongly mapped, symbols or doubtful.
    mapping
        The text that each repaired code was given, by ``"font:code"``.
    text
        The whole text, repaired, with a form feed after each page.
    language
        Its code, if it is a bundled one and anything was repaired.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("extracted.txt").write_text("There is nothing wrong with this.")
    >>> up.repair_pdf("extracted.txt", prior="en").fonts
    {'text': 'sound'}
    """

    report: Report
    fonts: dict[str, str]
    mapping: dict[str, str]
    text: str
    language: str | None
    _outcome: Outcome = field(repr=False)
    _pdf: "Pdf | None" = field(repr=False)

    @property
    def verdict(self) -> str:
        return self.report.verdict

    def save(self, path: PathLike) -> None:
        """Write the result.

        Parameters
        ----------
        path
            ``.pdf`` for the PDF, ``.txt`` for its text, or ``.csv`` or ``.tsv`` for the key.

        Raises
        ------
        InputError
            If the suffix is another, or is ``.pdf`` though the source was text.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("extracted.txt").write_text("There is nothing wrong with this.")
        >>> up.repair_pdf("extracted.txt", prior="en").save("repaired.txt")
        """
        outcome, codes = self._outcome, self._outcome.text.codes
        if (suffix := _checked(path, self._pdf is not None)) == ".txt":
            write_atomically(path, self.text.encode(errors="replace"))
        elif suffix == ".pdf":
            write_atomically(path, pdf_of(self))
        else:
            texts, confidence = outcome.texts, outcome.reading.confidence.tolist()
            counts = outcome.text.counts.tolist()
            entries = (
                Entry(codes[at].label, texts[at] or DOUBT, confidence[at], counts[at])
                for at in outcome.listed
            )
            write_key(Path(path), entries, self.verdict)


def repair_pdf(
    source: PathLike,
    output: PathLike | None = None,
    *,
    prior: Any = None,
    known: Any = None,
    jobs: int | None = None,
    seed: int | None = 0,
) -> Repair:
    """Find the fonts that extract as garbage, and what each of their glyphs means.

    Each such font is a substitution cipher, with more evidence than most: the glyphs' shapes, the
    font's own tables, the order of its codes, and the fonts beside it. ``source`` is never changed.

    Parameters
    ----------
    source
        A PDF, or a file of extracted text with ``(cid:N)`` codes in it.
    output
        Where to write the result, as ``Repair.save`` does. With none, nothing is written.
    prior
        A language code, or an ``NGramPrior`` of text. By default the bundled languages compete.
    known
        Maps ``"font:code"`` to its text, as ``Repair.mapping`` does.
    jobs, seed
        Threads, and the source of all chance.

    Returns
    -------
    Repair

    Raises
    ------
    InputError
        If the file is missing, damaged or too large, needs a password or has no text; or if
        ``output`` is the source.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("extracted.txt").write_text("We left the o(cid:7)ce before the tra(cid:7)c.")
    >>> up.repair_pdf("extracted.txt", prior="en", known={"stray:7": "ffi"}).text
    'We left the office before the traffic.'
    """
    languages, rng, jobs = Language.candidates(prior), generator(seed), count_jobs(jobs)
    with naming(source):
        text, pdf = _opened(Path(source))
    if output is not None:
        _checked(output, pdf is not None)
        if Path(output).exists() and Path(output).samefile(source):
            raise InputError(
                f"{output}: it is the input, which is never changed; choose a new name"
            )
    result = repaired(text, pdf, languages, known, rng, jobs)
    if output is not None:
        result.save(output)
    return result


def repaired(
    text: CodedText,
    pdf: "Pdf | None",
    languages: Sequence[Language],
    known: Any,
    rng: np.random.Generator,
    jobs: int,
) -> Repair:
    given, diagnosis = _given(text, known), Diagnosis(text, languages)
    outcome = Outcome(diagnosis, solve(diagnosis, given, rng, jobs), given)
    report, language = report_on(outcome, _notes(outcome, pdf, known)), outcome.solution.language
    mapping = {text.codes[at].label: entry for at, entry in outcome.entries.items()}
    code = language.code if language and outcome.repaired and outcome.fit >= GOOD_FIT else None
    return Repair(report, dict(outcome.statuses), mapping, outcome.whole_text, code, outcome, pdf)


def findings_of(repair: Repair) -> dict[str, Any]:
    """What its JSON has besides the report."""
    return {"fonts": repair.fonts, "language": repair.language, "mapping": repair.mapping}


def pdf_of(repair: Repair) -> bytes:
    assert repair._pdf
    return repair._pdf.with_maps(repair._outcome.maps)


def outcome_of(repair: Repair) -> Outcome:
    """Each code's reading and confidence, for the HTML report."""
    return repair._outcome


def _notes(outcome: Outcome, pdf: "Pdf | None", known: Any) -> list[Finding]:
    notes = []
    if absent := sorted(set(map(str, known or ())) - {code.label for code in outcome.text.codes}):
        notes.append(Finding("identified", f"Known, but not in this file: {listed(absent)}."))
    if pdf and pdf.damaged_pages:
        text = f"These pages are damaged, and may lack text: {listed(pdf.damaged_pages)}."
        notes.append(Finding("partial", f"{text} Fetch the file again."))
    if pdf and pdf.is_signed and outcome.repaired:
        notes.append(Finding("identified", SIGNED))
    return notes


def _opened(path: Path) -> tuple[CodedText, "Pdf | None"]:
    if not path.is_file():
        raise InputError("no such file; check the path")
    data = read_bytes(path, limits.PDF_BYTES)
    if re.search(rb"%PDF-\d", data[:1024]) or path.suffix.lower() == ".pdf":
        with needing("pdf"):
            from unpaired.tasks.repair.pdf.document import Pdf
        return (pdf := Pdf(data)).text, pdf
    limits.check_bytes(len(data), limits.CODED_TEXT_BYTES)
    return from_extracted(decode(data)), None


def _checked(output: PathLike, is_pdf: bool) -> str:
    if (suffix := Path(output).suffix.lower()) not in (suffixes := SUFFIXES[not is_pdf :]):
        raise InputError(f"{output}: it cannot be written so; end it in {', '.join(suffixes)}")
    return suffix


def _given(text: CodedText, known: Any) -> dict[int, str]:
    if not isinstance(known := {} if known is None else known, Mapping):
        raise InputError("known must map codes to their text, as in {'Cambria:12': 'e'}")
    places = {code.label: at for at, code in enumerate(text.codes)}
    if known and places.keys().isdisjoint(known):
        raise InputError(
            f"none of the known codes is in the file; write them as {text.codes[0].label} is"
        )
    lost = Counter(str(code).rpartition(":")[0] for code, text in known.items() if text == "?")
    if max(lost.values(), default=0) > 1:
        raise InputError(
            "the key gives ? for several codes of one font, as a spreadsheet does for letters "
            "that it cannot save; save the key as UTF-8"
        )
    return {places[k]: str(v) for k, v in known.items() if k in places and str(v) not in DOUBT}
