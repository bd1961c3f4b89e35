"""Day-count conventions: the exact share of a price that a stretch of days takes."""

from collections.abc import Callable
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from rulebook.engine.durations import ONE_DAY, add_months, days_inclusive, month_length, months_apart

ACTUAL_DAYS = "actual-days"
WHOLE_MONTHS = "whole-months"
DEFAULT_PRICE_PERIOD_MONTHS = 12
_WHOLE = Fraction(1)


class Span(NamedTuple):
    """The days bought, both ends inclusive, within a term."""

    start: date
    end: date
    term_start: date
    price_period_months: int = DEFAULT_PRICE_PERIOD_MONTHS
    term_end: date | None = None  # where it is not `end`

    @property
    def term_days(self) -> int:
        return days_inclusive(self.term_start, self.term_end or self.end)


class _Stub(NamedTuple):
    """The used part of a period that is not used whole."""

    first: date
    last: date
    period_days: int

    @property
    def days(self) -> int:
        return days_inclusive(self.first, self.last)


def _periods(span: Span, anchor: date, step: int, share: Callable[[_Stub], Fraction]) -> Fraction:
    """Of a grid's periods, only the first and last that the span touches can be used in part."""
    if span.end < span.start:
        return Fraction(0)
    first, last = _period_of(span.start, anchor, step), _period_of(span.end, anchor, step)
    whole, parts = last - first + 1, []
    for index in {first, last}:
        opens, closes = add_months(anchor, index * step), add_months(anchor, (index + 1) * step) - ONE_DAY
        if opens < span.start or span.end < closes:
            stub = _Stub(max(opens, span.start), min(closes, span.end), days_inclusive(opens, closes))
            parts.append(min(share(stub), _WHOLE))
    return sum(parts, Fraction(whole - len(parts)))


def _period_of(day: date, anchor: date, step: int) -> int:
    index = months_apart(anchor, day) // step
    return index - (add_months(anchor, index * step) > day)


def _months(span: Span, anchor: date, share: Callable[[_Stub], Fraction]) -> Fraction:
    return _periods(span, anchor, 1, share) / span.price_period_months


def _own_length(stub: _Stub) -> Fraction:
    return Fraction(stub.days, stub.period_days)


def _thirty_day_months(stub: _Stub) -> Fraction:
    first, last = (30 if day.day == month_length(day) else day.day for day in (stub.first, stub.last))
    return Fraction(30 * months_apart(stub.first, stub.last) + last - first + 1, 30)


class Convention(NamedTuple):
    description: str
    factor: Callable[[Span], Fraction]


CONVENTIONS = {
    ACTUAL_DAYS: Convention(
        "days left over the days of the term, both ends counted",
        lambda s: Fraction(days_inclusive(s.start, s.end), s.term_days),
    ),
    WHOLE_MONTHS: Convention(
        "calendar months touched, over twelve",
        lambda s: Fraction(months_apart(s.start, s.end) + 1, 12),
    ),
    "actual-days-by-period": Convention(
        "for each price period, the days used over its length",
        lambda s: _periods(s, s.term_start, s.price_period_months, _own_length),
    ),
    "actual-365": Convention(
        "days left, in a year of 365",
        lambda s: Fraction(days_inclusive(s.start, s.end) * 12, 365 * s.price_period_months),
    ),
    "actual-360": Convention(
        "whole price periods, and a part period's days at 30 to the month",
        lambda s: _periods(
            s, s.term_start, s.price_period_months, lambda stub: Fraction(stub.days, 30 * s.price_period_months)
        ),
    ),
    "months-then-actual-days": Convention(
        "whole months of the term, and a part month's days over its length",
        lambda s: _months(s, s.term_start, _own_length),
    ),
    "months-then-days-over-30": Convention(
        "whole months of the term, and a part month's days over 30",
        lambda s: _months(s, s.term_start, lambda stub: Fraction(stub.days, 30)),
    ),
    "strict-30-360": Convention(
        "whole months of the term, and a part month counted as if every month ended on day 30",
        lambda s: _months(s, s.term_start, _thirty_day_months),
    ),
    "months-rounded-up": Convention(
        "months from the add-on's start, a part month counting as one",
        lambda s: _months(s, s.start, lambda stub: Fraction(1)),
    ),
    "months-plus-days-365-12": Convention(
        "whole months from the add-on's start, and the other days at 365/12 to the month",
        lambda s: _months(s, s.start, lambda stub: Fraction(stub.days * 12, 365)),
    ),
    "calendar-months-plus-days": Convention(
        "for each calendar month, the days used over its length",
        lambda s: _months(s, s.start.replace(day=1), _own_length),
    ),
}


@lru_cache(maxsize=8192)
def exact_factor(convention: str, span: Span) -> Fraction:
    return CONVENTIONS[convention].factor(span)


def describe_span(convention: str, span: Span) -> str:
    """The count behind a factor, which the cap allows where the decimal factor is not."""
    if convention == WHOLE_MONTHS:
        return f"{months_apart(span.start, span.end) + 1} of 12 months"
    return f"{days_inclusive(span.start, span.end)} of {span.term_days} days"
