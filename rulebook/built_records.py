"""A record that a caller built has met none of loading's checks, and the engine takes its values on trust."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from itertools import pairwise
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from rulebook.engine import facts
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Charge, Reductions
from rulebook.engine.limits.grammar import NotUnderstood, parse_limit
from rulebook.engine.money import MINOR_PLACES

# An unknown convention or rounding is not here, since the engine holds the lines that need it.
_ONE_OF: dict[str, list[str]] = {"reductions": list(Reductions), "charge": list(Charge)}
_PRICES = ("protected_price", "list_price", "unit_price", "tolerance")
_MOST_PLACES = 20  # as in a table
# Holdings are not here, since several may begin on one day.
_KEYS: dict[type, tuple[str, ...]] = {
    facts.Term: ("start",),
    facts.Price: ("sku", "price_from"),
    facts.Product: ("sku",),
    facts.Tier: ("from_quantity",),
    facts.ContractedPrice: ("sku",),
    facts.ApprovedException: ("sku",),
    facts.Provisioning: ("sku", "line"),
}


def faults_in(value: Any, hint: Any, path: str, *, types_only: bool = False) -> Iterator[str]:
    """Names each value, at any depth, that does not suit its field. `types_only` suits an order, which may be odd."""
    within = partial(faults_in, types_only=types_only)
    if isinstance(hint, UnionType):
        if value is not None:
            (wanted,) = set(get_args(hint)) - {NoneType}
            yield from within(value, wanted, path)
    elif get_origin(hint) is tuple:
        if isinstance(value, tuple | list):
            kind = get_args(hint)[0]
            faults = [fault for index, each in enumerate(value) for fault in within(each, kind, f"{path}.{index}")]
            yield from faults if faults or types_only else _faults_in_rows(value, kind, path)
        else:
            yield f"{path}: give a tuple, not {type(value).__name__}"
    elif not _is_a(value, hint):
        yield f"{path}: give {hint.__name__}, not {type(value).__name__}"
    elif is_dataclass(value):
        for field in fields(value):
            yield from within(getattr(value, field.name), field.type, f"{path}.{field.name}")
    elif isinstance(value, Decimal) and not value.is_finite():
        yield f"{path}: give a finite number, not {value!r}"
    elif not types_only and (wanted := _allowed_instead(path.rpartition(".")[2], value)):
        yield f"{path}: give {wanted}, not {value!r}"


def as_declared(value: Any, hint: Any) -> Any:
    """A faultless value, with a Decimal for each int and a tuple for each list that stands for one."""
    if value is None:
        return None
    if isinstance(hint, UnionType):
        (hint,) = set(get_args(hint)) - {NoneType}
    if get_origin(hint) is tuple:
        return tuple(as_declared(each, get_args(hint)[0]) for each in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{each.name: as_declared(getattr(value, each.name), each.type) for each in fields(value)}
        )
    return Decimal(value) if hint is Decimal else value


def _faults_in_rows(rows: Sequence[Any], kind: type, path: str) -> Iterator[str]:
    """Of two rows with one key, the engine would take one by its position."""
    first: dict[tuple[str, ...], int] = {}
    for index, row in enumerate(rows):
        if kind in _KEYS:
            earlier = first.setdefault(tuple(str(getattr(row, name)).casefold() for name in _KEYS[kind]), index)
            if rows[earlier] != row:
                yield f"{path}.{index}: it has the {' and '.join(_KEYS[kind])} of {path}.{earlier}; give only one"
        if fault := _fault_between_fields(row):
            yield f"{path}.{index}: {fault}"
        if path.endswith(".limits"):
            try:
                parse_limit(row)
            except NotUnderstood as reason:
                yield f"{path}.{index}: {reason}"
    if kind is facts.Term:
        for term, later in pairwise(sorted(set(rows), key=lambda each: each.start)):
            if later.start <= term.end:
                yield f"{path}: {later} overlaps {term}"


def _fault_between_fields(row: object) -> str:
    if isinstance(row, facts.Term | facts.Entitlement) and row.end and row.end < row.start:
        return "it ends before it starts"
    if isinstance(row, facts.ContractedPrice) and not row.unsupported:
        return "give either a price or a discount" if (row.unit_price is None) == (row.discount_pct is None) else ""
    if isinstance(row, facts.Product) and row.percent and row.charge != Charge.PERCENT_OF_TOTAL:
        return f"only a charge of {Charge.PERCENT_OF_TOTAL} takes a percent"
    if isinstance(row, facts.ApprovedException):
        if not (row.approved_by.strip() and row.reference.strip()):
            return "give approved_by and a reference"
        if row.unit_price is not None and row.discount_pct is not None:
            return "give a price or a discount, not both"
        if {row.unit_price, row.discount_pct, row.charged_from, row.ends_on} == {None}:
            return "give a price, a discount, charged_from or ends_on"
    return ""


def _is_a(value: object, kind: type) -> bool:
    if kind is Decimal:
        return isinstance(value, Decimal | int)
    return isinstance(value, kind) and not isinstance(value, datetime)


def _allowed_instead(name: str, value: Any) -> str:
    if name in _ONE_OF and value not in ("", *_ONE_OF[name]):
        return f"one of {', '.join(_ONE_OF[name])}"
    if name == "sku" and (not value or value != value.strip()):  # it would match no line, and be passed over
        return "a SKU with no space around it"
    if isinstance(value, Decimal) and -int(value.as_tuple().exponent) > _MOST_PLACES:
        return f"at most {_MOST_PLACES} decimal places (make a Decimal from a string, never a float)"
    if name == "currency" and value not in MINOR_PLACES:
        return "an ISO code in capitals"
    if (name.endswith("_pct") or name == "percent") and not 0 <= value <= 100:
        return "0 to 100"
    if name in _PRICES and value < 0:
        return "0 or more"
    if name == "price_period_months" and not 1 <= value <= 120:
        return "1 to 120"
    if isinstance(value, date) and not EARLIEST_DATE <= value <= LATEST_DATE:
        return f"{EARLIEST_DATE} to {LATEST_DATE}"
    return ""
