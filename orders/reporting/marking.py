"""Users' text with the deciding words marked. Everything else is escaped."""

import re
from collections.abc import Iterable

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

Span = tuple[int, int]


def locate(quote: str, text: str) -> Span | None:
    return next(iter(_places(quote, text)), None)


def _places(quote: str, text: str) -> list[Span]:
    """Each where it stands as whole words, or else the first. White space may differ, since a form wraps its lines."""
    if not quote.strip():
        return []
    pattern = r"\s+".join(map(re.escape, quote.split()))
    whole = [found.span() for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", text)]
    return whole or [found.span() for found in [re.search(pattern, text)] if found]


def marked(text: str, quotes: Iterable[str]) -> SafeString:
    spans: list[Span] = []
    for start, end in sorted(span for quote in quotes for span in _places(quote, text)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    pieces, at = [], 0
    for start, end in spans:
        pieces.append((text[at:start], text[start:end]))
        at = end
    return format_html("{}{}", format_html_join("", "{}<mark>{}</mark>", pieces), text[at:])
