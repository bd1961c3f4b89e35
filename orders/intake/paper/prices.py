"""Which of a line's figures is its price, and what that price buys. Where the form does not say, arithmetic must."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from orders.intake.paper.arithmetic import Dates, extends, fits

PRORATED = 0  # in place of a number of months: the price is for the line's own dates
_CENT = Decimal("0.01")


@dataclass(slots=True, kw_only=True)
class Figures:
    quantity: Decimal
    amount: Decimal
    prior: Decimal | None = None
    dates: Dates | None = None
    factor: Decimal | None = None
    price: Decimal | None = None
    is_net: bool = False  # the price's heading says that it is after discount
    may_precede_discount: bool = False  # whatever its heading and a list price suggest
    may_be_for_all: bool = False  # nothing says that the price is for one unit
    list_price: Decimal | None = None
    prorated: Decimal | None = None
    months: int | None = None  # that the form says a price buys
    percents: list[Decimal] = field(default_factory=list)
    discount: Decimal | None = None  # a percentage or an amount: the form does not say which
    is_percent: bool = True  # whether that may be a percentage


class Pricing(NamedTuple):
    way: str  # how the price is come by; the same for lines that are read alike
    months: int
    price: Decimal


class Priced(NamedTuple):
    pricing: Pricing | None
    fits: bool
    doubt: str = ""


def price_lines(lines: Sequence[Figures]) -> list[Priced]:
    """ "Annual price" may be for all of a line's units. One line cannot show that: its quantity may be left out."""
    several = [line for line in lines if line.may_be_for_all and line.dates and line.amount and abs(line.quantity) > 1]
    for_all = [] if any(map(_fits_its_dates, several)) else [each for each in several if _fits_its_dates(_shared(each))]
    if len(for_all) > 1:
        return _by_votes([_shared(line) for line in lines])
    doubt = "its price may be for all its units"
    priced = zip(lines, _by_votes(lines), strict=True)
    return [each._replace(doubt=doubt) if line in for_all else each for line, each in priced]


def _fits_its_dates(line: Figures) -> bool:
    return any(_fits(line, each) for each in _pricings(line) if each.months != PRORATED)


def _shared(line: Figures) -> Figures:
    """With its price shared among its units."""
    if not (line.may_be_for_all and line.price and line.quantity):
        return line
    return replace(line, price=_in_cents(line.price / abs(line.quantity)))


def _by_votes(lines: Sequence[Figures]) -> list[Priced]:
    fitting = [[each for each in _pricings(line) if _fits(line, each)] for line in lines]
    votes = Counter(
        each[:2] for line, found in zip(lines, fitting, strict=True) if line.dates and line.amount for each in found
    )
    return [_priced(line, found, votes) for line, found in zip(lines, fitting, strict=True)]


def _priced(line: Figures, fitting: list[Pricing], votes: Counter[tuple[str, int]]) -> Priced:
    choices = list(_pricings(line))
    if not choices:
        return Priced(None, False, "it gives no price for one unit")
    # An amount that was never prorated looks like a prorated price, so a line alone does not settle that.
    usual = max(choices, key=lambda each: votes[each[:2]])
    own = [each for each in fitting if each.months != PRORATED or usual.months == PRORATED or not line.dates]
    if own:
        return Priced(max(own, key=lambda each: votes[each[:2]]), True)
    if usual.way == "list" and not votes[usual[:2]]:
        return Priced(usual, False, "it gives only a list price, which does not come to its amount")
    if len(choices) > 1 and not votes[usual[:2]]:
        return Priced(usual, False, "the form does not say what its price buys, and no line's arithmetic shows it")
    if not votes[usual[:2]] and (other := _other_period(line, usual)):
        return Priced(usual, False, f"its amount is what its price would come to {other}, which the form does not say")
    return Priced(usual, False)


def _other_period(line: Figures, pricing: Pricing) -> str:
    if not line.dates or pricing.months == PRORATED:
        return ""
    if pricing.months == 1 and _fits(line, pricing._replace(months=PRORATED)):
        return "for one month"
    is_other = _fits(line, pricing._replace(months=12 if pricing.months == 1 else 1))
    return ("by the year" if pricing.months == 1 else "by the month") if is_other else ""


def _fits(line: Figures, pricing: Pricing) -> bool:
    if pricing.months == PRORATED:
        return extends(line.quantity, pricing.price, Fraction(1), line.amount)
    return fits(line.quantity, pricing.price, pricing.months, line.dates, line.amount)


def _pricings(line: Figures) -> Iterator[Pricing]:
    """The likeliest first."""
    periods = (line.months,) if line.months else (12, 1, PRORATED) if line.dates else (12,)
    prices = list(_prices(line))
    if not prices and line.prorated is not None:
        yield Pricing("prorated", PRORATED, line.prorated)
    for months in periods:
        yield from (Pricing(way, months, price) for way, price in prices)


def _prices(line: Figures) -> Iterator[tuple[str, Decimal]]:
    if line.price is not None and (line.is_net or line.list_price is not None):
        if line.may_precede_discount:
            yield from discounted(line, line.price)
        yield "net", line.price
        return
    base = line.list_price if line.price is None else line.price
    if base is None or (line.price is None and line.prorated is not None):
        return
    if not line.percents and line.discount is None:
        yield "list" if line.price is None else "less percent", base
        return
    yield from discounted(line, base)
    if line.price is not None and (any(line.percents) or line.discount):
        yield "net", line.price  # the discount may only be shown


def discounted(line: Figures, base: Decimal) -> Iterator[tuple[str, Decimal]]:
    for percent in line.percents:
        base = _less_percent(base, percent)
    if line.percents or not line.discount:
        yield "less percent", base
        return
    if line.is_percent and line.discount <= 100:
        yield "less percent", _less_percent(base, line.discount)
    yield "less amount", base - line.discount
    if line.amount + line.discount:  # the discount on the whole line
        yield "less share", _less_share(base, line.amount, line.amount + line.discount)


def _less_share(price: Decimal, net: Decimal, gross: Decimal) -> Decimal:
    """Both amounts were rounded, so a small line allows several prices. Only a round one is then taken as meant."""
    exact, slack = price * net / gross, abs(price * _CENT / gross)
    if slack < _CENT / 2:
        return exact.quantize(_CENT)
    rounds = (_less_percent(price, Decimal(round(100 - 100 * net / gross))), Decimal(round(exact)).quantize(_CENT))
    return next((each for each in rounds if abs(each - exact) <= slack < 1), exact.quantize(_CENT / 100))


def _less_percent(price: Decimal, percent: Decimal) -> Decimal:
    return _in_cents(price * (100 - percent) / 100)


def _in_cents(exact: Decimal) -> Decimal:
    """A price that is not in whole cents stays so, and the engine holds it: nothing says how it was rounded."""
    return exact.quantize(_CENT) if exact == exact.quantize(_CENT) else exact.quantize(_CENT**5).normalize()


def discount_is_inside(line: Figures) -> bool:
    """Whether a list price and a percentage lead to the net price beside them, as far as their places can tell."""
    if line.price is None or line.list_price is None or not line.percents or not line.list_price:
        return True
    slack = line.list_price * max(Decimal(5).scaleb(int(each.as_tuple().exponent) - 3) for each in line.percents)
    net = next(discounted(line, line.list_price))[1]
    ratios = (Decimal(1), Decimal(12), Decimal(1) / 12, abs(line.quantity) if line.may_be_for_all else Decimal(1))
    return any(abs(net * ratio - line.price) <= slack * ratio + _CENT for ratio in ratios)
