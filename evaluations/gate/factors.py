"""The day-count conventions and roundings again, from their statement."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta
from fractions import Fraction
from itertools import count
from math import floor

from evaluations.gate.forms import CannotCheck

DAY = timedelta(1)
Share = Callable[[date, date, int], Fraction]  # of a part period: its first and last days used, and its length


def cut(value: Fraction, places: int = 2) -> Fraction:
    return Fraction(floor(value * 10**places), 10**places)


def half_up(value: Fraction, places: int = 2) -> Fraction:
    return cut(value + Fraction(1, 2 * 10**places), places)


def amount(quantity: Fraction, price: Fraction, factor: Fraction, rounding: str) -> Fraction:
    match rounding:
        case "coterm":
            return cut(quantity * price * cut(factor, 4))
        case "line-half-up":
            return half_up(quantity * price * factor)
        case "line-truncate":
            return cut(quantity * price * factor)
        case "unit-half-up":
            return half_up(quantity * half_up(price * factor))
        case "unit-truncate":
            return cut(quantity * cut(price * factor))
    raise CannotCheck("the gate does not know this rounding")


def factor(convention: str, start: date, end: date, term: tuple[date, date], period_months: int) -> Fraction:
    """The share of a price that the days from `start` to `end`, both included, take."""

    def periods(anchor: date, months: int, share: Share) -> Fraction:
        return _periods(start, end, anchor, months, share)

    first, last = term
    match convention:
        case "actual-days":
            return Fraction(_days(start, end), _days(first, last))
        case "whole-months":
            return periods(start.replace(day=1), 1, _in_full) / 12
        case "actual-days-by-period":
            return periods(first, period_months, _own_length)
        case "actual-365":
            return Fraction(_days(start, end) * 12, 365 * period_months)
        case "actual-360":
            return periods(
                first, period_months, lambda a, b, _: min(Fraction(_days(a, b), 30 * period_months), Fraction(1))
            )
        case "months-then-actual-days":
            months = periods(first, 1, _own_length)
        case "months-then-days-over-30":
            months = periods(first, 1, lambda a, b, _: Fraction(_days(a, b), 30))
        case "strict-30-360":
            months = periods(first, 1, _in_thirty_day_months)
        case "months-rounded-up":
            months = periods(start, 1, _in_full)
        case "months-plus-days-365-12":
            months = periods(start, 1, lambda a, b, _: Fraction(_days(a, b) * 12, 365))
        case "calendar-months-plus-days":
            months = periods(start.replace(day=1), 1, _own_length)
        case _:
            raise CannotCheck("the gate does not know this convention")
    return months / period_months


def _periods(start: date, end: date, anchor: date, months: int, share: Share) -> Fraction:
    total = Fraction(0)
    for step in count(0, months):
        opens, closes = _months_after(anchor, step), _months_after(anchor, step + months) - DAY
        if opens > end:
            break
        if start <= opens and closes <= end:
            total += 1
        elif start <= closes:
            total += share(max(opens, start), min(closes, end), _days(opens, closes))
    return total


def _months_after(anchor: date, months: int) -> date:
    year, month = divmod(anchor.year * 12 + anchor.month - 1 + months, 12)
    return date(year, month + 1, min(anchor.day, monthrange(year, month + 1)[1]))


def _days(first: date, last: date) -> int:
    return (last - first).days + 1


def _in_full(first: date, last: date, length: int) -> Fraction:
    return Fraction(1)


def _own_length(first: date, last: date, length: int) -> Fraction:
    return Fraction(_days(first, last), length)


def _in_thirty_day_months(first: date, last: date, length: int) -> Fraction:
    def position(day: date) -> int:
        return (day.year * 12 + day.month) * 30 + (30 if (day + DAY).day == 1 else day.day)

    return Fraction(position(last) - position(first) + 1, 30)
