"""The price basis again, from its statement: what each piece of a line may be priced at."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import count, pairwise
from math import prod
from typing import NamedTuple

from evaluations.gate.factors import DAY, cut, factor, half_up
from evaluations.gate.forms import CannotCheck, Held, Row, Terms
from evaluations.gate.records import Approval, Holding, Item


class Piece(NamedTuple):
    quantity: Fraction
    prices: list[Fraction]  # any of them ties
    factor: Fraction


@dataclass(frozen=True)
class Pricing:
    """One line against the record."""

    row: Row
    terms: Terms
    kind: str | None
    start: date | None

    @property
    def sku(self) -> str:
        return self.row.sku.casefold()

    @property
    def item(self) -> Item:
        return self.terms.items.get(self.sku, Item())

    @property
    def term(self) -> tuple[date, date]:
        if self.terms.term is None:
            raise Held("no term covers the order")
        return self.terms.term

    @property
    def approval(self) -> Approval:
        approval = self.terms.approvals.get(self.sku, Approval())
        too_many = approval.max_quantity is not None and abs(self.row.quantity) > approval.max_quantity
        return Approval() if too_many else approval

    def holdings(self) -> list[Holding]:
        """The SKU's holdings, earliest first, without one that may be this very line."""

        def is_the_line(each: Holding) -> bool:
            return (each.start, each.quantity) == (self.start, self.row.quantity) and each.start > self.term[0]

        own = (each for each in self.terms.holdings if each.sku == self.sku and not is_the_line(each))
        return sorted(own, key=lambda each: each.start)

    def in_force(self, day: date) -> list[Holding]:
        return [each for each in self.holdings() if each.start <= day <= each.end]

    def quantities_held(self, day: date) -> set[Fraction]:
        """By the record and by the line. Empty if neither says."""
        quantities = [each.quantity for each in self.in_force(day)]
        known = [each for each in quantities if each is not None]
        by_record = sum(known, Fraction(0)) if self.terms.holdings and known == quantities else None
        by_line = self.row.prior_quantity
        if by_line is not None and not self.holdings():
            return {by_line}
        return {each for each in (by_record, by_line) if each is not None}

    def factor(self, start: date, end: date) -> Fraction:
        months = self.item.period_months or self.terms.period_months
        return factor(self.terms.convention, start, end, self.term, months)

    def undated_piece(self) -> Piece:
        return Piece(self.row.quantity, self._approved() or self._new_product(), Fraction(1))

    def pieces(self, start: date, end: date, held: Fraction | None) -> list[Piece]:
        """One for each step of the price and, under graduated tiers, for each tier."""
        changes = {*self.terms.price_steps.get(self.sku, ()), *(each.end + DAY for each in self._ending(end))}
        steps: list[tuple[date, list[tuple[Fraction, list[Fraction]]]]] = []
        for day in [start, *sorted(each for each in changes if start < each <= end)]:
            parts = self._parts(day, held)
            if not steps or parts != steps[-1][1]:
                steps.append((day, parts))
        return [
            Piece(quantity, prices, self.factor(first, following - DAY))
            for (first, parts), (following, _) in pairwise([*steps, (end + DAY, [])])
            for quantity, prices in parts
        ]

    def _ending(self, before: date) -> list[Holding]:
        return [each for each in self.holdings() if each.end < min(before, self.term[1])]

    def _parts(self, day: date, held: Fraction | None) -> list[tuple[Fraction, list[Fraction]]]:
        quantity = abs(self.row.quantity)
        if approved := self._approved():
            return [(quantity, approved)]
        protected = self._protected(day)
        if self.row.quantity < 0:
            return [(quantity, [protected] if protected is not None else self._paid(self.in_force(day)))]
        if self.item.tiers:
            return [(units, self._tiered(day, discount)) for units, discount in self._tiers(held)]
        if self.kind is None:
            raise CannotCheck("the kind is not known")
        if self.kind == "new-product":
            return [(quantity, self._new_product())]
        return [(quantity, [protected] if protected is not None else self._paid(self.in_force(day)[:1]))]

    def _approved(self) -> list[Fraction]:
        if self.approval.unit_price is not None:
            return [self.approval.unit_price]
        return [] if self.approval.discount_pct is None else self._less(self._list_price(), self.approval.discount_pct)

    def _protected(self, day: date) -> Fraction | None:
        steps = self.terms.price_steps.get(self.sku, {})
        begun = [since for since in steps if since <= day]
        return steps[max(begun)] if begun else self.terms.prices.get(self.sku, (None, None))[0]

    def _list_price(self) -> Fraction:
        if (listed := self.terms.prices.get(self.sku, (None, None))[1]) is None:
            raise Held("the SKU has no list price")
        return listed

    def _paid(self, holdings: list[Holding]) -> list[Fraction]:
        prices = [price for each in holdings for price in self._unit_prices(each)]
        if not prices:
            raise Held("no price paid is on record")
        return list(dict.fromkeys(prices))

    def _unit_prices(self, holding: Holding) -> list[Fraction]:
        if holding.unit_price is not None or holding.net_price is None:
            return [] if holding.unit_price is None else [holding.unit_price]
        share = self.factor(holding.start, min(holding.end, self.term[1]))
        nearest = half_up(holding.net_price / share)
        nearby = (nearest + Fraction(step * sign, 100) for step in range(2 + int(1 / share)) for sign in (1, -1))
        to_cents = half_up if self.terms.rounding.endswith("half-up") else cut
        return [price for price in nearby if to_cents(price * share) == holding.net_price]

    def _new_product(self, *tier: Fraction) -> list[Fraction]:
        listed, partner = self._list_price(), self.terms.partner_pct
        if partner is None:
            partner = _shared([each.partner_pct for each in self.terms.holdings])
        if self.terms.discount_pct is not None:
            return self._less(listed, self.terms.discount_pct, partner, *tier)
        further = _shared([each.discount_pct for each in self.terms.holdings])
        return list(dict.fromkeys(self._less(listed, partner, *tier) + self._less(listed, partner, further, *tier)))

    def _tiered(self, day: date, discount: Fraction) -> list[Fraction]:
        if (protected := self._protected(day)) is not None:
            return self._less(protected, discount)
        if holdings := self.in_force(day):
            return self._less(self._list_price(), holdings[0].discount_pct, holdings[0].partner_pct, discount)
        return self._new_product(discount)

    def _tiers(self, held: Fraction | None) -> list[tuple[Fraction, Fraction]]:
        """The units that take each discount."""
        tiers, before = self.item.tiers, held if self.item.counts_holding else Fraction(0)
        if before is None:
            raise Held("the quantity held is not known")

        def discount_at(position: Fraction) -> Fraction:
            return tiers.get(max((since for since in tiers if since <= position), default=-1), Fraction(0))

        after = before + self.row.quantity
        if not self.item.graduated:
            return [(self.row.quantity, discount_at(after))]
        bounds = [before, *(Fraction(since - 1) for since in sorted(tiers) if before < since - 1 < after), after]
        return [(high - low, discount_at(high)) for low, high in pairwise(bounds)]

    def _less(self, price: Fraction, *percents: Fraction | None) -> list[Fraction]:
        exact = price * prod(1 - each / 100 for each in percents if each)
        places = next(places for places in count(2) if cut(price, places) == price)
        rounded = [half_up(exact, places)] if self.terms.rounding.endswith("half-up") else []
        return list(dict.fromkeys([cut(exact, places), *rounded]))


def _shared(percents: list[Fraction | None]) -> Fraction | None:
    distinct = {each or Fraction(0) for each in percents}
    return distinct.pop() if len(distinct) == 1 else None
