"""Project Gutenberg's books, without what Project Gutenberg added."""

import re

_START = re.compile(
    r"^ *\*(\*\* ?START OF TH(IS|E) PROJECT GUTENBERG|END\*THE SMALL PRINT).*", re.M
)
_END = re.compile(
    r"^ *(\*\*\* ?END OF TH(IS|E)|End of( the| this)?|Ende dieses) Proje[ck]t Gutenberg",
    re.M | re.I,
)
_CREDIT = re.compile(r"\A\s*(Produced by|This e-?text was prepared by).*?\n\s*\n", re.S | re.I)


def without_boilerplate(text: str) -> str:
    """Drop the header, the producers' credit and the licence. Other text comes back unchanged."""
    if not (start := _START.search(text)):
        return text
    body = _END.split(text[start.end() :], maxsplit=1)[0]
    return _CREDIT.sub("", body)
