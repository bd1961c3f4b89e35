"""A quarter's rows under our own headers."""

from collections.abc import Iterator
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from typing import Any

from evaluations.corpus.accounts import dollars
from evaluations.corpus.quarter import vendor
from evaluations.corpus.quarter.lines import DealLine
from evaluations.corpus.quarter.plan import QuarterPlan
from evaluations.corpus.quarter.planting import PlantedDeal
from rulebook.engine.facts import Clauses
from rulebook.engine.money import COTERM_ROUNDING, divide

Row = dict[str, Any]
Tables = Iterator[tuple[str, Row]]  # each row, after the name of its table


def printed_factor(factor: Fraction, rounding: str, places: int = 4) -> Decimal:
    is_truncated = rounding == COTERM_ROUNDING
    places = 4 if is_truncated else places
    return Decimal(divide(factor.numerator * 10**places, factor.denominator, half_up=not is_truncated)).scaleb(-places)


def typed_records(plan: QuarterPlan, contracts: list[vendor.Contract]) -> Tables:
    """The clauses, which no billing system exports."""
    defaults = Clauses(convention=plan.convention, rounding=plan.rounding, reductions=vendor.DEFAULT_REDUCTIONS)
    for agreement, clauses in (("*", defaults), *((each.agreement, each.clauses) for each in contracts)):
        yield "clauses", {"agreement": agreement} | asdict(clauses)


def typed_exceptions(deal: PlantedDeal) -> Tables:
    for exception in deal.quote.exceptions:
        yield "exceptions", {"agreement": deal.quote.contract.agreement, "order": deal.number} | asdict(exception)


def records(plan: QuarterPlan, contracts: list[vendor.Contract]) -> Tables:
    for sku in vendor.price_book(plan):
        for currency in vendor.PERCENT_OF_DOLLAR_PRICE:
            entry = {
                "price_book": vendor.PRICE_BOOK,
                "sku": sku.code,
                "currency": currency,
                "list_price": dollars(sku.list_price(currency)),
                "item": sku.name,
                "description": sku.description,
                "charge": sku.charge,
                "price_period_months": sku.months,
                "percent": sku.percent,
                "tier_schedule": sku.tiers and sku.tiers.name,
            }
            yield "price_books", entry
    for schedule in (vendor.VOLUME, vendor.GRADUATED):
        for tier in schedule.tiers:
            step = {"from_quantity": tier.from_quantity, "discount_pct": tier.discount_pct}
            mode = "graduated" if schedule.graduated else "volume"
            yield "tiers", {"tier_schedule": schedule.name} | step | {"mode": mode}
    for contract in contracts:
        yield from _contract(contract)


def _contract(contract: vendor.Contract) -> Tables:
    subscription = {
        "agreement": contract.agreement,
        "customer": contract.customer,
        "currency": contract.currency,
        "convention": contract.plan.convention,
        "rounding": contract.plan.rounding,
        "term_start": contract.term.start,
        "term_end": contract.term.end,
    }
    yield "subscriptions", subscription
    for holding in contract.holdings:
        entitlement = {
            "agreement": contract.agreement,
            "sku": holding.sku.code,
            "start": holding.start,
            "end": holding.end,
            "quantity": holding.quantity,
            "unit_price": dollars(holding.price),
            "discount_pct": contract.discount_pct,
            "partner_discount_pct": contract.partner_pct,
        }
        yield "entitlements", entitlement


def order_header(deal: PlantedDeal) -> Row:
    contract = deal.quote.contract
    return {
        "order": deal.number,
        "order_type": "Renewal" if deal.quote.is_renewal else "Amendment",
        "agreement": contract.agreement,
        "order_date": deal.ordered_on,
        "customer": contract.customer,
        "raised_by": contract.seller,
        "currency": contract.currency,
        "order_total": dollars(deal.total),
        "sales_notes": deal.quote.notes,
    }


def line_fields(number: int, line: DealLine) -> Row:
    return {
        "line": number,
        "sku": line.sku.code,
        "quantity": line.quantity,
        "unit_price": dollars(line.price),
        "service_start": line.start,
        "coterm_end": line.end,
        "factor": printed_factor(line.factor, line.rounding),
        "extended": dollars(line.extended),
        "bundled": line.bundled,
    }


def order_rows(deal: PlantedDeal) -> Iterator[Row]:
    for number, line in enumerate(deal.quote.lines, 1):
        yield order_header(deal) | line_fields(number, line)
