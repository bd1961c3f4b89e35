"""An exemplar: one statement, and how it should be read. A file holds one JSON object a line."""

import hashlib
import json
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from orders.reading.base import Narrative
from orders.reading.recognizers.words import keys_of
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Kind
from rulebook.engine.readings import Doubt, NarrativeReading, Stance

HOLD = "hold, by design"
NO_MATCH = "no match"  # for an edge case that lies just outside the shape
SHAPE_NAME = r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
LONGEST_STATEMENT = 4000
MOST_WORDS = 25

Day = Annotated[date, Field(ge=EARLIEST_DATE, le=LATEST_DATE)]


class Point(StrEnum):
    KIND = "kind"
    START = "start"


class Origin(StrEnum):
    TRAINING = "training"
    CORRECTION = "correction"
    WRITTEN = "written"
    EDGE_CASE = "edge-case"


CITED = (Origin.TRAINING, Origin.CORRECTION)


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Provenance(_Row):
    source: Origin
    author: str = Field(min_length=1)
    cites: str = ""  # a training row's id, or a correction's
    note: str = ""


class Exemplar(_Row):
    id: str
    shape: str = Field(pattern=f"^{SHAPE_NAME}$", max_length=60)
    statement: str = Field(min_length=1, max_length=LONGEST_STATEMENT)
    point: Point
    expected: str  # a kind, an ISO date, HOLD or NO_MATCH
    words: str = ""  # the part of the statement that carries the meaning
    item: str = ""
    order_date: Day
    service_start: Day
    provenance: Provenance

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if self.expected not in (HOLD, NO_MATCH):
            if self.point is Point.KIND and self.expected not in tuple(Kind):
                raise ValueError(f'"expected" must be expansion, new-product, "{HOLD}" or "{NO_MATCH}"')
            if self.point is Point.START and not _is_a_day(self.expected):
                raise ValueError(f'"expected" must be a date such as 2026-03-09, "{HOLD}" or "{NO_MATCH}"')
        if self.expected != NO_MATCH:
            if self.words not in self.statement:
                raise ValueError("the words must be copied exactly from the statement")
            if not 0 < len(keys_of(self.words)) <= MOST_WORDS:
                raise ValueError(f"mark between 1 and {MOST_WORDS} words")
        if (self.provenance.source in CITED) != bool(self.provenance.cites):
            raise ValueError('"cites" is required for a training line or a correction, and only for those')
        return self

    @property
    def narrative(self) -> Narrative:
        return Narrative(
            text=self.statement, item=self.item, order_date=self.order_date, service_start=self.service_start
        )

    def is_met_by(self, reading: NarrativeReading) -> bool:
        said = reading.kind if self.point is Point.KIND else reading.start
        if said.stance is Stance.STATED:
            return str(said.value) == self.expected
        return self.expected == (HOLD if said.doubt is Doubt.BY_DESIGN else NO_MATCH)

    def as_line(self) -> str:
        return json.dumps(self.model_dump(mode="json", exclude_defaults=True), ensure_ascii=False)


def _is_a_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def worded(error: ValidationError) -> str:
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, "))))
        for each in error.errors()
    )


def as_jsonl(exemplars: Iterable[Exemplar]) -> str:
    """The one spelling of these exemplars."""
    return "".join(f"{each.as_line()}\n" for each in sorted(exemplars, key=lambda each: each.id))


def from_jsonl(text: str) -> list[Exemplar]:
    return [Exemplar.model_validate_json(line) for line in text.split("\n") if line]


def digest_of(exemplars: Iterable[Exemplar]) -> str:
    """The SHA-256 of their file."""
    return hashlib.sha256(as_jsonl(exemplars).encode()).hexdigest()
