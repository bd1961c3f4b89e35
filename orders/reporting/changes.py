"""What a resubmitted order changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from orders.models import Revision
from rulebook.engine.facts import LINE_CONTENT, Line, Order

_HEADER = (
    *("agreement", "order_date", "order_type", "customer", "vendor", "region", "raised_by", "sales_notes"),
    "printed_total",
)
_RECORD = ("convention", "rounding", "price_period_months", "currency")
_LINE = [name for name in LINE_CONTENT if name != "number"]
_LABELS = {"sku": "SKU", "coded_type": "type", "coterm_end": "co-term end"}
_MOST_EDITS_WITH_THE_SKU = 2  # with more, another SKU under the same number is another line
_NEIGHBOURS = 50  # compared with each line, so that a long order is not compared all against all


class Change(NamedTuple):
    place: str
    field: str
    before: str
    after: str


def changes_in(revision: Revision) -> list[Change]:
    """Since the revision before it."""
    if revision.number == 1:
        return []
    earlier = Revision.objects.get(order=revision.order, number=revision.number - 1).as_facts()
    order = revision.as_facts()
    before, after = _fields(earlier), _fields(order)
    changes = [each for place in before | after for each in _changes(place, before.get(place), after.get(place))]
    pairs, renumbered = _paired(earlier.lines, order.lines), []
    for at, old in enumerate(earlier.lines):
        new = order.lines[pairs[at]] if at in pairs else None
        place = f"Line {old.number}"
        if new and new.number != old.number:
            renumbered.append(Change(place, "number", str(old.number), str(new.number)))
            place = f"Line {new.number} (was {old.number})"
        changes += _changes(place, _content(old), _content(new) if new else None)
    for at in sorted(set(range(len(order.lines))) - set(pairs.values())):
        changes += _changes(f"Line {order.lines[at].number}", None, _content(order.lines[at]))
    return changes or renumbered


def _changes(place: str, old: dict[str, object] | None, new: dict[str, object] | None) -> list[Change]:
    if old is None or new is None:
        return [Change(place, "added" if old is None else "removed", _whole(old), _whole(new))]
    return [
        Change(place, _LABELS.get(name, name.replace("_", " ")), _text(old[name]), _text(new[name]))
        for name in old
        if old[name] != new[name] or (name == "factor" and _text(old[name]) != _text(new[name]))
    ]


def _paired(before: Sequence[Line], after: Sequence[Line]) -> dict[int, int]:
    """Which line became which, by position. Numbers shift when a line is removed, so the likest lines pair first."""
    old, new = ([tuple(_content(line).values()) for line in lines] for lines in (before, after))
    places = defaultdict(list)
    for at, line in enumerate(after):
        for key in (new[at], line.sku.casefold(), line.number):
            places[key].append(at)
    candidates = []
    for at, line in enumerate(before):
        for key in (old[at], line.sku.casefold(), line.number):
            middle = bisect_left(places[key], at)
            for other in places[key][max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]:
                edits = sum(one != two for one, two in zip(old[at], new[other], strict=True))
                if key != line.number or edits <= _MOST_EDITS_WITH_THE_SKU:
                    candidates.append((edits, line.number != after[other].number, abs(at - other), at, other))
    pairs: dict[int, int] = {}
    taken = set()
    for *_, at, other in sorted(candidates):
        if at not in pairs and other not in taken:
            pairs[at] = other
            taken.add(other)
    return pairs


def _content(line: Line) -> dict[str, object]:
    return {name: getattr(line, name) for name in _LINE}


def _fields(order: Order) -> dict[str, dict[str, object]]:
    printed, schedule = order.printed, order.printed.schedule
    places: dict[str, dict[str, object]] = {
        "Order": {name: getattr(order, name) for name in _HEADER}
        | {"rows_disagree_on": ", ".join(order.disagreements), "not_accounted_for": " ".join(order.unaccounted)},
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
    return places


def _text(value: object) -> str:
    return f"{value:,f}" if isinstance(value, Decimal) else "" if value is None else str(value)


def _whole(fields: dict[str, object] | None) -> str:
    return " · ".join(filter(None, (_text(value) for value in (fields or {}).values() if value is not False)))
