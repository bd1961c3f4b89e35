"""All that the vendor's records say of one SKU, for one order."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TypeVar

from rulebook.engine.agreement import Agreement
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import (
    ApprovedException,
    Charge,
    ContractedPrice,
    Entitlement,
    Kind,
    Line,
    Order,
    Price,
    Product,
    StoredRecord,
)
from rulebook.engine.precedence import recorded_start

R = TypeVar("R", Product, ContractedPrice, ApprovedException)


@dataclass(slots=True)
class SkuRecord:
    lines: list[Line]  # the order's own, with this SKU
    steps: list[Price]  # the schedule's rows, earliest first
    product: Product | None
    contracted: ContractedPrice | None
    exception: ApprovedException | None
    holdings: list[Entitlement] | None  # earliest first; None if the agreement has none loaded
    own_holdings: list[Entitlement]  # those that may be this very order, once contracted
    charge: Charge
    own_months: int | None  # that a price buys, where the SKU has a period of its own
    months: int

    @property
    def is_known(self) -> bool:
        if self.steps or self.product or (self.contracted and not self.contracted.unsupported):
            return True
        return any(each.unit_price is not None or each.net_price is not None for each in self.holdings or ())

    @property
    def is_paid_for(self) -> bool:
        is_protected = any(step.protected_price for step in self.steps)
        return is_protected or any(each.unit_price or each.net_price for each in self.holdings or ())

    def step_on(self, day: date) -> Price | None:
        for step in reversed(self.steps):
            if (step.price_from or day) <= day:
                return step
        return None

    def holdings_on(self, day: date) -> list[Entitlement]:
        """Those that give a price: in force, and not all removed since."""
        in_force = [each for each in self.holdings or () if each.covers(day)]
        added = [each for each in in_force if each.quantity is None or each.quantity > 0]
        if len(added) < len(in_force) and (held := self.quantity_on(day)) is not None and held <= 0:
            return []
        return added

    def quantity_on(self, day: date) -> Decimal | None:
        quantities = [each.quantity for each in self.holdings or () if each.covers(day)]
        if self.holdings is None or None in quantities:
            return None
        return sum(filter(None, quantities), Decimal(0))

    def price_changes(self, start: date, end: date) -> list[date]:
        """The days after `start`, up to `end`, on which another price may come into force."""
        days = [step.price_from for step in self.steps]
        for each in self.holdings or ():
            days += [each.start, each.end and each.end + ONE_DAY]
        return sorted({day for day in days if day and start < day <= end})

    def recorded_kind(self, order_date: date, term_start: date) -> Kind | None:
        """Loaded holdings are taken as the whole list of what the customer held before the order."""
        if self.holdings is None:
            return None
        day = max(order_date, term_start)
        if any(each.start < order_date or each.start <= term_start for each in self.holdings_on(day)):
            return Kind.EXPANSION
        # One that began when a backdated line did may be the line itself, so it settles nothing.
        if any(each.start < order_date and each.covers(order_date) for each in self.own_holdings):
            return None
        return Kind.NEW_PRODUCT


def sku_records(order: Order, stored: StoredRecord, agreement: Agreement) -> dict[str, SkuRecord]:
    """By SKU, without its case."""
    lines: dict[str, list[Line]] = {}
    for line in order.lines:
        lines.setdefault(line.sku.casefold(), []).append(line)
    return {sku: _record(sku, its_lines, stored, agreement) for sku, its_lines in lines.items()}


def _record(sku: str, lines: list[Line], stored: StoredRecord, agreement: Agreement) -> SkuRecord:
    steps = agreement.schedule.steps_of(sku) if agreement.schedule else []
    product = _of(sku, stored.catalogue)
    charge, months = "", None
    for row in (*steps, product):
        if row:
            charge, months = charge or row.charge, months or row.price_period_months
    holdings: list[Entitlement] = []
    own: list[Entitlement] = []
    of_sku = [each for each in stored.entitlements or () if each.sku.casefold() == sku]
    for each in of_sku:
        is_later = agreement.term is not None and each.start > agreement.term.start
        (own if is_later and _may_be_own(each, of_sku, lines, stored) else holdings).append(each)
        months = months or each.price_period_months
    holdings.sort(key=lambda each: each.start)
    return SkuRecord(
        lines,
        steps,
        product,
        _of(sku, stored.contracted),
        _of(sku, stored.exceptions),
        None if stored.entitlements is None else holdings,
        own,
        Charge(charge) if charge else Charge.RECURRING,
        months,
        months or agreement.price_period_months,
    )


def _may_be_own(holding: Entitlement, others: list[Entitlement], lines: list[Line], stored: StoredRecord) -> bool:
    """An order must not justify itself once it is contracted."""
    quantities = [
        line.quantity for line in lines if holding.start in (line.service_start, recorded_start(line, stored))
    ]
    if not quantities:
        return False
    if holding.quantity is None:  # one that takes over from another is a ramp's next step
        return all(each.end != holding.start - ONE_DAY for each in others)
    return not {holding.quantity, holding.change}.isdisjoint((*quantities, sum(quantities)))


def _of(sku: str, rows: Iterable[R]) -> R | None:
    for row in rows:
        if row.sku.casefold() == sku:
            return row
    return None
