"""An invented agreement and add-on orders under it. The right result is worked out here, without the engine."""

import csv
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
FAULTS = ("", "", "", "list price", "not prorated", "runs a year", "slip")
_FIRST = [
    "Ashcombe",
    "Birchall",
    "Calloway",
    "Dunstan",
    "Elverton",
    "Fairlie",
    "Gorsey",
    "Halden",
    "Inchmore",
    "Jessop",
    "Kelder",
    "Lowick",
]
_SECOND = [
    "Marine",
    "Clinics",
    "Foods",
    "Textiles",
    "Aviation",
    "Partners",
    "Schools",
    "Quarries",
    "Brewing",
    "Transit",
]
_ITEMS = (
    *("Workspace Editor", "Guest Reader", "Field Agent Mobile Seat", "Archive Storage 250 GB", "Total Protection"),
    *("Tax Engine Connector", "Priority Support 24x7", "Single Sign-On", "Forecasting and Scenario Planning Module"),
    *("Workspace Editor Plus", "Data Feed (EU)", "Contract Vault", "Call Recording", "Sandbox", "Insights Dashboard"),
)


def cents(amount):
    return Decimal(amount).quantize(CENT, ROUND_HALF_UP)


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    list_price: Decimal
    discount: Decimal


@dataclass(frozen=True)
class Agreement:
    number: str
    customer: str
    currency: str
    start: date
    end: date
    convention: str
    products: tuple[Product, ...]

    def factor(self, start):
        if self.convention == "actual-365":
            return Decimal((self.end - start).days + 1) / 365
        return Decimal(self.months(start)) / 12

    def months(self, start):
        return (self.end.year - start.year) * 12 + self.end.month - start.month + 1


@dataclass(frozen=True)
class Sale:
    product: Product
    quantity: int
    start: date
    end: date
    discount: Decimal
    factor: Decimal
    slip: int = 0

    @property
    def price(self):
        return cents(self.product.list_price * (100 - self.discount) / 100)

    @property
    def amount(self):
        return (
            cents(self.quantity * self.product.list_price * (100 - self.discount) / 100 * self.factor + Decimal("1e-9"))
            + self.slip
        )


@dataclass(frozen=True)
class Deal:
    number: str
    day: date
    agreement: Agreement
    sales: tuple[Sale, ...]
    at_issue: Decimal | None  # None if it should pass

    @property
    def total(self):
        return sum(sale.amount for sale in self.sales)


def an_agreement(random, seed, currency):
    start = date(2026, random.randint(1, 6), 1)
    end = start.replace(year=start.year + random.choice((1, 1, 2, 3))) - timedelta(1)
    shape = random.choice(("{}-{:03}", "{}{:03}", "7{1:02}-400", "{}.{:02}.A", "90{1:04}"))
    products = tuple(
        Product(
            shape.format(name[:3].upper(), at + 10),
            name,
            Decimal(random.randint(1, 40) * 120),
            Decimal(random.choice((5, 10, 15, 20, 25))),
        )
        for at, name in enumerate(_ITEMS)
    )
    number = random.choice(("MSA-{}", "C{}", "AGR/2026/{}", "000{}", "SUB-{}-X")).format(50000 + seed)
    ending = {"USD": ", Inc.", "GBP": " Ltd", "EUR": " GmbH"}[currency]
    customer = f"{_FIRST[seed % 12]} {_FIRST[seed // 12 % 12]} {_SECOND[seed // 144 % 10]}{ending}"
    return Agreement(
        number, customer, currency, start, end, random.choice(("actual-365", "months-rounded-up")), products
    )


def a_deal(random, agreement, number, *, lines, has_one_period):
    day = agreement.start + timedelta(random.randint(40, 200))
    starts = [day + timedelta(random.randint(1, 12)), day + timedelta(random.randint(13, 45))]
    sales = []
    for at, product in enumerate(random.sample(agreement.products, lines)):
        start = starts[not has_one_period and at >= lines / 2]
        quantity = random.choice((1, 2, 7, random.randint(3, 60), random.randint(60, 1500)))
        sales.append(Sale(product, quantity, start, agreement.end, product.discount, agreement.factor(start)))
    fault, at = random.choice(FAULTS), random.randrange(lines)
    right = list(sales)
    if fault == "runs a year":
        for each in range(lines) if has_one_period else [at]:
            sales[each] = replace(
                sales[each], end=agreement.end + timedelta(45), factor=sales[each].factor + Decimal(45) / 365
            )
        at_issue = sum(sale.amount for sale in sales if sale.end != agreement.end)
    else:
        change = {"list price": {"discount": Decimal(0)}, "not prorated": {"factor": Decimal(1)}, "slip": {"slip": 90}}
        sales[at] = replace(sales[at], **change.get(fault, {}))
        at_issue = sales[at].amount - right[at].amount or None
    return Deal(number, day, agreement, tuple(sales), at_issue)


def write_records(folder, agreements):
    tables = {
        "subscriptions": [
            {"agreement": each.number, "customer": each.customer, "currency": each.currency, "term_start": each.start}
            | {"term_end": each.end, "convention": each.convention, "rounding": "line-half-up"}
            for each in agreements
        ],
        "schedules": [
            {"agreement": each.number, "effective_from": each.start, "discount_pct": 0, "sku": product.sku}
            | {"item": product.name, "list_price": product.list_price}
            | {"protected_price": cents(product.list_price * (100 - product.discount) / 100)}
            for each in agreements
            for product in each.products
        ],
        "entitlements": [
            {"agreement": each.number, "sku": product.sku, "start": each.start, "end": each.end}
            for each in agreements
            for product in each.products
        ],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
