"""An order written out as fields, in a fixture or a call to the API."""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    create_model,
    model_validator,
)

from orders.intake import limits
from orders.intake.accounting import Ledger
from orders.intake.aliases import DAY, FIGURE, PLAIN_COLUMNS
from orders.intake.drafts import Draft
from orders.intake.values.cells import distinct_prices
from orders.intake.values.text import is_blank
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Line, Order, Price, PrintedRecord, Schedule, Term
from rulebook.engine.money import MINOR_PLACES


def _iso_date(value: Any) -> Any:
    if not (isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)):
        raise ValueError("write a date like 2026-01-31")
    return value


def _currency(code: str) -> str:
    if code and code not in MINOR_PLACES:
        raise ValueError("use an ISO 4217 code, such as USD")
    return code


def _not_a_placeholder(number: str) -> str:
    """The next order with no number yet would replace it."""
    if is_blank(number) or number.upper() in ("TBA", "TBC", "TBD"):
        raise ValueError("give the order its own number")
    return number


def _whole_number(value: Any) -> Any:
    """A whole number may come as 12.0, as Salesforce writes it, but not as true or as 1e999999."""
    if isinstance(value, bool) or (isinstance(value, Decimal) and value.adjusted() > limits.MAX_WHOLE_DIGITS):
        raise ValueError("write a whole number, such as 12")
    return value


_MAX_DIGITS = limits.MAX_WHOLE_DIGITS + 18  # pydantic counts the decimal places, used or not
_NO_NUL = r"^[^\x00]*$"
Day = Annotated[date, Field(ge=EARLIEST_DATE, le=LATEST_DATE), BeforeValidator(_iso_date)]
Figure = Annotated[Decimal, Field(max_digits=_MAX_DIGITS, decimal_places=18, gt=-(10**12), lt=10**12)]
Identifier = Annotated[str, StringConstraints(min_length=1, max_length=limits.MAX_IDENTIFIER, pattern=_NO_NUL)]
Name = Annotated[str, StringConstraints(max_length=limits.MAX_NAME, pattern=_NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=limits.MAX_ROW_LENGTH, pattern=_NO_NUL)]
Currency = Annotated[str, AfterValidator(_currency)]
Months = Annotated[int, Field(ge=1, le=limits.MAX_PRICE_PERIOD), BeforeValidator(_whole_number)]
LineNumber = Annotated[int, Field(ge=0, lt=limits.MAX_LINE_NUMBER), BeforeValidator(_whole_number)]
PrintedPrice = Annotated[Decimal, Field(max_digits=_MAX_DIGITS, decimal_places=18, ge=0, lt=10**12)]
Percent = Annotated[Decimal, Field(decimal_places=18, ge=0, le=100)]


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Null and "" in an optional field say nothing, as a blank cell does."""
        if not isinstance(given, Mapping):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()} | {"order_total"}
        return {name: value for name, value in given.items() if name not in optional or value not in (None, "")}


_PLAIN: dict[str, Any] = {
    name: ({DAY: Day, FIGURE: Figure}.get(holds, Name) | None, None) for name, holds in PLAIN_COLUMNS.items()
}
_PlainFields: Any = create_model("_PlainFields", __base__=_Fields, **_PLAIN)


class LineFields(_PlainFields):
    """Named as the columns of a table of lines."""

    line: LineNumber | None = None
    sku: Identifier
    item: Name = ""
    type: Name = ""
    quantity: Figure
    unit_price: Figure | None = None
    prorated_unit_price: Figure | None = None
    price_period_months: Months | None = None
    service_start: Day | None = None
    coterm_end: Day | None = None
    factor: Figure | None = None
    extended: Figure
    currency: Currency = ""
    narrative: Prose = ""
    bundled: Annotated[bool | None, AfterValidator(lambda marked: marked or None)] = None
    protected_price: PrintedPrice | None = None
    list_price: PrintedPrice | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.unit_price is None and self.prorated_unit_price is None:
            raise ValueError("give unit_price or prorated_unit_price")
        if (self.service_start is None) != (self.coterm_end is None):
            raise ValueError("give both service_start and coterm_end, or neither on a one-time line")
        return self


class OrderFields(_Fields):
    order: Annotated[Identifier, AfterValidator(_not_a_placeholder)]
    agreement: Identifier
    order_date: Day
    customer: Name = ""
    region: Name = ""
    raised_by: Name = ""
    order_type: Name = ""
    sales_notes: Prose = ""
    total: Figure | None = Field(None, validation_alias=AliasChoices("total", "order_total"))
    currency: Currency = Field("", description="Of every line. One that names another holds the order.")
    lines: Annotated[list[LineFields], Field(min_length=1, max_length=limits.MAX_LINES_PER_ORDER)]
    # The order's own copy of the record, with the lines' protected_price and list_price.
    term_start: Day | None = None
    term_end: Day | None = None
    convention: Name = ""
    rounding: Name = ""
    price_period_months: Months | None = None
    discount_pct: Percent | None = None

    @model_validator(mode="after")
    def _has_a_whole_term(self) -> Self:
        if (self.term_start is None) != (self.term_end is None):
            raise ValueError("give both term_start and term_end, or neither")
        if self.term_start and self.term_end and self.term_end < self.term_start:
            raise ValueError("term_end is before term_start")
        return self


def _printed_record(given: OrderFields, disagreements: list[str]) -> PrintedRecord:
    prices = [
        Price(line.sku, line.protected_price, line.list_price, line.item)
        for line in given.lines
        if line.protected_price is not None or line.list_price is not None
    ]
    has_schedule = prices or given.discount_pct is not None
    return PrintedRecord(
        term=Term(given.term_start, given.term_end) if given.term_start and given.term_end else None,
        schedule=Schedule(distinct_prices(prices, disagreements), given.discount_pct) if has_schedule else None,
        convention=given.convention and convention_of(given.convention),
        rounding=given.rounding and rounding_of(given.rounding),
        price_period_months=given.price_period_months,
    )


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
            currency=line.currency or given.currency,
            **line.model_dump(exclude={"line", "type", "currency", "protected_price", "list_price"}),
        )
        for position, line in enumerate(given.lines, start=1)
    ]
    disagreements: list[str] = []
    printed = _printed_record(given, disagreements)
    order = Order(
        number=given.order,
        printed_total=given.total,
        lines=tuple(sorted(lines, key=lambda line: line.number)),
        printed=printed,
        disagreements=tuple(dict.fromkeys(disagreements)),
        **given.model_dump(
            include={"agreement", "order_date", "customer", "region", "raised_by", "order_type", "sales_notes"}
        ),
    )
    ledger = Ledger(order)
    ledger.currency(given.currency, f"currency: {given.currency}")
    ledger.own_remarks()
    order, set_aside = ledger.close()
    text = "\n".join(rows)
    return Draft(order, source_name, text, hashlib.sha256(text.encode()).hexdigest(), set_aside)
