"""Exact figures in minor units, and what a printed figure can tell of one."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from rulebook.engine.money import COTERM_ROUNDING, FACTOR_PLACES, divide, extend, minor_places, shows_factor

Exact = int | Fraction  # an int wherever it is whole, which is much the faster
_FLOAT_PLACES = 12  # an export's later places are the noise of its binary arithmetic


@lru_cache(maxsize=8192)
def exact(figure: Decimal, places: int = 0) -> Exact:
    """The figure, with its point moved right by `places`."""
    numerator, denominator = figure.as_integer_ratio()
    whole, rest = divmod(numerator * 10**places, denominator)
    return Fraction(numerator * 10**places, denominator) if rest else whole


def in_minor(amount: Decimal, currency: str) -> Exact:
    return exact(amount, minor_places(currency))


def places_of(figure: Decimal) -> int:
    return max(0, -int(figure.as_tuple().exponent))


def padded(figure: Decimal, places: int) -> Decimal:
    """With the final zeros that JSON and spreadsheets drop. Finer places stay."""
    return figure if places_of(figure) >= places else Decimal(f"{figure:.{places}f}")


def unpadded(figure: Decimal, places: int) -> Decimal:
    """Without the zeros past `places` that an export adds to fill a column: 52420.00 yen was rounded to the yen."""
    return figure if places_of(figure) <= places else padded(figure.normalize(), places)


def money_text(figure: Decimal, currency: str) -> str:
    return f"{padded(figure, minor_places(currency)):,f}"


def is_half_up(rounding: str) -> bool:
    return rounding.endswith("half-up")


def rounded(amount: Exact, rounding: str) -> int:
    """To a whole minor unit. A credit is rounded on its magnitude, so that it cancels its charge."""
    magnitude = (2 * max(amount, -amount) + is_half_up(rounding)) // 2
    return magnitude if amount >= 0 else -magnitude


def amount_of(quantity: Exact, price: Exact, factor: Fraction, rounding: str) -> int:
    whole_or_not: Any = quantity, price  # `extend` is exact on fractions too
    return rounded(extend(whole_or_not[0], whole_or_not[1], factor, rounding), rounding)


@lru_cache(maxsize=4096)
def discounted(price: Decimal, percents: tuple[Decimal, ...], currency: str, half_up: bool) -> tuple[Exact, ...]:
    """The discounts compound, and are floored once to the price's own places. Half up, that price ties too."""
    places = max(minor_places(currency), places_of(price.normalize()))
    value = Fraction(price) * 10**places
    for percent in percents:
        value *= 1 - Fraction(percent) / 100
    results = [value // 1, (2 * value + 1) // 2] if half_up else [value // 1]
    return distinct(in_minor(Decimal(each).scaleb(-places), currency) for each in results)


def distinct(prices: Iterable[Exact]) -> tuple[Exact, ...]:
    return tuple(dict.fromkeys(prices))


def as_multiplied(printed: Decimal) -> Decimal:
    """Nobody multiplies by a factor that was rounded to under two places: 0.5 is a half, and 1 is the whole."""
    return padded(printed, 2)


def is_factor(printed: Decimal, factor: Fraction, rounding: str) -> bool:
    printed = unpadded(printed, FACTOR_PLACES)
    if rounding != COTERM_ROUNDING and places_of(printed) > _FLOAT_PLACES:
        return abs(Fraction(printed) - factor) * 10**_FLOAT_PLACES < 1
    return shows_factor(printed, factor, rounding)


def factors_behind(printed: Decimal) -> tuple[Fraction, Fraction]:
    """The least and most that a factor can be, if it was rounded or truncated to this."""
    steps = 10 ** min(max(places_of(printed.normalize()), FACTOR_PLACES), _FLOAT_PLACES)  # in a factor of 1
    numerator, denominator = printed.as_integer_ratio()
    return (
        Fraction(2 * numerator * steps - denominator, 2 * denominator * steps),
        Fraction(numerator * steps + denominator, denominator * steps),
    )


def may_show(printed: Decimal, currency: str, least: Exact, most: Exact, *, zeros_count: bool = False) -> bool:
    """Whether a price from `least` to `most` minor units can be printed so, rounded or truncated."""
    if not zeros_count:
        printed = unpadded(printed, minor_places(currency))
    scale = 10 ** min(max(places_of(printed) - minor_places(currency), 0), _FLOAT_PLACES // 2)
    shown = (2 * in_minor(printed, currency) * scale + 1) // 2
    lowest = least.numerator * scale // least.denominator
    return bool(lowest <= shown <= divide(most.numerator * scale, most.denominator, half_up=True))
