"""What a row of Zuora order deltas or rate plan charges says, in our columns."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from orders.intake.errors import Unreadable, quoted
from orders.intake.table.cpq import EVERGREEN
from orders.intake.table.headers import Header
from orders.intake.values.cells import charge_of, price_period
from orders.intake.values.figures import StoredNumber
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, squash
from rulebook.engine.facts import Charge, Kind, Line

_TYPES = {
    "addproduct": "New product",
    "newproduct": "New product",
    "updateproduct": "Expansion",
    "removeproduct": "Reduction",
    "renewsubscription": "Renewal",
}
_MONTHS = {
    "month": 1, "quarter": 3, "semiannual": 6, "annual": 12, "year": 12, "eighteenmonths": 18, "twoyears": 24,
    "threeyears": 36, "fiveyears": 60,
}  # fmt: skip


def translate(cells: dict[str, str], header: Header, notation: Notation) -> dict[str, Any]:
    """Rewrites the cells as a canonical row, and returns the line's fields that no canonical column holds."""
    cells["type"] = _TYPES.get(squash(cells.get("type", "")), cells.get("type", ""))
    amount = notation.amount("extended", cells["extended"])[0]
    is_flat = "flatfee" in squash(cells.get("pricing_method", "")) and is_blank(cells["quantity"])
    if is_flat or _gives_segment_totals(header):
        size = Decimal(1) if is_flat else notation.number("quantity", cells["quantity"])
        cells["quantity"] = StoredNumber(-abs(size) if amount < 0 else size)
    if is_blank(cells["coterm_end"]):
        cells["service_start"] = ""
    claims: dict[str, Any] = {"charge": charge_of(cells.get("charge_type", ""))}
    if "price_base" in cells and claims["charge"] not in (Charge.ONE_TIME, Charge.USAGE):
        try:
            claims["price_period_months"] = months_bought(cells)
        except Unreadable as error:
            claims["unsure"] = error.cause
    if not is_blank(gross := cells.get("gross", "")) and notation.amount("gross", gross)[0] != amount:
        claims["unsure"] = "a discount charge parts its Net Amount from its Gross Amount, so its price is not shown"
    if (action := squash(cells["type"]).removesuffix("subscription")) in ("suspend", "resume"):
        claims["unsure"] = f"it is a {action} action, which no rule covers"
    if "discount" in squash(cells.get("pricing_method", "")):
        claims["unsure"] = "it is a discount charge"
    if squash(cells.get("term_type", "")) == "evergreen" or (cells.get("term_start") and not cells["term_end"]):
        claims["unsure"] = EVERGREEN
        cells["term_start"] = cells["term_end"] = ""
    return claims


def with_unpaired_held(lines: list[Line], header: Header) -> list[Line]:
    """A charge's own quantity is its new total. That gives the change only beside the row that credits the old."""
    if not _gives_segment_totals(header):
        return lines
    credited = {(line.sku, line.service_start) for line in lines if line.quantity < 0}
    doubt = "its quantity is the charge's new total, not the change; export the order delta's Quantity"
    return [
        replace(line, unsure=line.unsure or doubt)
        if line.coded_kind is Kind.EXPANSION and (line.sku, line.service_start) not in credited
        else line
        for line in lines
    ]


def _gives_segment_totals(header: Header) -> bool:
    return "rateplancharge" in squash(header.title("quantity"))


def months_bought(cells: dict[str, str]) -> int | None:
    """The months that the tier's price buys."""
    base, months = squash(cells["price_base"]).removeprefix("per"), cells.get("price_base_months", "")
    if base in ("", "billingperiod"):
        if not base and not cells.get("billing_period"):
            return None
        base, months = squash(cells.get("billing_period", "")), cells.get("billing_months", "")
    if period := price_period(months) if base == "specificmonths" else _MONTHS.get(base):
        return period
    raise Unreadable(f"its List Price Base, {quoted(cells['price_base'])}, gives no number of months in this export")
