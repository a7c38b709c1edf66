"""Whether a map of Chinese characters is garbage. Their shapes are not known, but their rarity is."""

import unicodedata
from collections.abc import Sequence

LEAST = 3  # characters; fewer may be a rare name
# National standards put the characters of daily use first: the codec, and where those end.
_COMMON = {"gb2312": b"\xd8", "big5": b"\xc7", "euc_jp": b"\xd0"}


def is_garbage(texts: Sequence[str | None]) -> bool:
    """``texts`` has one for each glyph. In a sound font most differ, and most are common."""
    han = [t for t in texts if t and unicodedata.name(t[0], "").startswith("CJK UNIFIED")]
    common = {text for text in han if _is_common(text)}
    return len(han) >= LEAST and 2 * len(common) < len(han)


def _is_common(text: str) -> bool:
    return any(
        b"" < text.encode(codec, "ignore")[:1] < end and len(text.encode(codec, "ignore")) == 2
        for codec, end in _COMMON.items()
    )
