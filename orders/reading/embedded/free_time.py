"""A free month is about billing, and says nothing of availability unless it comes before the printed start."""

import re
from datetime import date

from orders.reading.dates.words import MONTH, month_number

_FREE_MONTH = re.compile(
    rf"(?:^|(?<=[.,;:(]))\s*(?:month of )?(?P<month>{MONTH})(?: 20\d\d)?(?: is| was| given)? "
    r"(?:(?:for )?free(?: of charge)?|waived|at no (?:charge|cost)|not (?:billed|charged))"
    r"(?=\s*(?:$|[.,;:(-]|per |as ))",
    re.IGNORECASE,
)


def without_free_first_month(text: str, start: date) -> str:
    """Blanked, so that the other words keep their places."""

    def blanked(found: re.Match[str]) -> str:
        return " " * len(found[0]) if month_number(found["month"].lower()) == start.month else found[0]

    return _FREE_MONTH.sub(blanked, text)
