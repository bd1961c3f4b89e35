"""Invented customers and their agreements.

The generator prices with its own few lines of arithmetic, so that agreeing with its labels says something
about the engine.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from evaluations.corpus.plan import Dice
from rulebook.engine.conventions import ACTUAL_DAYS, WHOLE_MONTHS
from rulebook.engine.facts import Kind, Price, PrintedRecord, Schedule, Term

FixtureObject = dict[str, Any]
WHOLE_FACTOR = 10_000  # factors are in ten-thousandths

VENDOR = "Larkhollow Software"
# Every term starts in this window, so it covers every order date with room for a start to move.
FIRST_TERM_START, TERM_START_DAYS = date(2026, 3, 1), 130
FIRST_ORDER_DATE, ORDER_DAYS = date(2026, 9, 14), 95


class Product(NamedTuple):
    sku: str
    item: str
    name: str  # as a seller says it
    units: str
    usual_list_price: int
    most_ordered: int


CATALOGUE = (
    Product("WRK-TEAM", "Workspace Team seat", "Workspace Team", "seats", 21600, 240),
    Product("WRK-BIZ", "Workspace Business seat", "Workspace Business", "seats", 38400, 160),
    Product("INSIGHT", "Insights analyst licence", "Insights", "licences", 66000, 45),
    Product("FLOW-RUN", "Flow runner", "Flow", "runners", 114000, 16),
    Product("GUARD", "Guard monitored endpoint", "Guard", "endpoints", 7200, 600),
    Product("BRIDGE", "Bridge connector", "Bridge", "connectors", 174000, 8),
    Product("DESK-AGT", "Service Desk agent seat", "Service Desk", "agent seats", 58800, 60),
    Product("ARCH-1TB", "Archive block, 1 TB", "Archive", "blocks", 43200, 30),
)

# fmt: off
PLACES = (
    "Ashcombe", "Brindlewick", "Caldermoor", "Dunmarrow", "Elderfen", "Farrowgate", "Glenhallow", "Harrowmere",
    "Islingby", "Juniper Reach", "Kestrelford", "Lindenvale", "Marlpit", "Northwold", "Orrinshaw", "Pellingham",
    "Quillon", "Rookhaven", "Saltmarrow", "Thistledown", "Umberlea", "Varnholt", "Wexcombe", "Yarrowby",
    "Zellbrück", "Montclaré", "Okanda", "Tavira Nova", "Sundhavn", "Kirisawa", "Belmora",
)
TRADES = (
    "Freight", "Health Partners", "Mutual", "Foods", "Engineering", "Housing Trust", "Energy", "Retail Group",
    "Laboratories", "Publishing", "Credit Union", "Hotels", "Water", "Textiles", "Marine", "& Daughters", "College",
)
# fmt: on
_REGIONS = ("US East", "US West", "EU", "UK", "Asia Pacific", "Canada")
SELLERS = ("A. Okonkwo", "B. Lindqvist", "C. Marchetti", "D. Raman", "E. Fairweather", "F. Nakagawa", "G. Osei")


def dollars(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


@dataclass(frozen=True, kw_only=True)
class Account:
    agreement: str
    customer: str
    region: str
    seller: str
    convention: str
    terms: tuple[Term, ...]  # the initial one first
    price_book: str
    discount_pct: int
    protected_prices: dict[str, int]
    list_prices: dict[str, int]
    products_held: tuple[str, ...]  # the truth behind each line's kind; the records leave it out

    @property
    def term(self) -> Term:
        return self.terms[-1]

    def kind_of(self, sku: str) -> Kind:
        return Kind.EXPANSION if sku in self.products_held else Kind.NEW_PRODUCT

    def basis(self, sku: str, kind: Kind) -> int:
        if kind is Kind.EXPANSION:
            return self.protected_prices[sku]
        return self.list_prices[sku] * (100 - self.discount_pct) // 100

    def factor(self, start: date) -> int:
        end = self.term.end
        if self.convention == WHOLE_MONTHS:
            return ((end.year - start.year) * 12 + end.month - start.month + 1) * WHOLE_FACTOR // 12
        return ((end - start).days + 1) * WHOLE_FACTOR // ((end - self.term.start).days + 1)

    def prices(self) -> Iterator[Price]:
        for sku, item, *_ in CATALOGUE:
            yield Price(sku, dollars(self.protected_prices[sku]), dollars(self.list_prices[sku]), item)

    def as_printed(self) -> PrintedRecord:
        return PrintedRecord(
            term=self.term,
            initial_term=Term(self.terms[0].start, self.terms[0].end),
            schedule=Schedule(tuple(self.prices()), Decimal(self.discount_pct), self.price_book),
            convention=self.convention,
            currency="$",
        )

    def as_records(self) -> Iterator[FixtureObject]:
        def record(model: str, **fields: object) -> FixtureObject:
            texts = {name: str(value) for name, value in fields.items()}
            return {"model": f"rulebook.{model}", "fields": {"agreement": self.agreement, **texts}}

        since = self.term.start
        yield record(
            "subscription", customer=self.customer, region=self.region, currency="USD", convention=self.convention
        )
        for term in self.terms:
            yield record("term", start=term.start, end=term.end, stated_length=term.stated_length)
        yield record("priceschedule", effective_from=since, price_book=self.price_book, discount_pct=self.discount_pct)
        for price in self.prices():
            yield record(
                "price",
                effective_from=since,
                sku=price.sku,
                item=price.item,
                protected_price=price.protected_price,
                list_price=price.list_price,
            )


def open_account(agreement: str, dice: Dice, *, must_have_renewed: bool) -> Account:
    convention = dice.deal((ACTUAL_DAYS, ACTUAL_DAYS, ACTUAL_DAYS, WHOLE_MONTHS, WHOLE_MONTHS))
    start = dice.day_near(FIRST_TERM_START, 0, TERM_START_DAYS)
    if convention == WHOLE_MONTHS:
        start = start.replace(day=1)  # a mid-month term touches thirteen months, which can hold a line
    renewals = dice.choice((1, 1, 2) if must_have_renewed else (0, 0, 0, 1, 1, 2))
    list_prices = {each.sku: each.usual_list_price * dice.randint(92, 108) // 10_000 * 100 for each in CATALOGUE}
    discount_pct = dice.choice((5, 8, 10, 12, 15))
    return Account(
        agreement=agreement,
        customer=f"{dice.deal(PLACES)} {dice.deal(TRADES)}",
        region=dice.choice(_REGIONS),
        seller=dice.deal(SELLERS),
        convention=convention,
        terms=tuple(_year_from(start.replace(year=start.year - back)) for back in range(renewals, -1, -1)),
        price_book=f"PB-{start.year}-{dice.choice('ABC')}",
        discount_pct=discount_pct,
        # Always deeper than the discount, so the two price bases never coincide.
        protected_prices={sku: price * dice.randint(680, 830) // 1000 for sku, price in list_prices.items()},
        list_prices=list_prices,
        products_held=tuple(each.sku for each in dice.sample(CATALOGUE, dice.randint(4, 6))),
    )


def _year_from(start: date) -> Term:
    following = start.replace(year=start.year + 1)
    return Term(start, following - timedelta(1), f"{(following - start).days} days, 12 months")
