"""Hours of support, and a billing system's words for a prorated line. Neither speaks of holding or access."""

import re

from orders.reading.dates.hours import service_hours_in

_DAY = r"(?:\d\d? [A-Z][a-z]{2,8},? \d{4}|[A-Z][a-z]{2,8} \d\d?,? \d{4}|\d{4}-\d\d-\d\d)"
_PRORATED = re.compile(
    rf"\b(?:Remaining|Unused) time (?:on|for) [^;\n]{{1,100}}? (?:after|from) {_DAY}(?= ?(?:$|[.;|\n]))"
)


def without_stock_wording(text: str) -> str:
    """Blanked, so that the other words keep their places."""
    for start, end in (*service_hours_in(text), *(found.span() for found in _PRORATED.finditer(text))):
        text = text[:start] + " " * (end - start) + text[end:]
    return text
