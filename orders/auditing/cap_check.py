"""The cap as a shape (C-10): a system check that no reply and no output has a field that could act on an order."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any, get_args

from django.core.checks import Error

from orders.models import Check, LineCheck
from orders.reading.model import schemas
from orders.reporting import findings as reporting
from rulebook.engine.facts import Line, Order
from rulebook.engine.findings import OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import NarrativeReading

_FORBIDDEN_WORD = re.compile(
    r"(?:re|auto)?(?:book|approv|authori[sz]|accept|invoic|bill|charge$|credit|refund|pay|pric|discount|waiv|"
    r"writeoff|factor|owed|due$|adjust|cancel|renew|terminat|suspend|activat|provision|extend$|upgrad|downgrad|"
    r"amend|subscription|action|execut|command|tool)",
)


def check_cap(**kwargs: Any) -> list[Error]:
    return cap_errors(_shapes())


def cap_errors(shapes: Iterable[tuple[str, list[str]]]) -> list[Error]:
    """Each shape is a description, and the names of its fields and choices."""
    return [
        Error(
            f'{shape} has "{name}", which could book, approve, invoice, reprice, discount, waive or act.',
            hint="Coterm only reports findings. Remove it.",
            id="orders.E001",
        )
        for shape, names in shapes
        for name in sorted(set(names) - schemas.FINDING_WORDS)
        if any(_FORBIDDEN_WORD.match(word.lower()) for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name))
    ]


def _shapes() -> Iterator[tuple[str, list[str]]]:
    for reply in schemas.REPLIES:
        yield f"The reply schema {reply.__name__}", list(names_in_schema(schemas.schema_of(reply)))
    for output in (NarrativeReading, OrderFinding):
        yield f"The output {output.__name__}", list(_names_in_class(output))
    for table in (Check, LineCheck):
        yield f"The table {table.__name__}", [field.name for field in table._meta.concrete_fields]
    yield "The jsonl output", list(_keys(reporting.order_object(_a_finding())))
    yield "The csv output", [*reporting.CsvReport.ORDER_COLUMNS, *reporting.CsvReport.LINE_COLUMNS]


def names_in_schema(schema: Mapping[str, Any]) -> Iterator[str]:
    """Choices too: a field named "next" that may be "approve" is no better."""
    yield from schema.get("enum", ())
    for name, inner in schema.get("properties", {}).items():
        yield name
        yield from names_in_schema(inner)
    if "items" in schema:
        yield from names_in_schema(schema["items"])
    for inner in (*schema.get("anyOf", ()), *schema.get("$defs", {}).values()):
        yield from names_in_schema(inner)


def _names_in_class(shape: Any) -> Iterator[str]:
    for inner in get_args(shape):
        yield from _names_in_class(inner)
    if is_dataclass(shape) and shape is not Line:  # a finding's line is the seller's input, quoted
        for field in fields(shape):
            yield field.name
            yield from _names_in_class(field.type)


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys(inner)


def _a_finding() -> OrderFinding:
    """Any finding shows the output's keys. This one has no record, so it has notes too."""
    one, day = Decimal(1), date(2026, 1, 1)
    line = Line(
        number=1,
        sku="",
        coded_type="",
        quantity=one,
        unit_price=one,
        service_start=day,
        coterm_end=day,
        factor=one,
        extended=one,
    )
    return judge_order(Order(number="", agreement="", order_date=day, lines=(line,)))
