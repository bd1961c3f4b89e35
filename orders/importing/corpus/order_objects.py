"""An order written out as fields in a fixture."""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from orders.intake import limits
from orders.intake.drafts import Draft
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Line, Order
from rulebook.engine.money import MINOR_PLACES


def _iso_date(value: Any) -> Any:
    if not (isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)):
        raise ValueError("write a date like 2026-01-31")
    return value


def _currency(code: str) -> str:
    if code and code not in MINOR_PLACES:
        raise ValueError("use an ISO 4217 code, such as USD")
    return code


_NO_NUL = r"^[^\x00]*$"
Day = Annotated[date, Field(ge=EARLIEST_DATE, le=LATEST_DATE), BeforeValidator(_iso_date)]
Figure = Annotated[Decimal, Field(max_digits=27, decimal_places=18, gt=-(10**12), lt=10**12)]
Identifier = Annotated[str, StringConstraints(min_length=1, max_length=limits.MAX_IDENTIFIER, pattern=_NO_NUL)]
Name = Annotated[str, StringConstraints(max_length=limits.MAX_NAME, pattern=_NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=limits.MAX_ROW_LENGTH, pattern=_NO_NUL)]
Currency = Annotated[str, AfterValidator(_currency)]


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class LineFields(_Fields):
    """Named as the columns of a table of lines."""

    line: Annotated[int, Field(ge=0, lt=limits.MAX_LINE_NUMBER, strict=True)] | None = None
    sku: Identifier
    item: Name = ""
    type: Name = ""
    quantity: Figure
    unit_price: Figure | None = None
    prorated_unit_price: Figure | None = None
    price_period_months: Annotated[int, Field(ge=1, le=limits.MAX_PRICE_PERIOD, strict=True)] | None = None
    service_start: Day | None = None
    coterm_end: Day | None = None
    factor: Figure | None = None
    extended: Figure
    currency: Currency = ""
    narrative: Prose = ""
    prior_quantity: Figure | None = None
    bundled: Annotated[bool | None, AfterValidator(lambda marked: marked or None)] = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.unit_price is None and self.prorated_unit_price is None:
            raise ValueError("give unit_price or prorated_unit_price")
        if (self.service_start is None) != (self.coterm_end is None):
            raise ValueError("give both service_start and coterm_end, or neither on a one-time line")
        return self


class OrderFields(_Fields):
    order: Identifier
    agreement: Identifier
    order_date: Day
    customer: Name = ""
    region: Name = ""
    raised_by: Name = ""
    order_type: Name = ""
    sales_notes: Prose = ""
    total: Figure | None = None
    lines: Annotated[list[LineFields], Field(min_length=1, max_length=limits.MAX_LINES_PER_ORDER)]


def draft_from_fields(fields: Mapping[str, Any], source_name: str) -> Draft:
    """Raises pydantic's ValidationError. A line's citation is its own object, as given."""
    given = OrderFields.model_validate(fields)
    header = {name: value for name, value in fields.items() if name != "lines"}
    rows = [json.dumps(row, ensure_ascii=False, default=str) for row in (header, *fields["lines"])]
    lines = [
        Line(
            number=position if line.line is None else line.line,
            coded_type=line.type,
            citation=rows[position],
            source_row=position + 1,
            **line.model_dump(exclude={"line", "type"}),
        )
        for position, line in enumerate(given.lines, start=1)
    ]
    order = Order(
        number=given.order,
        printed_total=given.total,
        lines=tuple(sorted(lines, key=lambda line: line.number)),
        **given.model_dump(exclude={"order", "total", "lines"}),
    )
    text = "\n".join(rows)
    return Draft(order, source_name, text, hashlib.sha256(text.encode()).hexdigest())
