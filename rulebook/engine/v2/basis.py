"""The price basis: the prices that a line may take on a given day, and the records that they come from."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from rulebook.engine.agreement import Agreement
from rulebook.engine.conventions import Span, exact_factor
from rulebook.engine.facts import ApprovedException, Entitlement, Kind, StoredRecord, Term, Tier
from rulebook.engine.notes import Note, note
from rulebook.engine.v2.figures import Exact, discounted, in_minor, is_factor, is_half_up
from rulebook.engine.v2.shapes import Shape
from rulebook.engine.v2.sku_record import SkuRecord
from rulebook.errors import CotermError


class CannotJudge(CotermError):
    def __init__(self, hold: Note) -> None:
        super().__init__(hold.message)
        self.hold = hold


class Input(NamedTuple):
    """A recorded figure behind a basis. `explaining` words each by its code."""

    code: str
    figure: Decimal
    record: object = None


class Basis(NamedTuple):
    prices: tuple[Exact, ...]  # in minor units; they never leave the engine
    inputs: tuple[Input, ...]  # a price, then each discount off it


@dataclass(slots=True)
class Pricing:
    """One line's way to its basis."""

    sku: str
    shape: Shape
    kind: Kind
    record: SkuRecord
    exception: ApprovedException | None  # only if it covers the line
    stored: StoredRecord
    agreement: Agreement
    term: Term

    @property
    def has_agreed_price(self) -> bool:
        agreed = self.exception
        return agreed is not None and (agreed.unit_price is not None or agreed.discount_pct is not None)

    def bases_on(self, day: date, tier: Tier | None = None) -> list[Basis]:
        """The first row that applies gives the basis. Where it allows several, the usual one comes first."""
        if (agreed := self.exception) and agreed.unit_price is not None:
            return [self._less(Input("exception-price", agreed.unit_price, agreed))]
        if agreed and agreed.discount_pct is not None:
            return [self._less(self._list(day), Input("exception-discount", agreed.discount_pct, agreed))]
        if self.shape is Shape.REDUCTION:
            return [self._less(*fixed)] if (fixed := self._protected(day)) else self._paid(day, any_holding=True)
        if tier:
            off = Input("tier", tier.discount_pct, tier)
            return [self._less(*inputs, off) for inputs in self._before_tiers(day)]
        if self.kind is Kind.EXPANSION:
            return [self._less(*fixed)] if (fixed := self._protected(day)) else self._paid(day, any_holding=False)
        return [self._less(*inputs) for inputs in self._new_product(day)]

    def _less(self, *inputs: Input) -> Basis:
        price, currency = inputs[0].figure, self.agreement.currency
        if len(inputs) == 1:
            return Basis((in_minor(price, currency),), inputs)
        percents = tuple(each.figure for each in inputs[1:])
        return Basis(discounted(price, percents, currency, is_half_up(self.agreement.rounding)), inputs)

    def _missing(self, what: str) -> CannotJudge:
        return CannotJudge(note("held-no-basis", missing=what, sku=self.sku))

    def _list(self, day: date) -> Input:
        if (step := self.record.step_on(day)) and step.list_price is not None:
            return Input("schedule-list", step.list_price, step)
        if self.record.product:
            return Input("book-list", self.record.product.list_price, ", ".join(self.stored.price_books))
        raise self._missing("list price")

    def _protected(self, day: date) -> list[Input]:
        if (step := self.record.step_on(day)) and step.protected_price is not None:
            return [Input("protected", step.protected_price, step)]
        return self._contracted(day)

    def _contracted(self, day: date) -> list[Input]:
        if (contracted := self.record.contracted) and contracted.unsupported:
            raise CannotJudge(note("held-pricing", sku=self.sku, detail=contracted.unsupported))
        if contracted and contracted.unit_price is not None:
            return [Input("contracted-price", contracted.unit_price)]
        if contracted and contracted.discount_pct is not None:
            return [self._list(day), Input("contracted-discount", contracted.discount_pct), *self._partner()]
        return []

    def _before_tiers(self, day: date) -> list[list[Input]]:
        if fixed := self._protected(day):
            return [fixed]
        for holding in self.record.holdings_on(day)[:1]:
            own = (("holding-discount", holding.discount_pct), ("holding-partner", holding.partner_discount_pct))
            if any(percent is not None for _, percent in own):
                return [[self._list(day), *(Input(code, percent, holding) for code, percent in own if percent)]]
        return self._new_product(day)

    def _new_product(self, day: date) -> list[list[Input]]:
        if fixed := self._contracted(day):
            return [fixed]
        listed, schedule = self._list(day), self.agreement.schedule
        for code, percent in (
            ("clause-discount", self.stored.clauses.discount_pct),
            ("schedule-discount", schedule.discount_pct if schedule else None),
            ("default-discount", self.stored.default_clauses.discount_pct),
        ):
            if percent is not None:
                return [[listed, Input(code, percent), *self._partner()]]
        if schedule and not self.agreement.schedule_is_stored:  # the order's own copy may have left it out
            raise self._missing("list price and discount")
        plain, shared = [listed, *self._partner()], self.stored.holding_discounts
        return [plain, [*plain, Input("shared-discount", shared[0])]] if len(shared) == 1 and shared[0] else [plain]

    def _partner(self) -> list[Input]:
        stored, percent = self.stored, self.stored.clauses.partner_discount_pct
        if percent is not None:
            return [Input("clause-partner", percent)] if percent else []
        if len(stored.holding_partner_discounts) > 1:
            raise self._missing("partner discount (its holdings differ on it)")
        if any(stored.holding_partner_discounts):
            return [Input("shared-partner", stored.holding_partner_discounts[0])]
        percent = None if stored.holding_partner_discounts else stored.default_clauses.partner_discount_pct
        return [Input("default-partner", percent)] if percent else []

    def _paid(self, day: date, *, any_holding: bool) -> list[Basis]:
        holdings = self.record.holdings_on(day)
        if not holdings or not (earliest := self._paid_on(holdings[0])):
            raise self._missing("protected price or price paid")
        others = holdings[1:] if any_holding else [each for each in holdings[1:] if each.start == holdings[0].start]
        return [earliest, *filter(None, map(self._paid_on, others))]

    def _paid_on(self, holding: Entitlement) -> Basis | None:
        if holding.unit_price is not None:
            price = in_minor(holding.unit_price, self.agreement.currency)
            if holding.price_period_months not in (None, self.record.months):
                price = Fraction(price * self.record.months, holding.price_period_months)
            return Basis((price,), (Input("paid", holding.unit_price, holding),))
        if holding.net_price is not None and (prices := self._unprorated(holding, holding.net_price)):
            return Basis(prices, (Input("paid-prorated", holding.net_price, holding),))
        return None

    def _unprorated(self, holding: Entitlement, net_price: Decimal) -> tuple[Exact, ...]:
        """The prices that give a holding's net price under its exact factor, likeliest first."""
        term = next((each for each in self.stored.terms if each.covers(holding.start)), self.term)
        span = Span(
            holding.start, holding.priced_to or holding.end or term.end, term.start, self.record.months, term.end
        )
        factor = exact_factor(self.agreement.convention, span)
        if holding.factor is not None and not is_factor(holding.factor, factor, "line-half-up"):
            raise self._missing(f"price paid (its holding was not prorated by {self.agreement.convention})")
        return _prices_behind(in_minor(net_price, self.agreement.currency), factor, self.agreement.rounding)


def _prices_behind(net: Exact, factor: Fraction, rounding: str) -> tuple[Exact, ...]:
    if factor == 1:
        return (net,)
    if not isinstance(net, int):  # it was never rounded to the minor unit
        nearest = round(net / factor)
        return (nearest,) if abs(nearest * factor - net) * 20 <= 1 else ()
    above, below = factor.as_integer_ratio()
    halves = 2 * net - is_half_up(rounding)  # the least that rounds to it, in halves of a minor unit
    prices = range(-(-halves * below // (2 * above)), -(-(halves + 2) * below // (2 * above)))
    return tuple(sorted(prices, key=lambda price: abs(price * above - net * below)))
