"""Writing to the trail: evidence and its event go in together, or not at all."""

import getpass
import hmac
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, transaction
from django.utils import timezone

from rulebook.fields import canonical_json
from rulebook.models.trail import Event, Evidence, Head, StampedEvidence
from rulebook.trail.errors import TrailError
from rulebook.trail.tables import Table, plain, table_of

FORMAT = 1
SYSTEM = "system"
WRONG_KEY = (
    "The trail's head does not match this trail key. Either COTERM_TRAIL_KEY (or the trail-key file in "
    "COTERM_HOME) is not the key that this database was written with, or the head was altered."
)
_SIGNED = itemgetter("format", "seq", "at", "actor", "action", "subject", "data", "covers")
_encode = json.JSONEncoder(default=plain, check_circular=False).encode


@dataclass(slots=True)
class Entry:
    """One event, and the new evidence that it covers. A row must come after any new row that it links to."""

    action: str
    subject: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    rows: Sequence[Evidence] = ()


def command_actor() -> str:
    """Who a command runs as. No username can hold a colon, so this is never mistaken for one."""
    try:
        return f"command:{getpass.getuser()}"
    except (KeyError, OSError):
        return "command:unknown"


def _keyed(*parts: Any) -> str:
    return hmac.digest(settings.COTERM_TRAIL_KEY.encode(), _encode(parts).encode(), "sha256").hex()


def mac_of(previous: str, event: Mapping[str, Any]) -> str:
    """`event` holds the stored columns, with `data` and `covers` as their stored text."""
    return _keyed(previous, *_SIGNED(event))


def seal_of(seq: int, mac: str) -> str:
    return _keyed("head", seq, mac) if seq else ""


@contextmanager
def writing() -> Iterator[Head]:
    """A transaction that no other writer runs beside. Read whatever a write depends on inside it."""
    with transaction.atomic():
        head = Head.objects.select_for_update().first()
        if head is None:
            raise TrailError("The trail has no head. Run `migrate` on a new database, or `verify_audit` on an old one.")
        if head.seal != seal_of(head.seq, head.mac):
            raise TrailError(WRONG_KEY)
        yield head


def last_seq() -> int | None:
    """Read without the lock, to tell later whether anything has been written since."""
    return Head.objects.values_list("seq", flat=True).first()


def append(entries: Sequence[Entry], *, actor: str) -> None:
    """Writes the entries in bulk, giving each row its id."""
    if not entries:
        return
    with writing() as head:
        now, actor = timezone.now(), _storable(actor)
        at, events = plain(now), table_of(Event)
        next_ids: dict[Table, Iterator[int]] = {}
        new_rows: dict[Table, list[list[Any]]] = defaultdict(list)
        for entry in entries:
            head.seq += 1
            covered: dict[Table, list[list[Any]]] = defaultdict(list)
            for row in entry.rows:
                table = table_of(type(row))
                if table not in next_ids:
                    next_ids[table] = count(table.last_id() + 1)
                row.id, row.event_seq = next(next_ids[table]), head.seq
                row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
                if isinstance(row, StampedEvidence):
                    row.recorded_at, row.recorded_by = now, actor
                covered[table].append(table.row_of(row))
            covers = {table.name: table.digest(rows, is_trusted=True) for table, rows in covered.items()}
            event = {
                "format": FORMAT,
                "seq": head.seq,
                "at": at,
                "actor": actor,
                "action": entry.action,
                "subject": _storable(entry.subject),
                "data": canonical_json(entry.data),
                "covers": canonical_json(covers),
            }
            head.mac = event["mac"] = mac_of(head.mac, event)
            new_rows[events].append([event[column] for column in events.columns])
            for table, rows in covered.items():
                new_rows[table] += rows
        for table, rows in new_rows.items():
            table.insert(rows)
        Head.objects.update(seq=head.seq, mac=head.mac, seal=seal_of(head.seq, head.mac))


def record(
    action: str, *, actor: str, subject: str = "", data: Mapping[str, Any] | None = None, rows: Sequence[Evidence] = ()
) -> None:
    append([Entry(action, subject, data or {}, rows)], actor=actor)


def _storable(text: str) -> str:
    """PostgreSQL refuses NUL and long index keys, and a failed sign-in can bring either."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()[:300]
