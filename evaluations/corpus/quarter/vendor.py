"""An invented vendor's price book, and its customers' contracts. Money is in cents."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from evaluations.corpus.accounts import PLACES, SELLERS, TRADES
from evaluations.corpus.plan import Dice
from evaluations.corpus.quarter.plan import QuarterPlan
from rulebook.engine.conventions import Span, exact_factor
from rulebook.engine.durations import ONE_DAY, add_months
from rulebook.engine.facts import Charge, Clauses, Reductions, Term, Tier, Tiers
from rulebook.engine.money import divide

PRICE_BOOK = "Standard Price Book"
DEFAULT_REDUCTIONS = Reductions.NOT_ALLOWED
PERCENT_OF_DOLLAR_PRICE = {"USD": 100, "EUR": 90, "GBP": 80}

_BREAKS = (Tier(1, Decimal(0)), Tier(250, Decimal(10)), Tier(600, Decimal(20)), Tier(1500, Decimal(30)))
VOLUME, GRADUATED = Tiers("Volume", _BREAKS), Tiers("Graduated", _BREAKS, graduated=True)


class Sku(NamedTuple):
    code: str
    name: str
    description: str
    dollars: int
    charge: Charge = Charge.RECURRING
    months: int | None = 12
    tiers: Tiers | None = None
    percent: int | None = None

    def list_price(self, currency: str) -> int:
        return self.dollars * PERCENT_OF_DOLLAR_PRICE[currency]


SEAT = Sku("SUITE-STD", "Suite Standard user", "Named user of the suite, with standard support", 600)
PREMIUM_SEAT = Sku("SUITE-PRM", "Suite Premium user", "The suite with audit history and single sign-on", 1000)
MODULE = Sku("FORECAST", "Forecasting module", "Forecasts and scheduled reports, for each user", 400)
GATEWAY = Sku("GATEWAY-M", "API gateway", "Up to a million calls a month", 200, months=1)
SENSOR = Sku("SENSOR", "Monitored sensor", "One connected sensor", 200, tiers=VOLUME)
MAILBOX = Sku("MAILBOX", "Archived mailbox", "One mailbox kept for seven years", 200, tiers=GRADUATED)
ACADEMY = Sku("ACADEMY", "Academy access", "Self-paced courses", 200)
ONBOARDING = Sku("ONBOARD", "Onboarding", "Fixed-fee set-up", 6000, Charge.ONE_TIME, None)
CONSULTING = Sku("CONSULT-HR", "Consulting hour", "Time and materials", 200, Charge.ONE_TIME, None)
MESSAGES = Sku("SMS-1K", "Text messages", "For each thousand sent, billed in arrears", 200, Charge.USAGE, 1)
SUPPORT = Sku("SUPPORT-24", "All-hours support", "A share of subscription fees", 0, Charge.PERCENT_OF_TOTAL, percent=15)
_SKUS = (SEAT, PREMIUM_SEAT, MODULE, GATEWAY, SENSOR, MAILBOX, ACADEMY, ONBOARDING, CONSULTING, MESSAGES, SUPPORT)


def price_book(plan: QuarterPlan) -> list[Sku]:
    """CPQ hides the quantity of a line on graduated tiers, so its quarters have none."""
    return [sku for sku in _SKUS if not (plan.style.is_cpq and sku.tiers is GRADUATED)]


class Paper(Enum):
    """What was negotiated, beyond the desk's defaults."""

    TOLERANCE = auto()
    CREDITED = auto()
    SWAP_ONLY = auto()
    RAMP = auto()


_CLAUSES = {
    Paper.TOLERANCE: Clauses(tolerance=Decimal("0.05")),
    Paper.CREDITED: Clauses(reductions=Reductions.CREDITED, reduction_limit_pct=Decimal(20)),
    Paper.SWAP_ONLY: Clauses(reductions=Reductions.SWAP_ONLY),
    Paper.RAMP: Clauses(),
}


class Holding(NamedTuple):
    sku: Sku
    start: date
    end: date
    quantity: int
    price: int
    segment: str = ""


@dataclass(frozen=True, kw_only=True)
class Contract:
    plan: QuarterPlan
    agreement: str
    customer: str
    seller: str
    currency: str
    term: Term
    discount_pct: int
    partner_pct: int
    clauses: Clauses
    holdings: tuple[Holding, ...] = ()

    def price(self, sku: Sku, further_pct: Decimal | int = 0) -> int:
        """List, less the customer's and the partner's discounts and a further one."""
        left = (100 - self.discount_pct) * (100 - self.partner_pct) * (100 - int(further_pct))
        return sku.list_price(self.currency) * left // 100**3

    def holding(self, sku: Sku, day: date) -> Holding | None:
        return next((each for each in self.holdings if each.sku is sku and each.start <= day <= each.end), None)

    def over(self, holding: Holding, price: int) -> int:
        """The price prorated over the holding's own days, as CPQ prints it."""
        exact = price * self.factor(holding.sku, holding.start, holding.end)
        return divide(exact.numerator, exact.denominator, half_up=self.plan.rounding.endswith("half-up"))

    def factor(self, sku: Sku, start: date, end: date) -> Fraction:
        return exact_factor(self.plan.convention, Span(start, end, self.term.start, sku.months or 12))


def open_contract(plan: QuarterPlan, number: int, paper: Paper, dice: Dice) -> Contract:
    """Every term covers the last quarter of 2026, with two months to spare."""
    start = date(2026, dice.randint(3, 8), dice.choice((1, 1, 1, 15, 22)))
    years = 3 if paper is Paper.RAMP else dice.deal((1, 1, 2, 3))
    discount_pct, partner_pct = dice.deal((5, 10, 15, 25)), dice.deal((0, 0, 20))
    contract = Contract(
        plan=plan,
        agreement=f"{number:08}",
        customer=f"{dice.deal(PLACES)} {dice.deal(TRADES)}",
        seller=dice.deal(SELLERS),
        currency=dice.deal(("USD", "USD", "EUR", "GBP")),
        term=Term(start, add_months(start, 12 * years) - ONE_DAY),
        discount_pct=discount_pct,
        partner_pct=partner_pct,
        clauses=replace(_CLAUSES[paper], discount_pct=Decimal(discount_pct), partner_discount_pct=Decimal(partner_pct)),
    )
    quantities = {SEAT: dice.randint(100, 400), GATEWAY: dice.randint(2, 8), SENSOR: dice.randint(120, 240)}
    if MAILBOX in price_book(plan):
        quantities[MAILBOX] = dice.randint(120, 240)
    holdings = [Holding(sku, start, contract.term.end, each, contract.price(sku)) for sku, each in quantities.items()]
    if paper is Paper.RAMP:
        holdings[:1] = [_step(holdings[0], year) for year in range(years)]
    return replace(contract, holdings=tuple(holdings))


def _step(seats: Holding, year: int) -> Holding:
    start, following = (add_months(seats.start, 12 * each) for each in (year, year + 1))
    quantity, price = seats.quantity + 40 * year, seats.price + 2400 * year
    return Holding(seats.sku, start, following - ONE_DAY, quantity, price, f"Year {year + 1}")
