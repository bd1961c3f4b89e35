"""Where a text's sentences begin and end."""

import re

_SHORT_FORMS = "jan feb mar apr jun jul aug sep sept oct nov dec mon tue thu fri no vs incl approx e.g i.e ca st"
_NOT_A_SHORT_FORM = "".join(rf"(?<!\b{re.escape(each)}\.)" for each in _SHORT_FORMS.split())
_BREAK = re.compile(
    rf"(?<=[.!?])(?:(?i:{_NOT_A_SHORT_FORM})(?<!\b\d\.)(?<!\b\d\d\.)\s+|\s+(?=[A-Z]))|\s*\n\s*(?![a-z\s])|\s\|\s|[。•]"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Those that hold a letter or a figure. A line break before a small letter is only wrapping."""
    edges = [0, *(edge for gap in _BREAK.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if any(map(str.isalnum, text[start:end]))]
