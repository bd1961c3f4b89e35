"""A file of labelled narratives: one JSON object a line."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from evaluations.json_lines import read_json_lines
from orders.reading.base import Narrative
from rulebook.engine.facts import Kind
from rulebook.errors import CotermError

UNSTATED, UNCLEAR = "unstated", "unclear"
NO_SHAPE = "not given"
KIND_LABELS = (*(kind.value for kind in Kind), UNSTATED, UNCLEAR)
# Leaves room for a term on either side of any date in a row.
YEARS = range(1910, 2190)


class NarrativesFileError(CotermError):
    """The message names the file, the row and the cause."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    id: str
    narrative: Narrative
    kind: str  # one of KIND_LABELS
    start: date | None  # None: labelled unclear
    shape: str
    kind_quotes: tuple[str, ...] | None = None  # None: the file does not mark the words
    start_quotes: tuple[str, ...] | None = None


_DATE = f"a date such as 2026-03-09, between {YEARS[0]} and {YEARS[-1]}"
_Day = Annotated[date, Field(strict=True, ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 12, 31))]


class _Fields(BaseModel):
    kind: str = Field(pattern=f"^({'|'.join(KIND_LABELS)})$", description=f"one of {', '.join(KIND_LABELS)}")
    narrative: str = Field(description="text")
    order_date: _Day = Field(description=_DATE)
    service_start: _Day = Field(description=_DATE)
    start: _Day | Literal["unclear"] = Field(description=_DATE)
    id: Any = None
    item: str | None = Field(None, description="text")
    start_shape: str | None = Field(None, description="text")
    kind_quotes: tuple[str, ...] | None = Field(None, description="a list of texts")
    start_quotes: tuple[str, ...] | None = Field(None, description="a list of texts")


def read_rows(path: Path) -> list[Row]:
    rows = [_row(fields, number) for number, fields in read_json_lines(path, _Fields, NarrativesFileError)]
    if not rows:
        raise NarrativesFileError(f"{path}: the file has no narratives")
    return rows


def _row(fields: _Fields, number: int) -> Row:
    return Row(
        id=f"row {number}" if fields.id is None else str(fields.id),
        narrative=Narrative(
            text=fields.narrative,
            item=fields.item or "",
            order_date=fields.order_date,
            service_start=fields.service_start,
        ),
        kind=fields.kind,
        start=fields.start if isinstance(fields.start, date) else None,
        shape=fields.start_shape or NO_SHAPE,
        kind_quotes=fields.kind_quotes,
        start_quotes=fields.start_quotes,
    )
