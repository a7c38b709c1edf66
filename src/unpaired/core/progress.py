"""Progress bars, on stderr."""

from typing import Any

from tqdm import tqdm


def progress_bar(description: str, total: int, shown: bool) -> Any:
    """A bar that appears only on a terminal and leaves nothing behind."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    return tqdm(
        desc=description,
        total=total,
        disable=None if shown else True,
        leave=False,
        bar_format=layout,
    )
