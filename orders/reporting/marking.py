"""Users' text with the deciding words marked. Everything else is escaped."""

import re
from collections.abc import Iterable

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

Span = tuple[int, int]


def locate(quote: str, text: str) -> Span | None:
    """White space may differ, since a form wraps its lines."""
    if not quote.strip():
        return None
    if (at := text.find(quote)) >= 0:
        return at, at + len(quote)
    found = re.search(r"\s+".join(map(re.escape, quote.split())), text)
    return found.span() if found else None


def marked(text: str, quotes: Iterable[str]) -> SafeString:
    spans: list[Span] = []
    for start, end in sorted(span for quote in quotes if (span := locate(quote, text))):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    pieces, at = [], 0
    for start, end in spans:
        pieces.append((text[at:start], text[start:end]))
        at = end
    return format_html("{}{}", format_html_join("", "{}<mark>{}</mark>", pieces), text[at:])
