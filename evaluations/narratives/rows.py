"""A file of labelled narratives: one JSON object a line."""

import codecs
import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from orders.reading.base import Narrative
from rulebook.engine.facts import Kind
from rulebook.errors import CotermError

UNSTATED, UNCLEAR = "unstated", "unclear"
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


def read_rows(path: Path) -> list[Row]:
    try:
        content = path.read_bytes()
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except OSError as error:
        raise NarrativesFileError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise NarrativesFileError(f"{path}: the file is not UTF-8 text") from error
    rows = []
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if not line.strip():
            continue
        try:
            rows.append(_row(json.loads(line), number))
        except (json.JSONDecodeError, RecursionError) as error:
            raise NarrativesFileError(f"{path}, row {number}: expected one JSON object on each line") from error
        except ValueError as error:
            raise NarrativesFileError(f"{path}, row {number}: {error}") from error
    if not rows:
        raise NarrativesFileError(f"{path}: the file has no narratives")
    return rows


def _row(fields: Any, number: int) -> Row:
    if not isinstance(fields, dict):
        raise ValueError("expected one JSON object on each line")
    if _text(fields, "kind") not in KIND_LABELS:
        raise ValueError(f'"kind" must be one of {", ".join(KIND_LABELS)}')
    return Row(
        id=str(fields.get("id", f"row {number}")),
        narrative=Narrative(
            text=_text(fields, "narrative"),
            item=_text(fields, "item", default=""),
            order_date=_date(fields, "order_date"),
            service_start=_date(fields, "service_start"),
        ),
        kind=fields["kind"],
        start=None if fields.get("start") == UNCLEAR else _date(fields, "start"),
        shape=_text(fields, "start_shape", default="not given"),
        kind_quotes=_quotes(fields, "kind_quotes"),
        start_quotes=_quotes(fields, "start_quotes"),
    )


def _text(fields: dict[str, Any], name: str, default: str | None = None) -> str:
    value = default if fields.get(name) is None else fields[name]
    if not isinstance(value, str):
        raise ValueError(f'"{name}" is missing' if value is None else f'"{name}" must be text')
    return value


def _date(fields: dict[str, Any], name: str) -> date:
    text = _text(fields, name)
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ValueError(f'"{name}" must be a date such as 2026-03-09') from None
    if day.year not in YEARS:
        raise ValueError(f'"{name}" must lie between {YEARS[0]} and {YEARS[-1]}')
    return day


def _quotes(fields: dict[str, Any], name: str) -> tuple[str, ...] | None:
    quotes = fields.get(name)
    if quotes is None:
        return None
    if not isinstance(quotes, list) or not all(isinstance(quote, str) for quote in quotes):
        raise ValueError(f'"{name}" must be a list of texts')
    return tuple(quotes)
