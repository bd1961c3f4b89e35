"""An item's cell, parted into its name, its code and its description."""

import re
from collections.abc import Sequence
from itertools import pairwise

from orders.intake.documents.pages import Phrase
from orders.intake.paper.roles import Roles
from orders.intake.paper.tables import Entry
from orders.intake.paper.tokens import spans_in, value_of, without
from orders.intake.values.text import is_blank, tidy, unwrap

LAST_DAY = re.compile(r"(?i)\b(?:valid (?:through|thru|until|till|to)|expir\w+(?: date| on)?)\W*$")

_SEPARATOR = re.compile(r" [-–—·|] |: |, | ?[(\[]")
_CODE = re.compile(r"(?<![\w-])(?:[A-Z0-9]+(?:[-_./][A-Z0-9]+)+|[A-Z]{2,}\d*|\d{4,})(?![\w-])")
_CODE_LABEL = re.compile(r"(?i)\b(?:sku|code|part|item|art|article|product|ref)\b\.?(?: (?:no|code|number|#)\.?)?:?")
_DATE_LABEL = re.compile(r"(?i)\b(?:\w+ )?(?:period|term|dates?|from|starts?|ends?|to|until)\b:?|\([\d.]+ \w+\)")
_NUMBERING = re.compile(r"^\(?(?:\d{1,2}(?:\.\d)?|[a-z])[.)] ")
_HOW_IT_IS_SOLD = re.compile(
    r"(?i)(?: [-–—] | ?\()(?:(?:annual|yearly|subscription|licen[cs]es?|seats?|users?|additional|add-?on|"
    r"co-?term(?:ed)?|pro-?rated)\b[ ,]*)+\)?$"
)
_MORE_OF = re.compile(r"(?i)(?:additional|extra) ((.+) (?:users?|seats?|licen[cs]es?))")
_MOST_LINES = 7  # of one name


def name_and_rest(entry: Entry, roles: Roles) -> tuple[str, str]:
    phrases, count = _parted(entry, roles)
    others = unwrap(phrase.text for phrase in (*phrases[count:], *entry.across) if phrase not in phrases[:count])
    rest = [text for text in (others, entry.text(roles.get("narrative"))) if not is_blank(text)]
    name = unwrap(phrase.text for phrase in phrases[:count])
    return _without_period(name), tidy(" ".join(map(_without_period, rest)))


def names_of(entry: Entry, roles: Roles) -> tuple[str, ...]:
    """What may be its SKU or its item's name, fullest first. Nothing but a plain description is cut from a name."""
    if not is_blank(entry.text(roles.get("sku"))):
        return ()
    phrases, count = _parted(entry, roles)
    texts = [phrase.text for phrase in phrases]
    stops = range(min(len(texts), _MOST_LINES), 0, -1)
    names = []
    for name in (unwrap(texts[:stop]) for stop in stops if stop >= count or _describes(texts[stop:count])):
        cuts = reversed([*_SEPARATOR.finditer(name)])
        names += [
            name,
            _without_period(name),
            *(name[: cut.start()] for cut in cuts if _describes([name[cut.end() :]])),
        ]
        names += [_without_codes(name).strip(" -–—:()[]·|"), _NUMBERING.sub("", name)]
    names += [_HOW_IT_IS_SOLD.sub("", name) for name in names]
    names += [part for found in map(_MORE_OF.fullmatch, names) if found for part in found.groups()]
    worded = (without(text, spans_in(text)) for text in entry.texts if not value_of(text))
    codes = [code for text in worded for code in _CODE.findall(text)]
    return tuple(dict.fromkeys(filter(None, (*names, *codes))))


def _parted(entry: Entry, roles: Roles) -> tuple[list[Phrase], int]:
    """The lines of the item's cell, and how many of them may be its name, wrapped."""
    if not (column := roles.get("item")) or not (phrases := entry.cells.get(column)):
        return entry.across[:1], 1
    widest = max(column.right, *(each.right for each in phrases))
    for count, (last, phrase) in enumerate(pairwise(phrases), 1):
        word = phrase.words[0]
        would_fit = widest - last.right > word.right - word.left + last.size
        if last.is_whole or last.style != phrase.style or would_fit:
            return phrases, count
    return phrases, len(phrases)


def _without_period(text: str) -> str:
    """The line's own dates are no remark on when it was made available."""
    if len(spans := spans_in(text)) == 1 and LAST_DAY.match(without(text, spans)):
        return ""
    for span in reversed([span for span in spans_in(text) if len(span.dates) == 2]):
        before = re.sub(
            r"(?i)(?:\b(?:service|subscription|licen[cs]e|billing|contract) )?\b(?:period|term|dates|from)\W*$",
            "",
            text[: span.start],
        )
        text = f"{before.rstrip(' (,·|–—-')} {text[span.stop :].lstrip(' ),.')}"
    return text.strip()


def _without_codes(text: str) -> str:
    """A word in capitals alone is kept, as the EU of "Data Feed EU" must be."""
    uncoded = _CODE.sub(lambda code: code[0] if code[0].isalpha() else "", text)
    return text if uncoded == text else tidy(_CODE_LABEL.sub("", uncoded))


def _describes(texts: Sequence[str]) -> bool:
    """Whether it is no more of a name, as "Premium" may be: "named user", a code and a period are not."""
    text = unwrap(texts)
    rest = _DATE_LABEL.sub("", _without_codes(without(text, spans_in(text))))
    return not re.search(r"[^\W\d]", rest) or len(rest.split()) > 3 or bool(re.search(r"(?<![\w-])[a-z]{3}", rest))
