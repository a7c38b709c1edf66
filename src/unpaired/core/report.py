"""The verdict on a fit and its evidence, the same for every task."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from unpaired.core.alphabet import Symbol, show

Verdict = Literal["identified", "partial", "not_identified"]

_WORST_FIRST: tuple[Verdict, ...] = ("not_identified", "partial", "identified")


def grade(identified: bool, partial: bool = True) -> Verdict:
    return "identified" if identified else "partial" if partial else "not_identified"


def listed(symbols: Sequence[Symbol], most: int | None = 12) -> str:
    """The first of them, for a sentence."""
    rest = len(symbols) - len(symbols[:most])
    return ", ".join(map(show, symbols[:most])) + f" and {rest:,} more" * bool(rest)


@dataclass(frozen=True)
class Finding:
    """One piece of evidence in plain words, and the best verdict that it allows."""

    allows: Verdict
    text: str


@dataclass(frozen=True)
class Report:
    """Whether a fit can be trusted, judged without labels. Print it for a summary.

    Attributes
    ----------
    verdict
        ``"identified"``, ``"partial"`` or ``"not_identified"``.
    evidence
        Findings, each with its ``text`` and the best verdict that it ``allows``.
    figures
        The numbers behind the evidence.
    uncertain
        The symbols that are interchangeable or too rare to tell.
    interchangeable
        Groups of symbols whose names could be exchanged.
    curve
        The objective as training went on; higher is better.

    Examples
    --------
    >>> up.Decipherer("en", time=1).fit("Xqz").report_.verdict
    'not_identified'
    """

    evidence: list[Finding]
    figures: dict[str, float] = field(default_factory=dict)
    uncertain: list[Symbol] = field(default_factory=list)
    interchangeable: list[list[Symbol]] = field(default_factory=list)
    curve: list[float] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        """The best verdict that all the evidence allows."""
        allowed = (finding.allows for finding in self.evidence)
        return min(allowed, key=_WORST_FIRST.index, default=_WORST_FIRST[0])

    def to_dict(self) -> dict[str, Any]:
        """Get the report as ``--json`` prints it and a saved file holds it.

        Returns
        -------
        dict
            A copy of each attribute, in types that JSON can hold.

        Examples
        --------
        >>> up.Report([]).to_dict()
        {'verdict': 'not_identified', 'evidence': [], 'figures': {}, 'uncertain': [], ...}
        """
        return {"verdict": self.verdict, **asdict(self)}  # the keys are public, and so never change

    @classmethod
    def _from_dict(cls, saved: dict[str, Any]) -> Self:
        evidence = [Finding(each["allows"], each["text"]) for each in saved["evidence"]]
        rest = (saved[key] for key in ("figures", "uncertain", "interchangeable", "curve"))
        return cls(evidence, *rest)

    def __str__(self) -> str:
        marks = dict(zip(_WORST_FIRST, "-?+", strict=True))
        lines = [f"  {marks[finding.allows]} {finding.text}" for finding in self.evidence]
        return "\n".join([f"Verdict: {self.verdict}", *lines])
