"""A line's text without the price book's description of its product, which says nothing of any one order."""

import re
from functools import lru_cache

from django.utils.html import strip_tags

_WORD = re.compile(r"[^\W_]+")
_ENTITY = re.compile(r"&#?\w+;")
_BREAK = re.compile(r"[.,;:!|()\[\]\n—–]|\s-+\s")
_JOINING_MARKS = " \t\r\n.,;:|-—–"
# A text this long that stops partway through the description was cut to fit a field.
_SHORTEST_CUT = 80


@lru_cache(maxsize=4096)
def sellers_words(text: str, description: str) -> str:
    """What `text` adds to `description`. Case, spacing, punctuation and markup do not count as additions."""
    wanted = [word.casefold() for word in _WORD.findall(_ENTITY.sub(" ", strip_tags(description.replace("<", " <"))))]
    if not wanted:
        return text
    words = list(_WORD.finditer(text))
    keys = [word[0].casefold() for word in words]
    if text == description or (len(text) >= _SHORTEST_CUT and keys and " ".join(wanted).startswith(" ".join(keys))):
        return ""
    for at in range(len(keys) - len(wanted) + 1):
        if keys[at] == wanted[0] and keys[at : at + len(wanted)] == wanted:
            end = at + len(wanted)
            before, after = text[: words[at].start()], text[words[end - 1].end() :]
            # Inside a seller's sentence, as in "not additional seats", the same words are the seller's own.
            opens = at == 0 or _BREAK.search(text, words[at - 1].end(), words[at].start())
            closes = end == len(words) or words[end][0].istitle() or _BREAK.search(after[: after.find(words[end][0])])
            if opens and closes and not after.startswith("?"):
                parts = (before.rstrip(), after.lstrip(_JOINING_MARKS))
                return "\n".join(part for part in parts if _WORD.search(part))
    return text
