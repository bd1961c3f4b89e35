"""Which of a feed's groups changed, and their rows.

A row that is added or edited has a later timestamp than the feed's mark. A row that is deleted, or moved to another
group, leaves none that can be relied on, so the org's count of rows is compared with ours as well.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from orders.connectors.salesforce.client import Client, NotFound, Row, SyncFailed
from orders.connectors.salesforce.feeds import SELLER_EMAIL, Feed
from orders.connectors.salesforce.tables import Columns, columns_of, value_at
from orders.intake.values.text import tidy
from orders.models import SyncedGroup

KEYS_PER_QUERY = 300  # which keeps its URL well under Salesforce's 16 KB
LONGEST_TRANSACTION = timedelta(minutes=10)  # a row is stamped before it commits, so it can appear this much later
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Group(NamedTuple):
    key: str
    name: str
    rows: list[Row]  # none, if the org no longer has it
    former_name: str = ""

    def as_stored(self, feed: Feed, problem: str) -> SyncedGroup:
        stored = SyncedGroup(feed=feed.name, key=self.key, name=self.name, rows=len(self.rows))
        if self.rows:
            stored.problem, stored.seller_email = problem, value_at(self.rows[0], SELLER_EMAIL.split(".")) or ""
        return stored


class Pull:
    def __init__(self, client: Client, feed: Feed, since: datetime | None) -> None:
        """Without `since`, every group is pulled."""
        self.client, self.feed, self.since = client, feed, since
        stored = SyncedGroup.objects.filter(feed=feed.name).values_list("key", "name", "rows")
        self._stored_names = {key: name for key, name, _ in stored}
        self.names = {key: feed.compared(name) for key, name in self._stored_names.items()}
        self.sizes = Counter({key: rows for key, _, rows in stored if rows})
        self.is_hidden = self.has_rows = False
        self._stamps: set[str] = set()

    @cached_property
    def columns(self) -> Columns:
        return columns_of(self.client, self.feed)

    def mark(self, began: datetime) -> datetime:
        """Every change up to this moment has been yielded. `began` is the org's time before the first query."""
        latest = max((self.since or LONG_AGO, *map(datetime.fromisoformat, self._stamps)))
        return min(latest, began - LONGEST_TRANSACTION)

    def pass_over_older(self) -> list[SyncedGroup]:
        """For a first sync from a date: takes every group as known, so that only changed ones are pulled."""
        self.sizes = self._sizes_in_org()
        return [SyncedGroup(feed=self.feed.name, key=key, rows=rows) for key, rows in self.sizes.items()]

    def changed_groups(self) -> Iterator[Group]:
        if self.since is None:
            yield from self._every_group()
            return
        after = f"{self.since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        is_newer = " OR ".join(f"{stamp} > {after}" for stamp in self.feed.stamps)
        changed = self.client.rows(self.feed.query([self.feed.key, *self.feed.stamps], f"({is_newer})"))
        yield from self._groups({row[self.feed.key] for row in self._noting_stamps(changed)})
        if self.client.count(self.feed.query([self.feed.key])) != self.sizes.total():
            now = self._sizes_in_org()
            yield from self._groups({key for key in now.keys() | self.sizes.keys() if now[key] != self.sizes[key]})

    def namesakes_of(self, groups: Sequence[Group]) -> Iterator[Group]:
        """Groups are stored by name, so one cannot be stored without the others that have its name, or had it."""
        names = {self.feed.compared(name) for group in groups for name in (group.name, group.former_name) if name}
        others = {key for key, name in self.names.items() if name in names and self.sizes[key]}
        return self._groups(others - {group.key for group in groups})

    def _every_group(self) -> Iterator[Group]:
        try:
            columns = self.columns.readable
        except NotFound:
            if self.feed.may_be_hidden and not self.sizes:
                self.is_hidden = True
                return
            raise SyncFailed(f"The integration user cannot read {self.feed.sobject}. Is CPQ installed?") from None
        query = self.feed.query(["Id", self.feed.key, *self.feed.stamps, *columns])
        rows = self._noting_stamps(self.client.rows(f"{query} ORDER BY {self.feed.key}"))
        yield from self._grouped(rows, expected=set(self.sizes))

    def _groups(self, keys: set[str]) -> Iterator[Group]:
        ordered = sorted(keys)
        for at in range(0, len(ordered), KEYS_PER_QUERY):
            some = ordered[at : at + KEYS_PER_QUERY]
            if not all(key.isascii() and key.isalnum() for key in some):
                raise SyncFailed(f"Salesforce gave a {self.feed.key} that is not an id.")
            among = ", ".join(f"'{key}'" for key in some)
            query = self.feed.query(["Id", self.feed.key, *self.columns.readable], f"{self.feed.key} IN ({among})")
            yield from self._grouped(self.client.rows(f"{query} ORDER BY {self.feed.key}"), expected=set(some))

    def _grouped(self, rows: Iterable[Row], expected: set[str]) -> Iterator[Group]:
        """An expected group that does not come is gone."""
        seen = set()
        for key, together in groupby(rows, itemgetter(self.feed.key)):
            if lacking := self.columns.lacking:
                raise SyncFailed(
                    f"The integration user cannot read {', '.join(lacking)} from {self.feed.sobject}. "
                    "Check its permission set."
                )
            if key in seen:
                raise SyncFailed(
                    f"The {self.feed.name} changed while they were being pulled. The next sync will retry."
                )
            seen.add(key)
            self.has_rows = True
            yield self._group(key, sorted({row["Id"]: row for row in together}.values(), key=itemgetter("Id")))
        yield from (self._group(key, []) for key in sorted(expected - seen) if self.sizes[key])

    def _group(self, key: str, rows: Sequence[Row]) -> Group:
        former = self._stored_names.get(key, "")
        name = tidy(str(value_at(rows[0], self.feed.label.split(".")) or "")) if rows else former
        self.sizes[key], self.names[key] = len(rows), self.feed.compared(name)
        return Group(key, name, list(rows), former)

    def _sizes_in_org(self) -> Counter[str]:
        return Counter(row[self.feed.key] for row in self.client.rows(self.feed.query([self.feed.key])))

    def _noting_stamps(self, rows: Iterable[Row]) -> Iterator[Row]:
        paths = [stamp.split(".") for stamp in self.feed.stamps]
        for row in rows:
            self._stamps.update(filter(None, (value_at(row, path) for path in paths)))
            yield row


def remember(groups: Sequence[SyncedGroup]) -> None:
    fields = ["name", "rows", "problem", "seller_email"]
    SyncedGroup.objects.bulk_create(groups, update_conflicts=True, unique_fields=["feed", "key"], update_fields=fields)
