"""COTERM-2026 again, from its statement, in fractions of the currency's main unit."""

from datetime import date
from fractions import Fraction
from math import floor
from typing import NamedTuple

from evaluations.gate.forms import CannotCheck, Row, Terms

CURRENCIES_IN_HUNDREDTHS = ("USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "SEK", "NOK", "DKK", "SGD", "INR")


class Outcome(NamedTuple):
    verdict: str
    at_issue: Fraction

    def __str__(self) -> str:
        whole, cents = divmod(abs(round(self.at_issue * 100)), 100)
        return f"{self.verdict} with {'-' if self.at_issue < 0 else ''}{whole}.{cents:02} at issue"


def derive(row: Row, terms: Terms, kind: str | None, start: date) -> Outcome:
    if terms.term is None:
        raise CannotCheck("no term covers the order")
    first, last = terms.term
    if row.end != last:
        return Outcome("TERM-NOT-COTERMINOUS", row.extended)
    if not first <= start < last:
        return Outcome("ADDON-OUTSIDE-TERM", row.extended)
    if terms.rounding != "coterm" or terms.currency not in CURRENCIES_IN_HUNDREDTHS:
        raise CannotCheck("the gate does not know this rounding or currency")
    basis, factor = _basis(row, terms, kind), _cut(_share_left(start, first, last, terms.convention), 4)
    gap = row.extended - _cut(row.quantity * basis * factor, 2)
    if row.unit_price != basis:
        return Outcome("UNIT-PRICE-NOT-CONTRACTED", gap)
    if gap if row.factor is None else row.factor != factor:
        return Outcome("PRORATION-MISCOMPUTED", gap)
    return Outcome("EXTENDED-AMOUNT-WRONG" if gap else "TIES", gap)


def _cut(value: Fraction, places: int) -> Fraction:
    return Fraction(floor(value * 10**places), 10**places)


def _basis(row: Row, terms: Terms, kind: str | None) -> Fraction:
    protected, listed = terms.prices.get(row.sku.casefold(), (None, None))
    if kind == "expansion" and protected is not None:
        return protected
    if kind == "new-product" and listed is not None and terms.discount_pct is not None:
        return _cut(listed * (1 - terms.discount_pct / 100), 2)
    raise CannotCheck("the kind or its price is not known")


def _share_left(start: date, first: date, last: date, convention: str) -> Fraction:
    if convention == "actual-days":
        return Fraction(last.toordinal() - start.toordinal() + 1, last.toordinal() - first.toordinal() + 1)
    if convention == "whole-months":
        days = map(date.fromordinal, range(start.toordinal(), last.toordinal() + 1))
        return Fraction(len({(each.year, each.month) for each in days}), 12)
    raise CannotCheck("the gate knows only the conventions actual-days and whole-months")
