"""A typed row of a table of records."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from orders.intake.drafts import Notice, Rejection


@dataclass(frozen=True, slots=True)
class RecordRow:
    kind: str  # the name of one of RECORD_LAYOUTS
    values: dict[str, Any]  # by our column, without the blanks
    source_name: str
    row: int
    columns: Collection[str] = ()  # those in which a blank clears the stored value; any other blank keeps it
    is_export: bool = False  # from a billing system, which gives a SKU's holdings and a schedule's tiers whole


RecordItem = RecordRow | Rejection | Notice
