"""All that a model is asked to say. `orders.auditing.cap_check` fails if a field here could act on an order."""

import re
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Kind
from rulebook.engine.findings import Recommendation
from rulebook.engine.rules import AGREEMENT_TERMS, Verdict


def _spelling_forgiven(value: Any) -> Any:
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def _iso_date(value: Any) -> date:
    """Pydantic alone would take a number as a timestamp."""
    day = date.fromisoformat(str(value).strip())
    if not EARLIEST_DATE <= day <= LATEST_DATE:
        raise ValueError("not a plausible date")
    return day


_Word = BeforeValidator(_spelling_forgiven)
_Quote = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class LineReading(BaseModel):
    line: int
    kind: Annotated[Literal["unstated", "expansion", "new-product", "unclear"], _Word]
    kind_quote: _Quote = Field(description="Exact words of the narrative that show the kind, or empty")
    availability: Annotated[Literal["unstated", "stated", "unclear"], _Word]
    availability_quote: _Quote = Field(description="Exact words of the narrative that say when, or empty")


class ReadingsReply(BaseModel):
    lines: list[LineReading]


class TwoReadings(BaseModel):
    """The only part of a whole-order answer that reaches a check."""

    line: int
    addon_kind: Annotated[Kind, _Word]
    effective_start: Annotated[date, BeforeValidator(_iso_date)] = Field(description="YYYY-MM-DD")


class LineAnswer(TwoReadings):
    verdict: Verdict
    term: str = Field(json_schema_extra={"enum": list(AGREEMENT_TERMS.values())})
    amount_at_issue: str = Field(description='Signed, such as "-12.40"')
    citation: str = Field(description="The line's own row, verbatim; empty for TIES")
    why: str = Field(description="One sentence")


class WholeOrderReply(BaseModel):
    lines: list[LineAnswer]
    recommendation: Recommendation
    dispute_lines: list[int]
    amount_at_issue_total: str
    confidence: int = Field(description="Percent")
    why: str = Field(description="One sentence")


REPLIES = (ReadingsReply, WholeOrderReply)
# These name a finding and ask for nothing, though some sound as if they did.
FINDING_WORDS = frozenset({*Verdict, *AGREEMENT_TERMS.values(), *Recommendation})


@cache
def schema_of(reply: type[BaseModel]) -> dict[str, Any]:
    """The plain subset that every provider enforces: no references, and every object closed."""
    full = reply.model_json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = full["$defs"][node["$ref"].rpartition("/")[2]]
        if node["type"] == "object":
            properties = {name: plain(each) for name, each in node["properties"].items()}
            return {
                "type": "object",
                "properties": properties,
                "required": list(properties),
                "additionalProperties": False,
            }
        if node["type"] == "array":
            return {"type": "array", "items": plain(node["items"])}
        return {key: node[key] for key in ("type", "enum", "description") if key in node}

    return plain(full)
