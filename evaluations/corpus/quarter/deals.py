"""Each kind of deal, sound and with each of its faults. The fault that is planted names the verdict."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from evaluations.corpus.accounts import dollars
from evaluations.corpus.quarter import vendor
from evaluations.corpus.quarter.lines import DealLine, Quote
from evaluations.corpus.quarter.vendor import SEAT, Paper
from rulebook.engine.durations import ONE_DAY, add_months
from rulebook.engine.money import divide, extend
from rulebook.engine.rules import Verdict

SOUND = ""
_FLAT = (Paper.TOLERANCE, Paper.CREDITED, Paper.SWAP_ONLY)


def _some_seats(quote: Quote, price: int | None = None) -> DealLine:
    return quote.add(SEAT, quote.dice.randint(3, 60), price)


def _seats(quote: Quote, fault: str) -> None:
    line, contract = _some_seats(quote), quote.contract
    if fault == "at list price":
        line.misprice(quote.list_price(SEAT))
    elif fault == "charged from a month early":
        line.misprorate(contract.factor(SEAT, add_months(quote.start, -1), contract.term.end))
    elif fault == "runs past the term":
        line.end = contract.term.end + timedelta(61)
        line.misprorate(contract.factor(SEAT, quote.start, line.end))
        line.verdict = Verdict.TERM_NOT_COTERMINOUS


def _new_product(quote: Quote, fault: str) -> None:
    line = quote.add(vendor.MODULE, quote.dice.randint(5, 90))
    if fault:
        line.misprice(quote.contract.price(vendor.MODULE, quote.contract.discount_pct))


def _monthly(quote: Quote, fault: str) -> None:
    line = quote.add(vendor.GATEWAY, quote.dice.randint(1, 9))
    if fault:
        line.misprorate(line.factor / 12)


def _one_time(quote: Quote, fault: str) -> None:
    seats, fee = _some_seats(quote), quote.add(vendor.ONBOARDING, 1)
    quote.add(vendor.CONSULTING, quote.dice.randint(4, 80))
    if fault == "prorated":
        fee.misprorate(seats.factor % 1 or Fraction(1, 2))
    elif fault:
        fee.misprice(fee.price // 2)


def _usage(quote: Quote, fault: str) -> None:
    _some_seats(quote)
    line = quote.add(vendor.MESSAGES, 1)
    line.owes(0)
    if fault:
        line.extended, line.verdict = line.amount(), Verdict.EXTENDED_AMOUNT_WRONG


def _percentage(quote: Quote, fault: str) -> None:
    seats, half_up = _some_seats(quote), quote.contract.plan.rounding.endswith("half-up")
    line, percent = quote.add(vendor.SUPPORT, 1), vendor.SUPPORT.percent or 0
    line.owes(divide(seats.owed * percent, 100, half_up=half_up))
    if fault:
        line.extended, line.verdict = seats.owed // 10, Verdict.UNIT_PRICE_NOT_CONTRACTED
    line.price = seats.quantity * seats.price * (10 if fault else percent) // 100


def _bundle(quote: Quote, fault: str) -> None:
    quote.add(vendor.ACADEMY, _some_seats(quote).quantity, price=0).bundled = True


def _reduction(quote: Quote, fault: str) -> None:
    limit = quote.held(SEAT) // 5
    line = quote.add(SEAT, -quote.dice.randint(*((limit + 1, 2 * limit) if fault == "over the limit" else (1, limit))))
    if fault == "credited at list price":
        line.misprice(quote.list_price(SEAT))
    elif fault:
        line.verdict = Verdict.REDUCTION_NOT_PERMITTED


def _swap(quote: Quote, fault: str) -> None:
    removed = quote.add(SEAT, -quote.dice.randint(20, 90))
    quote.add(vendor.PREMIUM_SEAT, -removed.quantity // (4 if fault else 1))
    if fault:
        removed.verdict = Verdict.REDUCTION_NOT_PERMITTED


def _ramp(quote: Quote, fault: str) -> None:
    steps = [each for each in quote.contract.holdings if each.sku is SEAT]
    quantity = quote.dice.randint(3, 60)
    first, *later = (
        quote.add(SEAT, quantity, start=max(step.start, quote.start), end=step.end)
        for step in (steps[:-1] if fault == "last year left out" else steps)
    )
    if fault == "last year left out":
        later[-1].verdict = Verdict.TERM_NOT_COTERMINOUS
    elif fault:
        for line in later:
            line.misprice(first.price)


def _tier_price(quote: Quote, sku: vendor.Sku, position: int) -> int:
    reached = [tier for tier in vendor.VOLUME.tiers if tier.from_quantity <= position]
    return quote.contract.price(sku, reached[-1].discount_pct)


def _volume_tier(quote: Quote, fault: str) -> None:
    quantity = quote.dice.randint(140, 900)
    line = quote.add(vendor.SENSOR, quantity, _tier_price(quote, vendor.SENSOR, quote.held(vendor.SENSOR) + quantity))
    if fault:
        line.misprice(_tier_price(quote, vendor.SENSOR, 1500))


def _graduated_tiers(quote: Quote, fault: str) -> None:
    held, quantity = quote.held(vendor.MAILBOX), quote.dice.randint(140, 340)  # so it ends in the second tier
    line = quote.add(vendor.MAILBOX, quantity)
    in_first = vendor.GRADUATED.tiers[1].from_quantity - 1 - held
    pieces = ((in_first, line.price), (quantity - in_first, _tier_price(quote, vendor.MAILBOX, held + quantity)))
    line.owes(sum(extend(units, price, line.factor, line.rounding) for units, price in pieces))
    if fault:
        line.misprorate(line.factor)


def _exception(quote: Quote, fault: str) -> None:
    half_price = quote.list_price(SEAT) // 2
    if fault == SOUND:
        line = _some_seats(quote, half_price)
        quote.approve(SEAT, discount_pct=Decimal(50), max_quantity=Decimal(line.quantity))
        return
    line = _some_seats(quote)
    line.misprice(half_price)
    if fault == "above its quantity":
        quote.approve(SEAT, unit_price=dollars(half_price), max_quantity=Decimal(line.quantity - 1))
    else:
        quote.notes = "Discount approved by the VP."


def _free_time(quote: Quote, fault: str) -> None:
    line, charged_from = _some_seats(quote), quote.start + timedelta(31)
    quote.approve(SEAT, charged_from=charged_from)
    whole, line.factor = line.factor, quote.contract.factor(SEAT, charged_from, quote.contract.term.end)
    line.owes(line.amount())
    if fault:
        line.misprorate(whole)


def _tolerance(quote: Quote, fault: str) -> None:
    line = _some_seats(quote)
    line.extended += quote.dice.randint(6, 99) if fault else quote.dice.choice((-5, -1, 1, 5))
    if fault:
        line.verdict = Verdict.EXTENDED_AMOUNT_WRONG


def _renewal(quote: Quote, fault: str) -> None:
    quote.is_renewal = True
    quote.add(SEAT, quote.dice.randint(50, 400), end=add_months(quote.start, 12) - ONE_DAY)


class Deal(NamedTuple):
    kind: str
    plant: Callable[[Quote, str], None]
    fault: str
    papers: tuple[Paper, ...]  # the contracts that it can be on


def _deals(
    kind: str, plant: Callable[[Quote, str], None], *faults: str, papers: tuple[Paper, ...] = _FLAT
) -> list[Deal]:
    return [Deal(kind, plant, fault, papers) for fault in (SOUND, *faults)]


DEALS = (
    *_deals("seats", _seats, "at list price", "charged from a month early", "runs past the term"),
    *_deals("new-product", _new_product, "discount taken twice"),
    *_deals("monthly", _monthly, "prorated as a yearly price"),
    *_deals("one-time", _one_time, "prorated", "at half price"),
    *_deals("usage", _usage, "charged in advance"),
    *_deals("percentage", _percentage, "at ten percent"),
    *_deals("bundle", _bundle),
    *_deals("reduction", _reduction, "credited at list price", "over the limit", papers=(Paper.CREDITED,)),
    Deal("reduction", _reduction, "not allowed", (Paper.TOLERANCE,)),
    *_deals("swap", _swap, "for less than is given up", papers=(Paper.SWAP_ONLY,)),
    *_deals("ramp", _ramp, "first year's price throughout", "last year left out", papers=(Paper.RAMP,)),
    *_deals("volume-tier", _volume_tier, "a tier not reached"),
    *_deals("graduated-tiers", _graduated_tiers, "priced flat"),
    *_deals("exception", _exception, "above its quantity", "only in the seller's words"),
    *_deals("free-time", _free_time, "not given"),
    *_deals("tolerance", _tolerance, "beyond it", papers=(Paper.TOLERANCE,)),
    *_deals("renewal", _renewal),
)
