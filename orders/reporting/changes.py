"""What a resubmitted order changed."""

from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from orders.models import Revision
from rulebook.engine.facts import LINE_CONTENT, Order

_HEADER = ("agreement", "order_date", "customer", "vendor", "region", "raised_by", "sales_notes", "printed_total")
_RECORD = ("convention", "rounding", "price_period_months", "currency")
_LINE = [name for name in LINE_CONTENT if name != "number"]
_LABELS = {"sku": "SKU", "coded_type": "type", "coterm_end": "co-term end"}


class Change(NamedTuple):
    place: str
    field: str
    before: str
    after: str


def changes_in(revision: Revision) -> list[Change]:
    """Since the revision before it."""
    if revision.number == 1:
        return []
    earlier = Revision.objects.get(order=revision.order, number=revision.number - 1)
    before, after = _fields(earlier.as_facts()), _fields(revision.as_facts())
    changes = []
    for place in before | after:
        old, new = before.get(place), after.get(place)
        if old is None or new is None:
            changes.append(Change(place, "added" if old is None else "removed", _whole(old), _whole(new)))
            continue
        for name in old:
            if old[name] != new[name] or (name == "factor" and _text(old[name]) != _text(new[name])):
                label = _LABELS.get(name, name.replace("_", " "))
                changes.append(Change(place, label, _text(old[name]), _text(new[name])))
    return changes


def _fields(order: Order) -> dict[str, dict[str, object]]:
    printed, schedule = order.printed, order.printed.schedule
    places: dict[str, dict[str, object]] = {
        "Order": {name: getattr(order, name) for name in _HEADER}
        | {"rows_disagree_on": ", ".join(order.disagreements)},
        "Printed record": {name: getattr(printed, name) for name in _RECORD}
        | {
            "term": printed.term and f"{printed.term} {printed.term.stated_length}",
            "initial_term": printed.initial_term,
            "price_book": schedule and schedule.price_book,
            "discount": schedule and schedule.discount_pct,
        },
    }
    for price in schedule.prices if schedule else ():
        places[f"Printed price of {price.sku}"] = {
            name: getattr(price, name) for name in ("item", "protected_price", "list_price")
        }
    uses: Counter[int] = Counter()
    for line in order.lines:
        uses[line.number] += 1
        repeat = f" ({uses[line.number]})" if uses[line.number] > 1 else ""
        places[f"Line {line.number}{repeat}"] = {name: getattr(line, name) for name in _LINE}
    return places


def _text(value: object) -> str:
    return f"{value:,f}" if isinstance(value, Decimal) else "" if value is None else str(value)


def _whole(fields: dict[str, object] | None) -> str:
    return " · ".join(filter(None, map(_text, (fields or {}).values())))
