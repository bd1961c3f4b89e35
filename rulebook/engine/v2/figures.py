"""Exact figures in minor units, and what a printed figure can tell of one."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from rulebook.engine.money import COTERM_ROUNDING, FACTOR_PLACES, divide, extend, minor_places, shows_factor

Exact = int | Fraction  # an int wherever it is whole, which is much the faster
_FLOAT_PLACES = 12  # an export's later places are the noise of its binary arithmetic


def exact(figure: Decimal, places: int = 0) -> Exact:
    """The figure, with its point moved right by `places`."""
    numerator, denominator = figure.as_integer_ratio()
    numerator *= 10**places
    return Fraction(numerator, denominator) if numerator % denominator else numerator // denominator


def in_minor(amount: Decimal, currency: str) -> Exact:
    return exact(amount, minor_places(currency))


def places_of(figure: Decimal) -> int:
    text = str(figure)  # several times as quick as `as_tuple`
    return max(0, -int(figure.as_tuple().exponent)) if "E" in text else len(text.partition(".")[2])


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
    if type(amount) is int:
        return amount
    magnitude = (2 * max(amount, -amount) + is_half_up(rounding)) // 2
    return magnitude if amount >= 0 else -magnitude


def amount_of(quantity: Exact, price: Exact, factor: Exact, rounding: str) -> int:
    whole_or_not: Any = quantity, price, factor  # `extend` is exact on either
    return rounded(extend(whole_or_not[0], whole_or_not[1], whole_or_not[2], rounding), rounding)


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
    return _is_factor(str(printed), factor.numerator, factor.denominator, rounding)


@lru_cache(maxsize=4096)  # by text, since 0.5 and 0.50 are equal but do not show the same factors
def _is_factor(text: str, numerator: int, denominator: int, rounding: str) -> bool:
    printed, factor = unpadded(Decimal(text), FACTOR_PLACES), Fraction(numerator, denominator)
    if rounding != COTERM_ROUNDING and places_of(printed) > _FLOAT_PLACES:
        return abs(Fraction(printed) - factor) * 10**_FLOAT_PLACES < 1
    return shows_factor(printed, factor, rounding)


@lru_cache(maxsize=4096)
def factors_behind(printed: Decimal) -> tuple[Fraction, Fraction]:
    """The least and most that a factor can be, if it was rounded or truncated to this."""
    steps = 10 ** min(max(places_of(printed.normalize()), FACTOR_PLACES), _FLOAT_PLACES)  # in a factor of 1
    numerator, denominator = printed.as_integer_ratio()
    return (
        Fraction(2 * numerator * steps - denominator, 2 * denominator * steps),
        Fraction(numerator * steps + denominator, denominator * steps),
    )


def may_show(
    printed: Decimal, currency: str, least: Exact, most: Exact, *, times: Exact = 1, zeros_count: bool = False
) -> bool:
    """Whether a price from `least` to `most` minor units, each by `times`, can be printed so, rounded or truncated."""
    minor, scale = minor_places(currency), 1
    if places_of(printed) > minor:
        printed = printed if zeros_count else unpadded(printed, minor)
        scale = 10 ** min(places_of(printed) - minor, _FLOAT_PLACES // 2)
    shown = (2 * exact(printed, minor) * scale + 1) // 2
    above, below = times.numerator * scale, times.denominator
    lowest = least.numerator * above // (least.denominator * below)
    return bool(lowest <= shown <= divide(most.numerator * above, most.denominator * below, half_up=True))
