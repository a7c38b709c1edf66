"""``unpaired apply`` for the two-sided models, which are fitted in Python only."""

from pathlib import Path
from typing import Any

from unpaired.ui import items
from unpaired.ui.delivery import Delivery

APPLY_TAKES = {"jobs", "device"}


def apply(model: Any, path: Path, delivery: Delivery, sources: list[Path]) -> None:
    items.check_for_array(delivery, *sources)
    rows = items.read(path, delivery).items.array
    rows = rows[:, 0] if rows.shape[1:] == (1,) else rows  # a column may be labels
    items.deliver_transform(model, path, rows, delivery)
