"""A record that a caller built has met none of loading's checks, and the engine takes its values on trust.

The checks are the record models' own, made on rows that are never saved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from django.core.validators import MaxValueValidator, MinValueValidator

from rulebook import models
from rulebook.engine import facts
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, MAX_PLACES
from rulebook.engine.limits.grammar import NotUnderstood, parse_limit

_MODELS: dict[type, type[models.Record]] = {
    facts.Subscription: models.Subscription,
    facts.Term: models.Term,
    facts.Price: models.Price,
    facts.Clauses: models.Clauses,
    facts.Entitlement: models.Entitlement,
    facts.Provisioning: models.Provisioning,
    facts.Product: models.PriceBookEntry,
    facts.Tier: models.Tier,
    facts.ContractedPrice: models.ContractedPrice,
    facts.ApprovedException: models.ApprovedException,
}
# By a field's name, which has the same bounds in every table.
_VALIDATORS = {field.name: field.validators for model in _MODELS.values() for field in model._meta.fields}
_ONE_OF = {
    name: allowed
    for model in _MODELS.values()
    for name, allowed in model.ONE_OF.items()
    if name not in ("convention", "rounding")  # the engine holds the lines that need an unknown one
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
    if path.endswith(".limits"):
        for index, row in enumerate(rows):
            try:
                parse_limit(row)
            except NotUnderstood as reason:
                yield f"{path}.{index}: {reason}"
    if not (model := _MODELS.get(kind)):
        return
    names = [field.name for field in fields(kind) if field.name in model.content_fields()]
    required = [field.name for field in model._meta.fields if field.name in names and not field.blank]
    key = [name for name in model.KEY if name in names]
    records = [model(**{name: getattr(row, name) for name in names}) for row in rows]
    first: dict[tuple[Any, ...], int] = {}
    for index, record in enumerate(records):
        earlier = first.setdefault(record.identity(), index)
        if rows[earlier] != rows[index] and kind is not facts.Entitlement:  # several holdings may begin on one day
            yield f"{path}.{index}: it has the {' and '.join(key)} of {path}.{earlier}; give only one"
        if blank := [name for name in required if not str(getattr(record, name)).strip()]:
            yield f"{path}.{index}: give {' and '.join(blank)}"
        yield from (f"{path}.{index}: {_as_clause(fault.message)}" for fault in record.faults())
    if kind is facts.Entitlement:
        yield from _repeated_holdings(rows, path)
    for fault in model.faults_among([records[index] for index in first.values()]):
        yield f"{path}: {_as_clause(fault.message)}"


def _repeated_holdings(holdings: Sequence[facts.Entitlement], path: str) -> Iterator[str]:
    """The engine adds up their quantities, so one that was given twice would double what is held."""
    first: dict[facts.Entitlement, int] = {}
    for index, holding in enumerate(holdings):
        earlier = first.setdefault(replace(holding, sku=holding.sku.casefold()), index)
        if earlier != index and holding.quantity:
            yield f"{path}.{index}: it repeats {path}.{earlier}; give it once, or give each its own reference"


def _as_clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def _is_a(value: object, kind: type) -> bool:
    if kind is Decimal:
        return isinstance(value, Decimal | int)
    return isinstance(value, kind) and not isinstance(value, datetime)


def _allowed_instead(name: str, value: Any) -> str:
    if name == "currency":
        return "" if value in _ONE_OF[name] else "an ISO code in capitals"
    if name in _ONE_OF and value not in ("", *_ONE_OF[name]):
        return f"one of {', '.join(_ONE_OF[name])}"
    if name == "sku" and (not value or value != value.strip()):  # it would match no line, and be passed over
        return "a SKU with no space around it"
    if isinstance(value, Decimal) and -int(value.as_tuple().exponent) > MAX_PLACES:
        return f"at most {MAX_PLACES} decimal places (make a Decimal from a string, never a float)"
    if isinstance(value, date):
        return "" if EARLIEST_DATE <= value <= LATEST_DATE else f"{EARLIEST_DATE} to {LATEST_DATE}"
    least, most = _bound(name, MinValueValidator), _bound(name, MaxValueValidator)
    if (least is not None and value < least) or (most is not None and value > most):
        return f"{least} or more" if most is None else f"{least} to {most}"
    return ""


def _bound(name: str, kind: type[MinValueValidator | MaxValueValidator]) -> Any:
    return next((each.limit_value for each in _VALIDATORS.get(name, ()) if isinstance(each, kind)), None)
