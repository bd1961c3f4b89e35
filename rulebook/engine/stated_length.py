"""Whether the length that a term record states agrees with its dates."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from rulebook.engine.durations import DURATION_PATTERN, Duration, Unit, days_inclusive, parse_duration
from rulebook.engine.facts import Term
from rulebook.engine.limits.bounds import lacks_anniversary

_DURATION = re.compile(rf"(?<![\w.]){DURATION_PATTERN}", re.ASCII)
_BETWEEN = re.compile(r"(?:[\s,;/()=+.-]|\b(?:and|or|term|inclusive)\b)*")
_SPELLINGS = (
    (r"(?<=[a-z]) \(\d+\)", ""),  # twelve (12) months
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<![a-z])(?:mos?|mths?)\b", "months"),
    (r"(?<![a-z])yrs?\b", "years"),
    (r"^annual\b", "1 year"),
)


@lru_cache(maxsize=4096)
def stated_length_differs(term: Term) -> bool:
    """Text that says more than a length ("12 months, then 30 days' notice") is not judged."""
    text = " ".join(term.stated_length.lower().split())
    for spelling, plain in _SPELLINGS:
        text = re.sub(spelling, plain, text)
    parts = [part for match in _DURATION.finditer(text) if (part := parse_duration(match[0]))]
    if not parts or not _BETWEEN.fullmatch(_DURATION.sub("", text)):
        return False
    if any(part.unit is Unit.BUSINESS_DAY for part in parts):
        return False
    return not (all(_is_as_long(term, part) for part in parts) or _is_their_sum(term, parts))


def _is_as_long(term: Term, length: Duration) -> bool:
    over = days_inclusive(term.start, term.end) - length.days_from(term.start)
    return abs(over) < 1 or (over == 1 and lacks_anniversary(term.start, length))


def _is_their_sum(term: Term, parts: list[Duration]) -> bool:
    """As in "1 year, 6 months", where each part is less than one of the unit before it."""
    day = term.start
    if any(b.days_from(day) >= Duration(Fraction(1), a.unit).days_from(day) for a, b in pairwise(parts)):
        return False
    for part in parts[:-1]:
        if part.days_from(day) > days_inclusive(day, term.end):
            return False
        day = part.after(day)
    return _is_as_long(Term(day, term.end), parts[-1])
