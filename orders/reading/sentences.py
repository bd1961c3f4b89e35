"""Where a text's sentences begin and end."""

import re

_SHORT_FORMS = "jan feb mar apr jun jul aug sep sept oct nov dec mon tue thu fri no vs incl approx e.g i.e ca st"
_NOT_A_SHORT_FORM = "".join(rf"(?<!\b{re.escape(each)}\.)" for each in _SHORT_FORMS.split())
_BREAK = re.compile(
    rf"(?<=[.!?])(?:(?i:{_NOT_A_SHORT_FORM})(?<!\b\d\.)(?<!\b\d\d\.)\s+|\s+(?=[A-Z]))|\s*\n\s*(?![a-z\s])|\s\|\s|[。•]"
)
_RUN_ON = re.compile(
    r"(?:(?<=[a-z]{2}ed)|(?<=\d)|(?<=\bsent)|(?<=\bdone)|(?<=\bfile)|(?<=\bfollow)|(?<=\b(?:OK|ok)))\s+"
    r"(?=(?:Switched|Turned|Went|Activated|Enabled|Provisioned|Deployed|Backdated|Live|Available|Go-live|They|We)\b)"
)


def with_stops(text: str) -> str:
    """Two remarks on rows of their own arrive as one, as in "PO received Switched on 1 August"."""
    return _RUN_ON.sub(". ", text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Those that hold a letter or a figure. A line break before a small letter is only wrapping."""
    edges = [0, *(edge for gap in _BREAK.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if any(map(str.isalnum, text[start:end]))]
