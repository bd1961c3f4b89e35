"""A quarter's rows as Salesforce CPQ exports them. Each column is its report label and its API path."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from evaluations.corpus.accounts import dollars
from evaluations.corpus.quarter import vendor
from evaluations.corpus.quarter.lines import DealLine, Quote
from evaluations.corpus.quarter.own_tables import Row, Tables, printed_factor
from evaluations.corpus.quarter.plan import QuarterPlan, Style
from evaluations.corpus.quarter.planting import PlantedDeal
from rulebook.engine.facts import Charge

Column = tuple[str, str, Any]
_PRICING = {Charge.ONE_TIME: None, Charge.PERCENT_OF_TOTAL: "Percent Of Total"}


def _row(style: Style, *columns: Column) -> Row:
    if style is Style.CPQ_REPORTS:
        return {label: _in_a_report(value) for label, _, value in columns}
    return {path: _from_the_api(value) for _, path, value in columns}


def _in_a_report(value: Any) -> str:
    if isinstance(value, date):
        return f"{value.month}/{value.day}/{value.year}"
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def _from_the_api(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | Decimal):
        return f"{Decimal(value).normalize():f}" + ".0" * (value % 1 == 0)
    return str(value or "#N/A")


def _factor_places(style: Style) -> int:
    return 4 if style is Style.CPQ_REPORTS else 15


def records(plan: QuarterPlan, contracts: list[vendor.Contract]) -> Tables:
    for sku in vendor.price_book(plan):
        for currency in vendor.PERCENT_OF_DOLLAR_PRICE:
            yield "price-book", _row(plan.style, *_price_book_entry(sku, currency))
    for tier, following in zip_longest(vendor.VOLUME.tiers, vendor.VOLUME.tiers[1:]):
        columns = (
            ("Schedule Name", "SBQQ__Schedule__r.Name", vendor.VOLUME.name),
            ("Tier Name", "Name", f"From {tier.from_quantity}"),
            ("Lower Bound", "SBQQ__LowerBound__c", tier.from_quantity),
            ("Upper Bound", "SBQQ__UpperBound__c", following and following.from_quantity),
            ("Discount (%)", "SBQQ__Discount__c", tier.discount_pct),
        )
        yield "discount-tiers", _row(plan.style, *columns)
    holdings = ((contract, holding) for contract in contracts for holding in contract.holdings)
    for number, (contract, holding) in enumerate(holdings, 1):
        yield "subscriptions", _row(plan.style, *_subscription(number, contract, holding))


def _price_book_entry(sku: vendor.Sku, currency: str) -> tuple[Column, ...]:
    return (
        ("Price Book Name", "Pricebook2.Name", vendor.PRICE_BOOK),
        ("Product Name", "Product2.Name", sku.name),
        ("Product Code", "Product2.ProductCode", sku.code),
        ("Product Description", "Product2.Description", sku.description),
        ("List Price Currency", "CurrencyIsoCode", currency),
        ("List Price", "UnitPrice", dollars(sku.list_price(currency))),
        ("Subscription Pricing", "Product2.SBQQ__SubscriptionPricing__c", _PRICING.get(sku.charge, "Fixed Price")),
        ("Charge Type", "Product2.SBQQ__ChargeType__c", "Usage" if sku.charge is Charge.USAGE else None),
        ("Subscription Term", "Product2.SBQQ__SubscriptionTerm__c", sku.months),
        ("Percent Of Total (%)", "Product2.SBQQ__SubscriptionPercent__c", sku.percent),
        ("Discount Schedule", "Product2.SBQQ__DiscountSchedule__r.Name", sku.tiers and sku.tiers.name),
        ("Active", "IsActive", True),
    )


def _subscription(number: int, contract: vendor.Contract, holding: vendor.Holding) -> tuple[Column, ...]:
    plan, factor = contract.plan, contract.factor(holding.sku, holding.start, holding.end)
    listed = contract.over(holding, holding.sku.list_price(contract.currency))
    multiplier = printed_factor(factor, plan.rounding, _factor_places(plan.style))
    return (
        ("Contract Number", "SBQQ__Contract__r.ContractNumber", contract.agreement),
        ("Account Name", "SBQQ__Contract__r.Account.Name", contract.customer),
        ("Contract Start Date", "SBQQ__Contract__r.StartDate", contract.term.start),
        ("Contract End Date", "SBQQ__Contract__r.EndDate", contract.term.end),
        ("Subscription #", "Name", f"SUB-{number:07}"),
        ("Product Code", "SBQQ__Product__r.ProductCode", holding.sku.code),
        ("Quantity", "SBQQ__Quantity__c", _quantity(holding.quantity)),
        ("Start Date", "SBQQ__StartDate__c", holding.start),
        ("End Date", "SBQQ__EndDate__c", holding.end),
        ("Segment Label", "SBQQ__SegmentLabel__c", holding.segment),
        ("Prorate Multiplier", "SBQQ__ProrateMultiplier__c", multiplier),
        ("Currency", "CurrencyIsoCode", contract.currency),
        ("List Price", "SBQQ__ListPrice__c", dollars(listed)),
        ("Additional Discount (%)", "SBQQ__Discount__c", contract.discount_pct),
        ("Partner Discount", "SBQQ__PartnerDiscount__c", contract.partner_pct or None),
        ("Net Price", "SBQQ__NetPrice__c", dollars(contract.over(holding, holding.price))),
    )


def _quantity(units: int) -> Decimal:
    return Decimal(f"{units}.00")


def order_rows(deal: PlantedDeal) -> Iterator[Row]:
    """An amendment also carries every subscription that it leaves alone."""
    quote = deal.quote
    unchanged = Quote(quote.contract, quote.start, quote.dice)
    for holding in quote.contract.holdings:
        if holding.start <= quote.start and all(line.sku is not holding.sku for line in quote.lines):
            unchanged.add(holding.sku, 0, end=holding.end)
    header = _quote(deal)
    for number, line in enumerate((*quote.lines, *unchanged.lines), 1):
        yield _row(quote.contract.plan.style, *header, *_quote_line(number, line, quote))


def _quote(deal: PlantedDeal) -> tuple[Column, ...]:
    contract = deal.quote.contract
    return (
        ("Quote Number", "SBQQ__Quote__r.Name", deal.number),
        ("Quote Type", "SBQQ__Quote__r.SBQQ__Type__c", "Renewal" if deal.quote.is_renewal else "Amendment"),
        ("Account Name", "SBQQ__Quote__r.SBQQ__Account__r.Name", contract.customer),
        ("Sales Rep", "SBQQ__Quote__r.SBQQ__SalesRep__r.Name", contract.seller),
        ("Master Contract", "SBQQ__Quote__r.SBQQ__MasterContract__r.ContractNumber", contract.agreement),
        ("Created Date", "SBQQ__Quote__r.CreatedDate", deal.ordered_on),
        ("Quote Net Amount", "SBQQ__Quote__r.SBQQ__NetAmount__c", dollars(deal.total)),
        ("Notes", "SBQQ__Quote__r.SBQQ__Notes__c", deal.quote.notes),
        ("Currency", "CurrencyIsoCode", contract.currency),
    )


def _quote_line(number: int, line: DealLine, quote: Quote) -> tuple[Column, ...]:
    multiplier = printed_factor(line.factor, line.rounding, _factor_places(quote.contract.plan.style))
    return (
        ("Number", "SBQQ__Number__c", number),
        ("Product Name", "SBQQ__ProductName__c", line.sku.name),
        ("Product Code", "SBQQ__ProductCode__c", line.sku.code),
        ("Description", "SBQQ__Description__c", line.sku.description),
        ("Existing", "SBQQ__Existing__c", bool(line.held_before)),
        ("Bundled", "SBQQ__Bundled__c", line.bundled),
        ("Prior Quantity", "SBQQ__PriorQuantity__c", _quantity(line.held_before) if line.held_before else None),
        ("Quantity", "SBQQ__Quantity__c", _quantity(line.held_before + line.quantity)),
        ("Effective Quantity", "SBQQ__EffectiveQuantity__c", _quantity(line.quantity)),
        ("Segment Label", "SBQQ__SegmentLabel__c", line.segment),
        ("Effective Start Date", "SBQQ__EffectiveStartDate__c", line.start),
        ("Effective End Date", "SBQQ__EffectiveEndDate__c", line.end),
        ("Default Subscription Term", "SBQQ__DefaultSubscriptionTerm__c", line.sku.months),
        ("Prorate Multiplier", "SBQQ__ProrateMultiplier__c", multiplier),
        ("List Unit Price", "SBQQ__ListPrice__c", dollars(quote.list_price(line.sku))),
        ("Net Unit Price", "SBQQ__NetPrice__c", dollars(line.prorated_price)),
        ("Net Total", "SBQQ__NetTotal__c", dollars(line.extended)),
    )
