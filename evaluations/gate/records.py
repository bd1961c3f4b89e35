"""The vendor's records, as far as the gate's arithmetic needs them."""

from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """How a SKU is charged."""

    charge: str = "recurring"
    period_months: int | None = None
    percent: Fraction | None = None
    tiers: dict[int, Fraction] = field(default_factory=dict)  # the discount from each quantity
    graduated: bool = False
    counts_holding: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Holding:
    sku: str  # case-folded
    start: date
    end: date = date.max
    quantity: Fraction | None = None
    unit_price: Fraction | None = None
    net_price: Fraction | None = None  # prorated over its own days
    discount_pct: Fraction | None = None
    partner_pct: Fraction | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    """An approved exception."""

    unit_price: Fraction | None = None
    discount_pct: Fraction | None = None
    charged_from: date | None = None
    ends_on: date | None = None
    max_quantity: Fraction | None = None
