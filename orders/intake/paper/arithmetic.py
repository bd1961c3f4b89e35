"""Whether a line's figures bear each other out. This only confirms a reading; the engine alone judges the line."""

from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from rulebook.engine.conventions import CONVENTIONS, Span, exact_factor
from rulebook.engine.durations import add_months

Dates = tuple[date, date]

_CENT = Fraction(1, 100)
_ROUNDED_FACTOR = Fraction(1, 10_000)  # billing systems keep four places
_LONGEST_TERM = 5  # years


@lru_cache(maxsize=1024)
def factors(dates: Dates | None, months: int) -> frozenset[Fraction]:
    """What the dates come to under every convention, in every term of whole years that ends with them."""
    if dates is None:
        return frozenset({Fraction(1)})
    start, end = dates
    if not 0 <= (end - start).days <= 366 * _LONGEST_TERM:
        return frozenset()
    term_starts = (add_months(end + timedelta(1), -12 * years) for years in range(1, _LONGEST_TERM + 1))
    term_start = next((each for each in term_starts if each <= start), start)
    yearly = {exact_factor(convention, Span(start, end, term_start)) * 12 / months for convention in CONVENTIONS}
    return frozenset(
        yearly | {exact_factor(each, Span(start, end, term_start, months)) for each in CONVENTIONS if months > 1}
    )


def extends(quantity: Decimal, price: Decimal, factor: Fraction, amount: Decimal, months: int = 12) -> bool:
    """Allowing for a factor, or a price for one unit, that was rounded on the way."""
    whole = Fraction(quantity * price)
    slack = _CENT * (abs(Fraction(quantity)) + 1) * (factor if months < 12 and factor > 1 else 1)
    slack += abs(whole) * _ROUNDED_FACTOR * 12 / months * (factor != 1)
    return abs(whole * factor - Fraction(amount)) <= slack


def fits(quantity: Decimal, price: Decimal, months: int, dates: Dates | None, amount: Decimal) -> bool:
    return any(extends(quantity, price, factor, amount, months) for factor in factors(dates, months))


def fits_if_misread(quantity: Decimal, price: Decimal, months: int, dates: Dates | None, amount: Decimal) -> bool:
    """Whether one digit of the quantity or price, changed, added or lost, would make the line fit."""
    others = [(each, price) for each in _slips(quantity)] + [(quantity, each) for each in _slips(price)]
    exact = [factor for factor in factors(dates, months) if factor]
    wanted = Fraction(amount)
    return any(abs(Fraction(count * each) * factor - wanted) <= _CENT for count, each in others for factor in exact)


def _slips(figure: Decimal) -> set[Decimal]:
    text = f"{abs(figure):f}"
    changed = {
        text[:at] + digit + text[at + cut :]
        for at in range(len(text) + 1)
        for cut in (0, 1)
        for digit in ("", *"0123456789")
    }
    return {Decimal(each).copy_sign(figure) for each in changed if each.strip(".")} - {figure}
