"""Whether a map between two spaces can be trusted: thresholds, sentences and an estimate."""

from unpaired.core.report import Finding, Report, grade, listed
from unpaired.tasks.align.embeddings.checks import PROBES, Checks
from unpaired.tasks.align.embeddings.fitting import AGREED

# For `identified`, and for `partial`.
AGREEMENT = AGREED, 0.15
CYCLE = 0.25, 0.08
MIXING_LEAD = 0.15, 0.07  # searches can agree on the best of wrong maps, but that has close rivals
ASYMMETRY = 6.0, 3.0
MIN_VECTORS = 1000  # with fewer, the two halves are too small to check each other
ADVISED_VECTORS = 8000
# What the encoders do not share, no check can see. The true pairs' own map is not perfect either.
CEILING = 0.97
LOW_CEILING = 0.8
HALF_TO_WHOLE = 0.25  # the power of the halves' agreement that gives the whole map's accuracy


def judge(checks: Checks, count: int, absent: list[str]) -> Report:
    """``count`` is the smaller side's vectors; ``absent`` are known pairs that were not found."""
    agreement, cycle, mixing, rival_mixing, asymmetry = checks
    evidence = [
        _finding(
            agreement,
            AGREEMENT,
            f"Maps from separate searches and halves agree on {agreement:.0%} of the vectors.",
            f"With {count:,} vectors a side that is usual: give {ADVISED_VECTORS:,} or more, or a "
            "few known pairs."
            if count < ADVISED_VECTORS
            else "The two sets may be on different subjects; a few known pairs can help.",
        ),
        _finding(
            cycle,
            CYCLE,
            f"A vector comes home from the other space {cycle:.0%} as often as from its own.",
        ),
        _finding(
            mixing - rival_mixing,
            MIXING_LEAD,
            f"The two clouds mingle {mixing:.0%} as well as two samples of one would, against "
            f"{rival_mixing:.0%} under the best rival map.",
        ),
    ]
    if asymmetry < ASYMMETRY[0]:
        text = "A mirror image of the map fits about as well, so the clouds' shape cannot decide."
        evidence.append(_finding(asymmetry, ASYMMETRY, text))
    if count < MIN_VECTORS:
        evidence.append(Finding("partial", f"{count:,} vectors are too few to check a map."))
    figures = checks._asdict()
    if Report(evidence).verdict != "not_identified" and count >= MIN_VECTORS:
        likely, low = CEILING * agreement**HALF_TO_WHOLE, LOW_CEILING * agreement
        high = agreement ** (HALF_TO_WHOLE / 4)
        text = f"About {likely:.0%} of vectors ({low:.0%} to {high:.0%}) would find their own item"
        evidence.append(Finding("identified", f"{text} first among {PROBES:,}."))
        ends = {"": likely, "_low": low, "_high": high}
        figures |= {f"estimated_accuracy{end}": value for end, value in ends.items()}
    if absent:
        text = f"Known, but not among the vectors: {listed(absent)}."
        evidence.append(Finding("identified", text))
    return Report(evidence, figures)


def _finding(value: float, bars: tuple[float, float], text: str, advice: str = "") -> Finding:
    allows = grade(value >= bars[0], value >= bars[1])
    return Finding(allows, text if allows == "identified" else f"{text} {advice}".strip())
