"""A day as people fill it in under a label: exact, with a remark, or as a whole month."""

import re
from datetime import date

from orders.intake.values.dates import DATE, parse_date

_WITH_A_REMARK = re.compile(
    rf"(?i:w/?c |week of |approx\.? |around |est\.? |~ ?)?(?P<day>{DATE})"
    r"(?: ?\([^()\d]*\)| [-–] \D*| (?i:tb[cd])|[?*])?"
)
_MONTH = re.compile(r"(?i:(?:early|mid|late|end of)[ -])?([A-Za-z]{3,9})[ -](20\d\d)")
_A_DAY = re.compile(
    rf"(?<!\w)(?:(?P<whole>{DATE}|[A-Za-z]{{3,9}} 20\d\d)|\d\d?(?:st|nd|rd|th)?[ -][A-Za-z]{{3,9}}|"
    r"[A-Za-z]{3,9} \d\d?(?:st|nd|rd|th)?|\d\d?/\d\d?)(?!\w)"
)


def days_among(text: str, near: date) -> frozenset[date]:
    """All that the days among these words may mean. One with no year takes that of `near`."""
    days: set[date] = set()
    at = 0
    while found := _A_DAY.search(text[:300], at):
        gap = "/" if "/" in found[0] else " "
        meant = days_meant(found[0] if found["whole"] else f"{found[0]}{gap}{near.year}")
        days, at = days | meant, found.end() if meant else found.start() + 1  # "seats 1" may lead into "1 August"
    return frozenset(days)


def days_meant(text: str) -> frozenset[date]:
    """Empty if it is no day."""
    spellings = [text]
    if found := _WITH_A_REMARK.fullmatch(text):
        spellings.append(found["day"])
    elif month := _MONTH.fullmatch(text):
        spellings = [f"{day} {month[1]} {month[2]}" for day in range(1, 32)]
    return frozenset(day for written in filter(None, map(parse_date, spellings)) for day in written.days.values())
