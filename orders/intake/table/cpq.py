"""What a row of Salesforce CPQ quote lines or order products says, in our columns."""

from decimal import Decimal
from typing import Any

from orders.intake.errors import Unreadable, quoted
from orders.intake.table.cells import is_existing, truth
from orders.intake.table.headers import Header
from orders.intake.values.cells import charge_of, price_period
from orders.intake.values.figures import StoredNumber
from orders.intake.values.markup import without_html as without_html
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, squash
from rulebook.engine.facts import Charge, kind_of_type

NOT_EXISTING = "Not existing"  # no proof of a new product: a seller can add a second line for one that is held
EVERGREEN = "the subscription is evergreen, so it has no term to end with"

_QUOTE_TYPES = {"quote", "amendment", "renewal", "requote"}
_TYPE_BY_ACTION = {"quantityincrease": "Expansion", "quantityreduction": "Reduction"} | dict.fromkeys(
    ("cancelation", "cancellation"), "Reduction"
)


def translate(cells: dict[str, str], header: Header, notation: Notation) -> dict[str, Any]:
    """Rewrites the cells as a canonical row, and returns the line's fields that no canonical column holds."""
    for field in ("narrative", "sales_notes"):
        if field in cells:
            cells[field] = without_html(cells[field])
    if squash(cells.get("type", "")) in _QUOTE_TYPES:  # a report labels the quote's type plainly "Type"
        cells["order_type"], cells["type"] = cells.get("order_type") or cells["type"], ""
    change = _change(cells, notation)
    if "quantity" not in cells:
        cells["quantity"] = cells["new_total"] if change is None else StoredNumber(change)
    cells["type"] = _coded_type(cells, notation)
    _settle_dates(cells, header)
    claims: dict[str, Any] = {"charge": _charge(cells), "unsure": _doubt(cells, change, notation)}
    if "line_period" in cells and cells["service_start"] and claims["charge"] != Charge.ONE_TIME:
        try:
            claims["price_period_months"] = price_period(cells["line_period"]) or 12
        except Unreadable:
            claims["unsure"] = f"its Default Subscription Term, {quoted(cells['line_period'])}, is not in months"
    return claims


def _change(cells: dict[str, str], notation: Notation) -> Decimal | None:
    """The new total less the prior quantity, where the row gives both."""
    total, prior = cells.get("new_total", ""), cells.get("prior_quantity", "")
    if is_blank(total):
        return None
    if not is_blank(prior):
        return notation.number("new_total", total) - notation.number("prior_quantity", prior)
    if "existing" in cells and is_existing(cells) is False:
        return notation.number("new_total", total)
    if "quantity" not in cells and is_existing(cells):
        raise Unreadable("an existing line has no Prior Quantity, so export Effective Quantity")
    return None


def _coded_type(cells: dict[str, str], notation: Notation) -> str:
    typed, action = cells.get("type", ""), cells.get("action", "")
    if kind_of_type(typed) or squash(typed) in ("reduction", "credit"):
        return typed
    if not is_blank(action) and squash(action) != "new":
        return _TYPE_BY_ACTION.get(squash(action), action)
    if cells.keys().isdisjoint(("existing", "upgraded", "revised", "action")):
        prior = cells.get("prior_quantity", "")
        return "Expansion" if not is_blank(prior) and notation.number("prior_quantity", prior) > 0 else typed
    existing = is_existing(cells)
    return "Expansion" if existing else NOT_EXISTING if existing is False else f"Existing: {cells['existing']}"


def _settle_dates(cells: dict[str, str], header: Header) -> None:
    """A blank Start Date or End Date is the quote's. A line left with one date is taken as undated."""
    for field, inherited in (("service_start", "quote_start"), ("coterm_end", "quote_end")):
        if is_blank(cells[field]) and "effective" not in header.title(field).lower():
            cells[field] = cells.get(inherited, "")
    if is_blank(cells["service_start"]) or is_blank(cells["coterm_end"]):
        cells["service_start"] = cells["coterm_end"] = ""


def _charge(cells: dict[str, str]) -> str | None:
    pricing = cells.get("subscription_pricing")
    if charge := charge_of(pricing or "") or charge_of(cells.get("charge_type", "")):
        return charge
    return Charge.ONE_TIME.value if pricing is not None and is_blank(pricing) else None


def _doubt(cells: dict[str, str], change: Decimal | None, notation: Notation) -> str | None:
    if squash(cells.get("term_type", "")) == "evergreen" or truth(cells.get("evergreen", "")):
        return EVERGREEN
    if truth(cells.get("optional", "")) is None:
        return f"Optional is {quoted(cells['optional'])}, which is neither yes nor no"
    if squash(cells.get("pricing_method", "")) == "block":
        return "it has block pricing, which hides the quantity"
    quantity = notation.number("quantity", cells["quantity"])
    if change is None and squash(cells.get("schedule_type", "")) == "slab" and abs(quantity) <= 1:
        return "it has a slab discount schedule, which hides the quantity"
    if change is not None and change != quantity and squash(cells.get("order_type", "")) != "renewal":
        return "its Effective Quantity is not the change in its Quantity, as under block or slab pricing"
    return None
