"""How a holding's values are kept and ranked, whether it was loaded or built by a caller."""

from datetime import date
from decimal import Decimal
from typing import Any

_HOLDING = (
    *("sku", "start", "end", "quantity", "unit_price", "discount_pct", "partner_discount_pct"),
    *("net_price", "priced_to", "factor", "price_period_months", "reference", "change"),
)


def rank_of_part(part: dict[str, Any]) -> tuple[date, str, Decimal, list[str]]:
    """A gap is measured from the first holding, so how a table was sorted must not decide which that is."""
    rest = [str(part.get(field, "")) for field in _HOLDING]
    return part["start"], part.get("reference", ""), -Decimal(part.get("quantity", 0)), rest


def as_part(values: dict[str, Any]) -> dict[str, Any]:
    """With each figure written one way, so that 12.0 from one export is no change from another's 12.00."""
    part = {field: values[field] for field in _HOLDING if field in values}
    for field, value in part.items():
        if isinstance(value, Decimal) and field != "factor":  # whose printed places say how exact it is
            part[field] = f"{value.normalize() + Decimal('0.00' if field.endswith('price') else 0):f}"
    return part
