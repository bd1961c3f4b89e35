"""What the API answers with, and the filters of its list. An order as sent is `OrderFields`."""

from datetime import date
from typing import Annotated, Any

from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict

from orders.auditing.cap_check import cap_errors, names_in_schema
from orders.importing.arrivals import Arrival
from orders.importing.corpus.order_objects import Day, Name
from orders.models import Disposition, Outcome, Status
from rulebook.engine.findings import Recommendation

MAX_PAGE = 200
Amount = Annotated[str, Field(description="A decimal, in the order's currency.", examples=["-12.40"])]


class _Reply(BaseModel):
    # A key that `check_orders` gains is passed on, and is under the cap's check of that output.
    model_config = ConfigDict(extra="allow")


class Note(_Reply):
    code: str
    message: str


class LineResult(_Reply):
    line: int
    addon_kind: str | None
    effective_start: date | None
    verdict: str | None = Field(description="Null while the line is held.")
    term: str | None
    amount_at_issue: Amount | None
    citation: str | None = Field(description="The line as it was sent. Null where it ties.")
    held: bool
    notes: list[Note]
    sku: str
    kind_source: str
    start_source: str


class Result(_Reply):
    """The object that `check_orders --format jsonl` prints."""

    order: str
    recommendation: Recommendation | None = Field(description="Only PASS means that the order ties.")
    held: bool
    dispute_lines: list[int]
    amount_at_issue_total: Amount
    currency: str
    notes: list[Note]
    lines: list[LineResult]


class StoredResult(Result):
    status: Status = Field(description="Where its review stands.")
    outcome: Outcome | None = Field(description="What the reviewer made of this check.")
    disposition: Disposition | None = Field(description="What the review has made of the order.")
    marked: bool = Field(description="Something that came after its review needs another look.")
    assignee: str | None
    revision: int
    agreement: str
    customer: str
    order_date: date
    url: str = Field(description="The order's page.")


class Received(StoredResult):
    arrival: Arrival
    remark: str = Field(description="Says that a stored order was revised or reopened, or that this one is ignored.")


class Page(_Reply):
    count: int = Field(description="Of all the orders that match.")
    next: str | None = Field(description="The next page's address.")
    items: list[StoredResult]


class FieldError(_Reply):
    field: str = Field(examples=["lines[0].quantity"])
    message: str


class Problem(_Reply):
    detail: str
    errors: list[FieldError] = []


class Filters(Schema):
    status: list[Status] = Field([], description="Repeat it for any of several.")
    recommendation: Recommendation | None = None
    held: bool | None = None
    agreement: Name | None = None
    assignee: Name | None = None
    search: Name = Field("", description="Beginnings of words in the number, agreement, customer or seller.")
    dated_from: Day | None = None
    dated_to: Day | None = None
    limit: int = Field(50, ge=1, le=MAX_PAGE)
    offset: int = Field(0, ge=0, le=10**9)


def check_replies(**kwargs: Any) -> list[Any]:
    """The cap's system check, on every reply above. What a caller sends is the seller's input, and may name prices."""
    replies = [each for each in globals().values() if isinstance(each, type) and issubclass(each, _Reply)]
    return cap_errors(
        (f"The API's {reply.__name__}", list(names_in_schema(reply.model_json_schema()))) for reply in replies
    )
