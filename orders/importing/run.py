"""What one run has taken in so far. It is kept on disk, so that memory stays flat however many orders come."""

import json
import pickle
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from orders.intake.drafts import Draft, Rejection
from orders.state.identities import lines_digest
from rulebook.engine.identifiers import number_key

_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS sightings (number TEXT, is_form INTEGER, content_digest TEXT, source_name TEXT,
        replaced INTEGER, PRIMARY KEY (number, is_form)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS given (number TEXT PRIMARY KEY, check_id INTEGER) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS read (key TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS rehearsed (key TEXT, lines_digest TEXT, draft BLOB);
    CREATE TABLE IF NOT EXISTS unread (rejection BLOB);
    CREATE INDEX IF NOT EXISTS rehearsed_by_key ON rehearsed (key);
    CREATE INDEX IF NOT EXISTS rehearsed_by_lines ON rehearsed (lines_digest);
"""
_LISTED = "(SELECT value FROM json_each(?))"


class Sighting(NamedTuple):
    """The first form, or the first export, that a run gave for an order."""

    content_digest: str
    source_name: str
    replaced: int = 0  # the number of the revision that was current until then, if it made a new one


Sightings = dict[tuple[str, bool], Sighting]  # by the order's number, and whether it came as a form


class Run:
    """With a `path`, a run can span several calls and processes, as an upload does."""

    def __init__(self, path: Path | str = "") -> None:
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def sightings_of(self, numbers: Collection[str]) -> Sightings:
        rows = self._db.execute(f"SELECT * FROM sightings WHERE number IN {_LISTED}", [json.dumps(list(numbers))])
        return {(number, bool(is_form)): Sighting(*rest) for number, is_form, *rest in rows}

    def add(self, sightings: Mapping[tuple[str, bool], Sighting]) -> None:
        with self._db:
            rows = [(*key, *sighting) for key, sighting in sightings.items()]
            self._db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?)", rows)

    def give(self, checks: Mapping[str, int | None]) -> dict[str, int | None]:
        """Notes that these orders are being given, each with its check's id if known. Returns those given before."""
        before = dict(self._db.execute(f"SELECT * FROM given WHERE number IN {_LISTED}", [json.dumps(list(checks))]))
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO given VALUES (?, ?)", checks.items())
        return before

    def add_read(self, keys: Collection[str]) -> None:
        with self._db:
            self._db.execute(f"INSERT OR IGNORE INTO read SELECT * FROM {_LISTED}", [json.dumps(list(keys))])

    def read_among(self, keys: Collection[str]) -> set[str]:
        rows = self._db.execute(f"SELECT key FROM read WHERE key IN {_LISTED}", [json.dumps(list(keys))])
        return {key for (key,) in rows}

    def add_unread(self, rejection: Rejection) -> None:
        with self._db:
            self._db.execute("INSERT INTO unread VALUES (?)", [pickle.dumps(rejection)])

    def unread(self) -> dict[int, Rejection]:
        return {at: pickle.loads(each) for at, each in self._db.execute("SELECT rowid, rejection FROM unread")}

    def drop_unread(self, places: Collection[int]) -> None:
        with self._db:
            self._db.execute(f"DELETE FROM unread WHERE rowid IN {_LISTED}", [json.dumps(list(places))])

    def rehearse(self, drafts: Sequence[Draft]) -> list[Draft]:
        """For a run that stores nothing: notes these drafts, and gives the earlier ones that bear on them."""
        keys = [number_key(draft.order.number) for draft in drafts]
        digests = [lines_digest(draft.order.agreement, draft.order.lines) for draft in drafts]
        earlier = self._db.execute(
            f"SELECT draft FROM rehearsed WHERE key IN {_LISTED} OR rowid IN "
            f"(SELECT MIN(rowid) FROM rehearsed WHERE lines_digest IN {_LISTED} GROUP BY lines_digest) ORDER BY rowid",
            [json.dumps(keys), json.dumps(digests)],
        ).fetchall()
        with self._db:
            kept = (pickle.dumps(replace(draft, original=None)) for draft in drafts)
            self._db.executemany("INSERT INTO rehearsed VALUES (?, ?, ?)", zip(keys, digests, kept, strict=True))
        return [pickle.loads(draft) for (draft,) in earlier]
