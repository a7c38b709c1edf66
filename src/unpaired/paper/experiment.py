"""What an experiment is given, and what it gives back."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from matplotlib.figure import Figure

from unpaired.core.report import Verdict
from unpaired.paper.data import Data

Amount = TypeVar("Amount")


@dataclass(frozen=True)
class Row:
    """One figure."""

    key: str
    label: str
    value: float
    paper: str = ""
    """What the paper reports for it, if anything."""
    verdict: Verdict | None = None
    """What the fit said of itself, without labels."""
    layout: str = "{:.1%}"


class Recipe(NamedTuple):
    """Whose settings to use, and how to mark the figures that come of them."""

    name: str
    prefix: str
    remark: str

    def mark(self, row: Row) -> Row:
        return replace(row, key=self.prefix + row.key, label=row.label + self.remark)


OURS = Recipe("stable", "", "")
LITERAL = Recipe("paper", "literal_", " (the paper's settings)")


@dataclass(frozen=True)
class Setup:
    data: Data
    seed: int = 0
    recipes: tuple[Recipe, ...] = (OURS,)
    quick: bool = False
    """Run every step, briefly. The figures then mean little."""
    device: str = "auto"
    jobs: int | None = None
    progress: bool = False

    @property
    def means(self) -> dict[str, Any]:
        """The arguments that every model takes."""
        return {name: getattr(self, name) for name in ("seed", "device", "jobs", "progress")}

    @property
    def steps(self) -> int | None:
        """A model's own number of updates, unless the run is quick."""
        return self.amount(None, 4)

    def amount(self, full: Amount, quick: Amount) -> Amount:
        return quick if self.quick else full


class Result(NamedTuple):
    rows: list[Row]
    """With our settings, the first is the headline."""
    picture: Figure | None = None
