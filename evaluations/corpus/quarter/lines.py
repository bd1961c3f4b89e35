"""An order in the making: sound lines, and ways of spoiling them. Money is in cents.

Which price, days and clause apply is planted. Only day counts and rounding are the rulebook's, and the label gate
works those out again.
"""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction

from evaluations.corpus.plan import Dice
from evaluations.corpus.quarter.vendor import Contract, Sku
from rulebook.engine.facts import ApprovedException, Charge, Kind
from rulebook.engine.money import extend
from rulebook.engine.rules import Verdict

_IN_FULL = (Verdict.TERM_NOT_COTERMINOUS, Verdict.REDUCTION_NOT_PERMITTED)


@dataclass(slots=True, kw_only=True)
class DealLine:
    sku: Sku
    quantity: int
    price: int
    start: date | None
    end: date | None
    factor: Fraction
    rounding: str
    held_before: int = 0
    segment: str = ""
    bundled: bool = False
    extended: int = 0
    owed: int = 0
    verdict: Verdict = Verdict.TIES

    @property
    def kind(self) -> Kind:
        return Kind.EXPANSION if self.held_before else Kind.NEW_PRODUCT

    @property
    def at_issue(self) -> int:
        if self.verdict is Verdict.TIES:
            return 0
        return self.extended if self.verdict in _IN_FULL else self.extended - self.owed

    @property
    def prorated_price(self) -> int:
        return extend(1, self.price, self.factor, self.rounding)

    def amount(self) -> int:
        return (1 if self.quantity > 0 else -1) * extend(abs(self.quantity), self.price, self.factor, self.rounding)

    def owes(self, cents: int) -> None:
        self.extended = self.owed = cents

    def misprice(self, price: int) -> None:
        self.price, self.verdict = price, Verdict.UNIT_PRICE_NOT_CONTRACTED
        self.extended = self.amount()

    def misprorate(self, factor: Fraction) -> None:
        self.factor, self.verdict = factor, Verdict.PRORATION_MISCOMPUTED
        self.extended = self.amount()


@dataclass(slots=True)
class Quote:
    contract: Contract
    start: date
    dice: Dice
    lines: list[DealLine] = field(default_factory=list)
    exceptions: list[ApprovedException] = field(default_factory=list)
    notes: str = ""
    is_renewal: bool = False

    def add(
        self, sku: Sku, quantity: int, price: int | None = None, start: date | None = None, end: date | None = None
    ) -> DealLine:
        """A sound line: by default at the contract's price, from the quote's start to the term's end."""
        contract, start = self.contract, start or self.start
        holding, end = contract.holding(sku, start), end or contract.term.end
        is_dated = sku.charge is not Charge.ONE_TIME
        line = DealLine(
            sku=sku,
            quantity=quantity,
            price=(holding.price if holding else contract.price(sku)) if price is None else price,
            start=start if is_dated else None,
            end=end if is_dated else None,
            factor=contract.factor(sku, start, end) if is_dated else Fraction(1),
            rounding=contract.plan.rounding,
            held_before=holding.quantity if holding else 0,
            segment=holding.segment if holding else "",
        )
        line.owes(line.amount())
        self.lines.append(line)
        return line

    def held(self, sku: Sku) -> int:
        holding = self.contract.holding(sku, self.start)
        return holding.quantity if holding else 0

    def list_price(self, sku: Sku) -> int:
        return sku.list_price(self.contract.currency)

    def approve(
        self,
        sku: Sku,
        *,
        unit_price: Decimal | None = None,
        discount_pct: Decimal | None = None,
        charged_from: date | None = None,
        max_quantity: Decimal | None = None,
    ) -> None:
        approved = ApprovedException(
            sku=sku.code,
            approved_by="Deal desk",
            reference=f"APR-{self.dice.randint(1000, 9999)}",
            unit_price=unit_price,
            discount_pct=discount_pct,
            charged_from=charged_from,
            max_quantity=max_quantity,
        )
        self.exceptions.append(approved)
