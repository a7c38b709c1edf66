"""``unpaired apply`` for the two-sided models, which are fitted in Python only."""

from unpaired.ui.items import apply_to_rows as apply

__all__ = ["APPLY_TAKES", "apply"]

APPLY_TAKES = {"jobs", "device"}
