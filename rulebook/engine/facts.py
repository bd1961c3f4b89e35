"""What goes into a check: the order as printed, and the vendor's record as stored.

Checks keep these as JSON, so a new field needs a default and no field may be renamed.
"""

import re
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache

from rulebook.engine.conventions import DEFAULT_PRICE_PERIOD_MONTHS
from rulebook.engine.durations import ONE_DAY, add_months
from rulebook.engine.money import COTERM_ROUNDING, DEFAULT_CURRENCY

# Dates outside these years are typing errors, and would overflow calendar arithmetic.
EARLIEST_DATE = date(1900, 1, 1)
LATEST_DATE = date(2199, 12, 31)
MAX_PLACES = 20  # of any figure
MAX_PRICE_PERIOD = 120  # months
OUTDATED = "Its source has moved on: "  # begins an `unaccounted` entry whose live source no longer gives the order


class Kind(StrEnum):
    EXPANSION = "expansion"
    NEW_PRODUCT = "new-product"

    @property
    def other(self) -> "Kind":
        return Kind.NEW_PRODUCT if self is Kind.EXPANSION else Kind.EXPANSION


class Charge(StrEnum):
    RECURRING = "recurring"
    ONE_TIME = "one-time"
    USAGE = "usage"
    PERCENT_OF_TOTAL = "percent-of-total"


_KIND_BY_TYPE = {"expansion": Kind.EXPANSION, "newproduct": Kind.NEW_PRODUCT, "new": Kind.NEW_PRODUCT}


@lru_cache(maxsize=256)
def kind_of_type(coded_type: str) -> Kind | None:
    """Words such as "upsell" or "add-on" are used for both kinds, so they are not understood."""
    return _KIND_BY_TYPE.get(re.sub(r"[\s_-]", "", coded_type.lower()))


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """One add-on line. Figures are exact, and `factor` keeps the places that were printed."""

    number: int
    sku: str
    coded_type: str
    quantity: Decimal
    unit_price: Decimal | None  # for a whole price period; None where only a prorated price is printed
    service_start: date | None  # an undated line has neither date
    coterm_end: date | None
    factor: Decimal | None
    extended: Decimal
    currency: str = ""  # an ISO code, one of money.SHARED_SIGNS, or blank
    item: str = ""
    narrative: str = ""
    citation: str = ""  # the line's own row, verbatim
    source_row: int = 0  # as an editor counts
    # A field added after 0.1.0 is None when unset, so that the digests of stored lines stay as they are.
    prorated_unit_price: Decimal | None = None
    price_period_months: int | None = None  # what the line says that its unit price buys
    prior_quantity: Decimal | None = None  # what the line says was held before it
    bundled: bool | None = None  # True if it is marked as included in a bundle
    charge: str | None = None  # the Charge that the line itself claims
    group: str | None = None  # its group's heading, or its ramp segment's label
    unsure: str | None = None  # why intake cannot vouch for the line, which holds it

    @property
    def coded_kind(self) -> Kind | None:
        return kind_of_type(self.coded_type)


LINE_FIELDS = tuple(field.name for field in fields(Line))
# What a line says, as against where it was found.
LINE_CONTENT = tuple(name for name in LINE_FIELDS if name not in ("citation", "source_row"))


@dataclass(frozen=True, slots=True)
class Term:
    start: date
    end: date
    stated_length: str = ""

    def covers(self, day: date) -> bool:
        return self.start <= day <= self.end

    @property
    def is_twelve_months(self) -> bool:
        # A year from 29 February is written as ending on either the 27th or the 28th.
        leap_day = (self.start.month, self.start.day) == (2, 29)
        anniversary = add_months(self.start, 12)
        return self.end + ONE_DAY == anniversary or (leap_day and self.end == anniversary)

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"


@dataclass(frozen=True, slots=True)
class Price:
    sku: str
    protected_price: Decimal | None
    list_price: Decimal | None
    item: str = ""
    price_from: date | None = None  # set on a step of a ramp
    charge: str = ""
    price_period_months: int | None = None


@dataclass(frozen=True, slots=True)
class Schedule:
    prices: tuple[Price, ...]
    discount_pct: Decimal | None
    price_book: str = ""

    def price_of(self, sku: str) -> Price | None:
        wanted = sku.casefold()
        for price in self.prices:
            if price.sku.casefold() == wanted:
                return price
        return None

    def steps_of(self, sku: str) -> list[Price]:
        wanted = sku.casefold()
        steps = [price for price in self.prices if price.sku.casefold() == wanted]
        return sorted(steps, key=lambda price: price.price_from or EARLIEST_DATE) if len(steps) > 1 else steps


@dataclass(frozen=True, slots=True, kw_only=True)
class PrintedRecord:
    """The order's own copy of the vendor's record. Whatever it does not print is blank."""

    term: Term | None = None
    initial_term: Term | None = None
    schedule: Schedule | None = None
    convention: str = ""  # a key of CONVENTIONS, or the wording that was not recognised
    rounding: str = ""  # likewise for ROUNDINGS
    price_period_months: int | None = None
    currency: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    number: str
    agreement: str
    order_date: date
    lines: tuple[Line, ...]
    customer: str = ""
    vendor: str = ""
    region: str = ""
    raised_by: str = ""
    sales_notes: str = ""
    printed_total: Decimal | None = None
    printed: PrintedRecord = PrintedRecord()
    disagreements: tuple[str, ...] = ()  # fields on which the order's own rows differ
    order_type: str = ""  # as printed, such as Amendment or Renewal
    unaccounted: tuple[str, ...] = ()  # each quotes something in the source that could be a charge, and holds the order
    scanned: bool = False  # its text was recognised in a picture


@dataclass(frozen=True, slots=True, kw_only=True)
class Subscription:
    convention: str
    rounding: str = COTERM_ROUNDING
    price_period_months: int = DEFAULT_PRICE_PERIOD_MONTHS
    currency: str = DEFAULT_CURRENCY
    customer: str = ""
    region: str = ""
    evergreen: bool = False


class Reductions(StrEnum):
    CREDITED = "credited"
    SWAP_ONLY = "swap-only"
    NOT_ALLOWED = "not-allowed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Clauses:
    """What the desk records of an agreement, or of all of them. A blank says nothing."""

    convention: str = ""
    rounding: str = ""
    reductions: str = ""
    reduction_limit_pct: Decimal | None = None
    discount_pct: Decimal | None = None
    partner_discount_pct: Decimal | None = None
    tolerance: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Entitlement:
    """A holding. A billing system records a removal as one with a negative quantity."""

    sku: str
    start: date
    end: date | None = None
    quantity: Decimal | None = None
    unit_price: Decimal | None = None  # for one price period
    discount_pct: Decimal | None = None
    partner_discount_pct: Decimal | None = None
    net_price: Decimal | None = None  # prorated over its own days, where an export gives no unit price
    priced_to: date | None = None  # the last day that the net price covers, if the holding was ended early
    factor: Decimal | None = None  # that the export prints beside the net price
    price_period_months: int | None = None  # that the unit price buys, where an export says
    reference: str = ""
    change: Decimal | None = None  # from the holding that it takes over from, where its quantity is their new total

    def covers(self, day: date) -> bool:
        return self.start <= day <= (self.end or day)


@dataclass(frozen=True, slots=True)
class Provisioning:
    sku: str
    available_on: date
    line: int = 0  # 0 is every line of the order with this SKU


@dataclass(frozen=True, slots=True)
class Tier:
    from_quantity: int
    discount_pct: Decimal
    unsupported: str = ""  # why a quantity in it cannot be judged


@dataclass(frozen=True, slots=True)
class Tiers:
    name: str
    tiers: tuple[Tier, ...]  # ascending; none if the schedule is not loaded
    graduated: bool = False
    counts_holding: bool = True
    is_mode_assumed: bool = False  # no tier says whether it is volume or graduated


@dataclass(frozen=True, slots=True)
class Product:
    """A price book's row."""

    sku: str
    list_price: Decimal
    item: str = ""
    description: str = ""
    charge: str = ""
    price_period_months: int | None = None
    percent: Decimal | None = None
    tiers: Tiers | None = None
    unsupported: str = ""  # a way of pricing it that the rulebook does not know


@dataclass(frozen=True, slots=True)
class ContractedPrice:
    sku: str
    unit_price: Decimal | None = None
    discount_pct: Decimal | None = None
    unsupported: str = ""  # why it cannot be applied


@dataclass(frozen=True, slots=True, kw_only=True)
class ApprovedException:
    sku: str
    approved_by: str
    reference: str
    unit_price: Decimal | None = None
    discount_pct: Decimal | None = None
    charged_from: date | None = None
    ends_on: date | None = None
    max_quantity: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Conflict:
    """A clash with another stored order or source, which holds this one."""

    code: str  # of a note whose template takes `detail`
    detail: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredRecord:
    """The vendor's record as it bears on one order."""

    subscription: Subscription | None = None
    terms: tuple[Term, ...] = ()
    schedule: Schedule | None = None  # the one in force on the order date
    entitlements: tuple[Entitlement, ...] | None = None  # None: not loaded for this agreement
    provisioning: tuple[Provisioning, ...] = ()
    limits: tuple[str, ...] = ()  # house limits, as written
    conflicts: tuple[Conflict, ...] = ()
    catalogue: tuple[Product, ...] = ()  # the price book's rows for the order's SKUs
    price_books: tuple[str, ...] = ()  # the one that applies; several if the agreement does not say which
    clauses: Clauses = Clauses()
    default_clauses: Clauses = Clauses()
    contracted: tuple[ContractedPrice, ...] = ()
    exceptions: tuple[ApprovedException, ...] = ()
    # The distinct discounts on all the agreement's holdings, not only those of the order's SKUs.
    holding_discounts: tuple[Decimal, ...] = ()
    holding_partner_discounts: tuple[Decimal, ...] = ()
