"""What a line owes: the sum of its pieces, each a quantity, a basis and a span. Ramps, tiers and free time cut it."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from rulebook.engine.conventions import WHOLE_MONTHS, Span, exact_factor
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Tier, Tiers
from rulebook.engine.notes import note
from rulebook.engine.v2.basis import Basis, CannotJudge, Pricing
from rulebook.engine.v2.figures import Exact
from rulebook.engine.v2.shapes import NOT_PRORATED, Shape

UNPRORATED = Fraction(1)
_BELOW_THE_FIRST = Tier(0, Decimal(0))


class Piece(NamedTuple):
    quantity: Exact  # a magnitude
    bases: list[Basis]
    span: Span | None  # None if it is not prorated
    factor: Fraction


def tiers_of(pricing: Pricing) -> Tiers | None:
    """The tiers that price this line, if any do."""
    product = pricing.record.product
    return product.tiers if product and pricing.shape is not Shape.REDUCTION and not pricing.has_agreed_price else None


def pieces_of(pricing: Pricing, quantity: Exact, held: Exact, start: date, end: date) -> list[Piece]:
    """Raises CannotJudge."""
    tiers = tiers_of(pricing)
    bands = list(_bands(pricing.sku, tiers, quantity, held))[::-1] if tiers else [(quantity, None)]
    if pricing.shape in NOT_PRORATED:
        return [Piece(units, pricing.bases_on(start, tier), None, UNPRORATED) for units, tier in bands]
    agreement, term, pieces = pricing.agreement, pricing.term, []
    for units, tier in bands:
        for first, last, bases in _steps(pricing, tier, start, end):
            span = Span(first, last, term.start, pricing.record.months, term.end)
            factor = exact_factor(agreement.convention, span)
            if agreement.convention == WHOLE_MONTHS and factor > 1 and last <= term.end and term.is_twelve_months:
                raise CannotJudge(note("held-thirteen-months"))
            pieces.append(Piece(units, bases, span, factor))
    return pieces


def _steps(pricing: Pricing, tier: Tier | None, start: date, end: date) -> Iterator[tuple[date, date, list[Basis]]]:
    """Each stretch of days at one price."""
    bases = pricing.bases_on(start, tier)
    for day in pricing.record.price_changes(start, end):
        has_lapsed = not pricing.record.steps and not pricing.record.holdings_on(day)
        later = bases if has_lapsed else pricing.bases_on(day, tier)
        if set(later[0].prices).isdisjoint(bases[0].prices):
            yield start, day - ONE_DAY, bases
            start, bases = day, later
    yield start, end, bases


def _bands(sku: str, tiers: Tiers, quantity: Exact, held: Exact) -> Iterator[tuple[Exact, Tier | None]]:
    """The added units by tier. Units already held are not repriced."""
    if not tiers.tiers:
        raise CannotJudge(note("held-pricing", sku=sku, detail=f'its tiers, "{tiers.name}", are not loaded'))
    before = held if tiers.counts_holding else 0
    total = before + quantity
    for tier in reversed((_BELOW_THE_FIRST, *tiers.tiers)):
        if tier.from_quantity <= total and total > before:
            if tier.unsupported:
                raise CannotJudge(note("held-pricing", sku=sku, detail=tier.unsupported))
            below = max(before, tier.from_quantity - 1) if tiers.graduated else before
            yield total - below, tier
            total = below
