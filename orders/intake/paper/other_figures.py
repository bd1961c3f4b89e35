"""A figure in a column that is not read, against the line's own."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from orders.intake.accounting.labels import (
    SERVICES,
    Meaning,
    meaning_of,
    words_of,
)
from orders.intake.paper.arithmetic import extends, factors
from orders.intake.paper.lines import Found
from orders.intake.paper.prices import Figures, price_lines
from orders.intake.paper.tables import Column
from orders.intake.paper.tokens import Value


def unexplained(column: Column, lines: Sequence[tuple[Found, Figures]]) -> Value | None:
    """A figure of a column that is not read, unless the column is no money or follows from the others."""
    valued = [
        (value, figures) for found, figures in lines if (value := found.entry.value(column)) and any(value.readings)
    ]
    if meaning_of(column.title) is Meaning.REFERENCE and not any(value.is_money for value, _ in valued):
        return None
    if valued and not SERVICES.isdisjoint(words_of(column.title)):  # a fee may happen to equal the price
        return valued[0][0]
    odd = [(value, line) for value, line in valued if not any(_follows(each, line) for each in value.readings)]
    # A faulty line's other figures need not follow, so a few such cells are left to its verdict.
    return next((value for value, line in odd if len(odd) > len(valued) / 2 or _is_sound(line)), None)


def _is_sound(line: Figures) -> bool:
    return price_lines([line])[0].fits


def _follows(figure: Decimal, line: Figures) -> bool:
    prices = [each for each in (line.price, line.list_price, line.prorated) if each]
    if any(
        abs(figure * (100 - percent) / 100 - each) < 1 for percent in line.percents for each in (*prices, line.amount)
    ):
        return True
    return figure == line.amount or any(
        extends(count, price, factor, figure, 1)
        for price in prices
        for count in (Decimal(1), line.quantity)
        for factor in _multiples(line)
    )


def _multiples(line: Figures) -> Iterator[Fraction]:
    yield from (Fraction(1), Fraction(12), Fraction(1, 12))
    yield from factors(line.dates, line.months or 12)
