"""Progress bars, on stderr."""

from typing import Any

from tqdm import tqdm


def progress_bar(description: str, total: int, shown: bool) -> Any:
    """A bar that appears only on a terminal and leaves nothing behind."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    disable = None if shown else True  # None leaves it to tqdm, which looks for a terminal
    return tqdm(desc=description, total=total, disable=disable, leave=False, bar_format=layout)
