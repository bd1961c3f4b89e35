"""The API's rows as the table that an export would be: which columns this org has, and each cell's text."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings

from orders.connectors.salesforce.client import Client, NotFound, Row
from orders.connectors.salesforce.feeds import CURRENCY, PARENTS, SELLER_EMAIL, Feed
from orders.intake import IntakeOptions
from orders.intake.limits import MAX_PLACES
from orders.intake.table.layouts import CPQ
from orders.models import SyncedGroup
from orders.support.plain_text import without_controls

SOURCE = SyncedGroup.SOURCE


@dataclass(frozen=True)
class Columns:
    readable: list[str]
    lacking: list[str]  # required, and hidden from the integration user
    left_out: list[str]  # optional, likewise


def columns_of(client: Client, feed: Feed) -> Columns:
    """Naming a field that the org lacks would fail the whole query. Raises NotFound if the object is hidden."""
    client.fields_of(feed.sobject)
    readable, lacking, left_out = [], [], []
    for column in (feed.label, *feed.required, *feed.optional):
        choices = column.split("|")
        if found := next((each for each in choices if _is_readable(client, feed.sobject, each)), None):
            readable.append(found)
        elif column not in feed.optional:
            lacking.append(choices[0])
        elif column != CURRENCY:
            left_out.append(column)
    return Columns(list(dict.fromkeys(readable)), lacking, left_out)


def _is_readable(client: Client, sobject: str, path: str) -> bool:
    step, _, rest = path.partition(".")
    field = step if not rest else step.removesuffix("r") + "c" if step.endswith("__r") else f"{step}Id"
    try:
        return field.lower() in client.fields_of(sobject) and (not rest or _is_readable(client, PARENTS[step], rest))
    except NotFound:
        return False


def value_at(row: Row, steps: Sequence[str]) -> Any:
    value: Any = row
    for step in steps:
        if (value := value.get(step)) is None:
            break
    return value


def _cell(value: Any) -> str:
    """As Salesforce's own loaders write it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal) and abs(value.adjusted()) <= MAX_PLACES:
        return f"{value:f}"  # the API writes ten million as 1.0E7
    return f"{value}.0" if isinstance(value, int) else str(value)


def as_csv(columns: Sequence[str], rows: Iterable[Row], *, sets_currency: bool = False) -> bytes:
    """One line of the file for each row, so that a rejection's row number leads back to it.

    A table that `sets_currency` for others gets the org's only one, if it has no such column.
    """
    headers = [column for column in columns if column != SELLER_EMAIL]
    paths = [header.split(".") for header in headers]
    own_currency = [settings.COTERM_SALESFORCE_CURRENCY] if sets_currency and CURRENCY not in headers else []
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(headers + [CURRENCY] * len(own_currency))
    for row in rows:
        cells = [_cell(value_at(row, path)).replace("\r", " ").replace("\n", " ") for path in paths]
        writer.writerow(cells + own_currency)
    return without_controls(text.getvalue()).encode()


def reading_options() -> IntakeOptions:
    return IntakeOptions(
        profile=CPQ, time_zone=settings.TIME_ZONE, encoding="utf-8", separator=",", decimal_mark=".", date_order="ymd"
    )
