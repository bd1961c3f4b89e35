"""A made-up Salesforce org of any size, and the same org as its exports."""

import csv
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from cotermsite.benchmark.salesforce_server import Org, Row

QUOTES_PER_CONTRACT = 10
START, END = date(2026, 1, 1), date(2026, 12, 31)
PRICES = {"CORE": 600, "STORE": 120, "SUPPORT": 45}
CLAUSES = "agreement,convention,rounding\n*,actual-days,unit-half-up\n"
_QUOTE, _CONTRACT = "SBQQ__Quote__r.", "SBQQ__Contract__r."
_EXPORTS = {
    "records/price-book.csv": (
        "PricebookEntry",
        "Pricebook2.Name Product2.Name Product2.ProductCode Product2.SBQQ__SubscriptionPricing__c UnitPrice",
    ),
    "records/subscriptions.csv": (
        "SBQQ__Subscription__c",
        f"{_CONTRACT}ContractNumber {_CONTRACT}Account.Name {_CONTRACT}StartDate {_CONTRACT}EndDate "
        "SBQQ__Product__r.ProductCode",
    ),
    "orders/quote-lines.csv": (
        "SBQQ__QuoteLine__c",
        f"{_QUOTE}Name {_QUOTE}SBQQ__Type__c {_QUOTE}CreatedDate {_QUOTE}SBQQ__Account__r.Name "
        f"{_QUOTE}SBQQ__MasterContract__r.ContractNumber {_QUOTE}SBQQ__NetAmount__c",
    ),
}
_LOOKUPS = ("SBQQ__Quote__c", "SBQQ__Contract__c", "SBQQ__Product__c")


def _cpq(**fields: object) -> Row:
    return {f"SBQQ__{name}__c": value for name, value in fields.items()}


def made_up_org(quotes: int) -> Org:
    """Each quote adds to all three of its contract's products, at the right price."""
    objects: dict[str, list[Row]] = {}

    def add(sobject: str, fields: Row) -> str:
        rows = objects.setdefault(sobject, [])
        key = f"a{list(objects).index(sobject):02}{len(rows):012}AAA"
        rows.append({"Id": key, "IsDeleted": False, "SystemModstamp": "2025-12-01T09:00:00.000+0000"} | fields)
        return key

    book, products = add("Pricebook2", {"Name": "Standard Price Book"}), {}
    for sku, price in PRICES.items():
        products[sku] = add(
            "Product2", {"Name": sku.title(), "ProductCode": sku} | _cpq(SubscriptionPricing="Fixed Price")
        )
        add("PricebookEntry", {"Pricebook2Id": book, "Product2Id": products[sku], "UnitPrice": price})
    for number in range(quotes):
        if number % QUOTES_PER_CONTRACT == 0:
            account = add("Account", {"Name": f"Customer {number}"})
            term = {"StartDate": str(START), "EndDate": str(END)}
            contract = add("Contract", {"ContractNumber": f"{number + 1:08}", "AccountId": account} | term)
            for sku, price in PRICES.items():
                holding = _cpq(Quantity=100, ProrateMultiplier=1.0, NetPrice=price, **term)
                add("SBQQ__Subscription__c", _cpq(Contract=contract, Product=products[sku]) | holding)
        start, added = START + timedelta(days=30 + number % 300), 1 + number % 37
        days = (END - start).days + 1
        net = {
            sku: (Decimal(price * days) / 365).quantize(Decimal("0.01"), ROUND_HALF_UP) for sku, price in PRICES.items()
        }
        header = _cpq(
            Type="Amendment", MasterContract=contract, Account=account, NetAmount=float(added * sum(net.values()))
        )
        quote = add("SBQQ__Quote__c", {"Name": f"Q-{number:07}", "CreatedDate": f"{start}T09:00:00.000+0000"} | header)
        for place, sku in enumerate(PRICES, start=1):
            line = _cpq(Quote=quote, Number=place, ProductCode=sku, ProductName=sku.title(), Existing=True)
            line |= _cpq(Description=f"One unit of {sku.title()}, with standard support", DefaultSubscriptionTerm=12)
            line |= _cpq(PriorQuantity=100, Quantity=100 + added, EffectiveQuantity=added)
            line |= _cpq(EffectiveStartDate=str(start), EffectiveEndDate=str(END), ProrateMultiplier=days / 365)
            add("SBQQ__QuoteLine__c", line | _cpq(NetPrice=float(net[sku]), NetTotal=float(added * net[sku])))
    return Org(objects)


def write_exports(org: Org, folder: Path) -> None:
    for name, (sobject, paths) in _EXPORTS.items():
        rows = org.objects[sobject]
        columns = [*paths.split(), *(each for each in rows[0] if each.startswith("SBQQ__") and each not in _LOOKUPS)]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *([org.value(row, column) for column in columns] for row in rows)])
    (folder / "clauses.csv").write_text(CLAUSES)
