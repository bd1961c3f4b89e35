"""Generated deals as the engine's facts, for tests that need no database."""

from decimal import Decimal

from evaluations.corpus.accounts import dollars
from evaluations.corpus.quarter import generate_quarter, vendor
from evaluations.corpus.quarter.own_tables import printed_factor
from rulebook.engine.facts import Clauses, Entitlement, Line, Order, Product, StoredRecord, Subscription


def deals_of(plan):
    return generate_quarter(plan)[1]


def order_of(deal):
    """A CPQ quarter prints only prorated prices."""
    contract = deal.quote.contract
    prorated = contract.plan.style.is_cpq
    lines = [
        Line(
            number=number,
            sku=line.sku.code,
            coded_type="",
            quantity=Decimal(line.quantity),
            unit_price=None if prorated else dollars(line.price),
            prorated_unit_price=dollars(line.prorated_price) if prorated else None,
            prior_quantity=Decimal(line.held_before) if prorated and line.held_before else None,
            service_start=line.start,
            coterm_end=line.end,
            factor=printed_factor(line.factor, line.rounding),
            extended=dollars(line.extended),
            bundled=line.bundled or None,
        )
        for number, line in enumerate(deal.quote.lines, 1)
    ]
    return Order(
        number=deal.number,
        agreement=contract.agreement,
        order_date=deal.ordered_on,
        order_type="Renewal" if deal.quote.is_renewal else "Amendment",
        lines=tuple(lines),
    )


def record_of(deal):
    contract = deal.quote.contract
    plan = contract.plan
    return StoredRecord(
        subscription=Subscription(convention=plan.convention, rounding=plan.rounding, currency=contract.currency),
        terms=(contract.term,),
        entitlements=tuple(_entitlement(contract, holding) for holding in contract.holdings),
        catalogue=tuple(_product(sku, contract.currency) for sku in vendor.price_book(plan)),
        price_books=(vendor.PRICE_BOOK,),
        clauses=contract.clauses,
        default_clauses=Clauses(reductions=vendor.DEFAULT_REDUCTIONS),
        exceptions=tuple(deal.quote.exceptions),
        holding_discounts=(Decimal(contract.discount_pct),),
        holding_partner_discounts=(Decimal(contract.partner_pct),),
    )


def _entitlement(contract, holding):
    prorated = contract.plan.style.is_cpq
    return Entitlement(
        holding.sku.code,
        holding.start,
        holding.end,
        Decimal(holding.quantity),
        unit_price=None if prorated else dollars(holding.price),
        net_price=dollars(contract.over(holding, holding.price)) if prorated else None,
        discount_pct=Decimal(contract.discount_pct),
        partner_discount_pct=Decimal(contract.partner_pct),
    )


def _product(sku, currency):
    return Product(
        sku.code,
        dollars(sku.list_price(currency)),
        charge=sku.charge,
        price_period_months=sku.months,
        percent=sku.percent and Decimal(sku.percent),
        tiers=sku.tiers,
    )
