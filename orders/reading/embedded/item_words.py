"""Where a narrative names the line's own item, which tells it apart from other products."""

import re

_WORD = re.compile(r"[^\W\d_]{2,}")
_STEM_LENGTH = 5
_NOT_A_NAME = frozenset({"add", "on", "and", "of", "the", "for", "per", "to", "in"})


def _stem(word: str) -> str:
    return word.lower().removesuffix("s")[:_STEM_LENGTH]


def without_heading(text: str, item: str) -> str:
    """Blanks an opening that only repeats the item's name, as in "Core seat. Opened on 9 March". Places are kept."""
    heading = re.match(rf"\s*{re.escape(item.strip())}s?(?: ?[.:;|\n]| [-–—])\s+(?=\w)", text, re.IGNORECASE)
    return " " * heading.end() + text[heading.end() :] if heading and item.strip() else text


def item_spans(text: str, item: str) -> list[tuple[int, int]]:
    words = [word for word in _WORD.findall(item) if word.lower() not in _NOT_A_NAME]
    stems = {_stem(word) for word in words}
    stems |= {"".join(word[0] for word in words[:count]).lower() for count in range(3, len(words) + 1)}
    return [match.span() for match in _WORD.finditer(text) if _stem(match[0]) in stems]
