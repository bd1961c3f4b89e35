"""Text as it is compared and kept: one kind of space, and nothing invisible."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

UNCALCULATED = "#UNCALCULATED!"  # stands for a workbook's formula that has no saved result

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F) if chr(code).isalnum() or chr(code) in ".-/$"}
_PLAIN = _INVISIBLE | _FULL_WIDTH | dict.fromkeys(map(ord, "\u2010\u2011"), "-")
_ODD_SPACE = re.compile(r"[^\S \t\n]")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")  # with a terminal's colour codes
_NOT_A_LETTER = re.compile(r"[^\w#%]|_")
_BROKEN_AT_HYPHEN = re.compile(r"\w-$")
_PLACEHOLDERS = frozenset({"", "-", "--", "–", "—", "n/a", "na", "n.a.", "none", "null"})
_DITTOS = frozenset({'"', "''", "〃", "”", "“", "„", "ditto", "do.", "as above", "same as above", "see above"})


def plain(text: str) -> str:
    """The same layout, with ordinary spaces and hyphens."""
    if text.isascii():
        return text.replace("\f", "").replace("\v", " ")
    return _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", text).translate(_PLAIN).replace("\f", ""))


def tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return " ".join(_CONTROL.sub("", plain(text.replace("\f", " "))).split())


@lru_cache(maxsize=512)
def squash(label: str) -> str:
    """A label without its case, spacing or punctuation."""
    return _NOT_A_LETTER.sub("", label).casefold()


def unwrap(pieces: Iterable[str], gap: str = " ") -> str:
    """Wrapped rows as one; a word broken at its hyphen is whole again."""
    joined: list[str] = []
    for piece in filter(None, map(str.strip, pieces)):
        if joined and not _BROKEN_AT_HYPHEN.search(joined[-1][-2:]):
            joined.append(gap)
        joined.append(piece)
    return "".join(joined)


def joined_remarks(texts: Iterable[str]) -> str:
    """Separate remarks as one text, each once. One that begins in lower case goes on from the last."""
    joined = ""
    for text in dict.fromkeys(text for text in texts if not is_blank(text)):
        joined += text if not joined else f" {text}" if joined[-1] in ".!?:;," or not text[0].isupper() else f"; {text}"
    return joined


def is_blank(text: str) -> bool:
    return text.lower() in _PLACEHOLDERS


def is_ditto(text: str) -> bool:
    return len(text) < 15 and text.lower() in _DITTOS
