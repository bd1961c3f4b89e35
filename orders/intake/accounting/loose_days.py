"""A day as people fill it in under a label: exact, with a remark, or as a whole month."""

import re
from datetime import date

from orders.intake.values.dates import DATE, parse_date

_WITH_A_REMARK = re.compile(
    rf"(?i:w/?c |week of |approx\.? |around |est\.? |~ ?)?(?P<day>{DATE})"
    r"(?: ?\([^()\d]*\)| [-–] \D*| (?i:tb[cd])|[?*])?"
)
_MONTH = re.compile(r"(?i:(?:early|mid|late|end of)[ -])?([A-Za-z]{3,9})[ -](20\d\d)")


def days_meant(text: str) -> frozenset[date]:
    """Empty if it is no day."""
    spellings = [text]
    if found := _WITH_A_REMARK.fullmatch(text):
        spellings.append(found["day"])
    elif month := _MONTH.fullmatch(text):
        spellings = [f"{day} {month[1]} {month[2]}" for day in range(1, 32)]
    return frozenset(day for written in filter(None, map(parse_date, spellings)) for day in written.days.values())
