"""When two spellings name the same agreement or order."""

import re
from functools import lru_cache

_SPACING_OR_DASH = re.compile(r"[\s\-\u2010-\u2015\u2212\ufe63\uff0d]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_GAP_BESIDE_A_WORD = re.compile(r"(?<!\d)-|-(?!\d)")


@lru_cache(maxsize=4096)
def number_key(number: str) -> str:
    """Without case, spacing, dashes or leading zeros. A gap between digits stays: 1-23 is not 12-3."""
    dashed = _SPACING_OR_DASH.sub("-", number.casefold())
    return _GAP_BESIDE_A_WORD.sub("", _LEADING_ZEROS.sub("", dashed)) or dashed
