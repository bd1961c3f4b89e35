"""A line's text without the price book's description of its product, which says nothing of any one order."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[^\W_]+")
_MARKUP = re.compile(r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?\s*/?>|&#?\w+;", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"[.!?;]\s|[\n•|<]")
_CLAUSE_BREAK = re.compile(r"[.,;:!?|()\[\]\n—–•<]|\s[-/]+\s")
_ELLIPSIS = ("...", "…")
_JOINING_MARKS = re.compile(rf"^(?:[\s.,;:!|—–…-]|{_MARKUP.pattern})+", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_ONLY_A_DAY = re.compile(
    r"[ ,:(–—-]*"
    r"(?:(?:on|from|since|as of|as from|effective|starting|beginning|commencing|w/?e/?f|with effect) ){0,2}(?:the )?"
    rf"(?:\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|{_MONTH}\.? \d\d?(?:st|nd|rd|th)?|\d+[/.-]\d+(?:[/.-]\d+)?)"
    r"(?:,? \d{4})?(?: on(?:wards?)?)?\W*",
    re.IGNORECASE,
)
# So many of the description's words in a row are no coincidence, wherever they stand.
_UNMISTAKABLE = 6


class _Word(NamedTuple):
    key: str
    start: int
    end: int
    gap: str  # what stands between it and the next word


@lru_cache(maxsize=4096)
def sellers_words(text: str, description: str) -> str:
    """What `text` adds to `description`, which may be repeated, split or cut short in it.

    Case, spacing, punctuation and markup do not count as additions.
    """
    copies = list(_copies(text, _words(text), _words(description))) if description else []
    if not copies:
        return text
    if _ONLY_A_DAY.fullmatch(text, copies[-1][1]):  # in "Sandbox access - 9 March", those words say what the day is
        start, end = copies.pop()
        breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, start, end)]
        copies += [(start, breaks[-1])] if breaks else []
    edges = [0, *(edge for copy in copies for edge in copy), len(text)]
    parts = (
        _JOINING_MARKS.sub("", text[start:end]).rstrip() for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    return "\n".join(part for part in parts if _words(part))


def _words(text: str) -> list[_Word]:
    found = list(_WORD.finditer(_MARKUP.sub(lambda markup: " " * len(markup[0]), text)))
    next_starts = [*(word.start() for word in found), len(text)][1:]
    return [
        _Word(word[0].casefold(), *word.span(), text[word.end() : next_start])
        for word, next_start in zip(found, next_starts, strict=True)
    ]


def _copies(text: str, words: list[_Word], wanted: list[_Word]) -> Iterator[tuple[int, int]]:
    """Where the text has the description, or some of its sentences."""
    openings: dict[str, list[int]] = {}
    for at, word in enumerate(wanted):
        if at == 0 or _SENTENCE_BREAK.search(wanted[at - 1].gap):
            openings.setdefault(word.key, []).append(at)
    at = copied_to = 0
    while at < len(words):
        count = max((_copied(words, at, wanted, opening) for opening in openings.get(words[at].key, ())), default=0)
        is_repeated = at == copied_to > 0 and count == len(wanted) > 0
        if (
            count >= _UNMISTAKABLE
            or is_repeated
            or (count and _stands_apart(text, words, at, count, count == len(wanted)))
        ):
            yield words[at].start, words[at + count - 1].end
            at = copied_to = at + count
        else:
            at += 1


def _copied(words: list[_Word], at: int, wanted: list[_Word], opening: int) -> int:
    """How many words from `at` are whole sentences of the description, or the description cut to fit a field."""
    whole = 0
    for count in range(1, min(len(words) - at, len(wanted) - opening) + 1):
        word, original = words[at + count - 1], wanted[opening + count - 1]
        is_same, is_last = word.key == original.key, at + count == len(words)
        is_plainly_cut = word.gap.lstrip().startswith(_ELLIPSIS) or (is_last and count >= _UNMISTAKABLE)
        may_be_cut = is_last and (at == opening == 0 if is_same else word.key.isalpha())  # "May 1" is not "May 15"
        if (is_plainly_cut or may_be_cut) and count > 2 and original.key.startswith(word.key):
            return count
        if not is_same:
            break
        if original is wanted[-1] or _SENTENCE_BREAK.search(original.gap):
            whole = count
    return whole


def _stands_apart(text: str, words: list[_Word], at: int, count: int, is_all: bool) -> bool:
    """Inside a seller's sentence, as in "not additional seats", the same words are the seller's own."""
    first, last = words[at], words[at + count - 1]
    follows_a_code = text[first.start].isupper() and not words[at - 1].key.isalpha()
    opens = at == 0 or follows_a_code or _CLAUSE_BREAK.search(words[at - 1].gap)
    closes = is_all or last is words[-1] or _CLAUSE_BREAK.search(last.gap)
    return bool(opens and closes) and not last.gap.startswith("?")
