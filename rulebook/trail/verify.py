"""Checking the chain, the rows that it covers and the guards, a slice at a time."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Max, Min

from rulebook.errors import CotermError
from rulebook.models.trail import Event, Head
from rulebook.trail.chain import WRONG_KEY, mac_of, seal_of
from rulebook.trail.guards import missing_guards
from rulebook.trail.tables import Table, evidence_models, table_of

EVENTS_PER_SLICE = 500


class TrailBroken(CotermError):
    """The message names the first break."""


@dataclass(frozen=True)
class ChainSummary:
    events: int
    head: str


def verify_chain(*, earlier_head: str = "", among: Sequence[Table] = ()) -> ChainSummary:
    """Raises TrailBroken. Writers may carry on meanwhile: their events are left for next time.

    `among` gives the database's tables where they are not yet migrated to today's models.
    """
    tables = {table.name: table for table in map(table_of, evidence_models())}
    if among:
        tables = {table.name: table for table in among if table.name in tables}
    # Read before the head, so that a concurrent write cannot look like a stray row.
    extents = {name: _extent(table, "event_seq") for name, table in tables.items()}
    extents[Event._meta.db_table] = _extent(table_of(Event), "seq")
    head = Head.objects.first()
    if head is None:
        raise TrailBroken("The trail's head row is missing.")
    if head.seal != seal_of(head.seq, head.mac):
        raise TrailBroken(WRONG_KEY)

    mac, holds_earlier_head = "", not earlier_head
    for first in range(1, head.seq + 1, EVENTS_PER_SLICE):
        for mac in _verify_slice(first, min(first + EVENTS_PER_SLICE - 1, head.seq), mac, tables):  # noqa: B020
            holds_earlier_head = holds_earlier_head or mac == earlier_head
    if mac != head.mac:
        raise TrailBroken(f"The head does not name the last event, {head.seq}.")
    for name, extent in extents.items():
        for seq in extent:
            if not (isinstance(seq, int) and 1 <= seq <= head.seq):
                raise TrailBroken(f"Table {name} has a row for event {seq}, which is not in the chain.")
    if not holds_earlier_head:
        raise TrailBroken(f"The trail does not hold the earlier head {earlier_head}: it was cut short or replaced.")
    return ChainSummary(head.seq, head.mac)


def verify_guards() -> None:
    for name, table, operation in missing_guards():
        raise TrailBroken(
            f"The trigger {name}, which refuses {operation} on {table}, is missing. `migrate` restores it."
        )


def _extent(table: Table, column: str) -> list[Any]:
    rows = table.model._default_manager
    try:
        ends = [rows.aggregate(end=Min(column))["end"], rows.aggregate(end=Max(column))["end"]]
    except ValueError as error:
        raise TrailBroken(f"Table {table.name} has a row that names no event: {error}.") from None
    return [end for end in ends if end is not None]


def _verify_slice(first: int, last: int, mac: str, tables: dict[str, Table]) -> list[str]:
    events = table_of(Event)
    found: dict[Any, dict[str, str]] = defaultdict(dict)
    table = events
    try:
        stored = [
            dict(zip(events.columns, row, strict=True)) for row in events.select("seq BETWEEN %s AND %s", [first, last])
        ]
        for table in tables.values():
            rows = table.select("event_seq BETWEEN %s AND %s ORDER BY event_seq, id", [first, last])
            for seq, written in groupby(rows, itemgetter(table.columns.index("event_seq"))):
                found[seq][table.name] = table.digest(written)
        table = events
        by_seq = {event["seq"]: event for event in stored}
        macs = []
        for seq in range(first, last + 1):
            mac = _verify_event(seq, by_seq.get(seq), mac, found.pop(seq, {}))
            macs.append(mac)
    except (TypeError, ValueError) as error:  # SQLite lets any column hold anything
        raise TrailBroken(f"Table {table.name} has an unreadable row in events {first} to {last}: {error}.") from None
    for seq, digests in found.items():
        raise TrailBroken(f"Table {min(digests)} has a row for event {seq}, which is not in the chain.")
    return macs


def _verify_event(seq: int, event: dict[str, Any] | None, previous: str, found: dict[str, str]) -> str:
    if event is None:
        raise TrailBroken(f"Event {seq} is missing.")
    place = f"Event {seq} ({event['action']} {event['subject']}".rstrip() + ")"
    if event["mac"] != mac_of(previous, event):
        raise TrailBroken(f"{place} was altered, or does not follow the event before it.")
    covers = json.loads(event["covers"])
    if covers != found:
        name = min(name for name in covers.keys() | found.keys() if covers.get(name) != found.get(name))
        what = "deleted" if name not in found else "inserted" if name not in covers else "changed, deleted or inserted"
        raise TrailBroken(f"{place}: rows of table {name} were {what}.")
    return str(event["mac"])
