"""Pulled records to stored ones, all in one transaction, through the code that loads their exports.

What cannot be stored is rejected by itself and withdrawn, so that the orders that need it are held, and the rest go on.
"""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from django.conf import settings

from orders.connectors.salesforce.client import Row, SyncFailed
from orders.connectors.salesforce.feeds import CONTRACTED_PRICES, CURRENCY, PRICE_BOOKS, SUBSCRIPTIONS, TIERS
from orders.connectors.salesforce.pulling import Group, Pull, remember
from orders.connectors.salesforce.tables import SOURCE, as_csv, reading_options
from orders.importing.record_tables import InvalidRows, store_record_rows
from orders.importing.withdrawals import Whole
from orders.intake.drafts import Notice, Rejection
from orders.intake.records.reader import read_record_file
from orders.intake.records.rows import RecordItem, RecordRow
from orders.intake.values.text import tidy
from rulebook.records import StoreReport

_KINDS = {
    TIERS: "tiers",
    PRICE_BOOKS: "price_books",
    CONTRACTED_PRICES: "contracted_prices",
    SUBSCRIPTIONS: "entitlements",
}
_FIRST_ROW = 2
_UNPRICED = "rejected prices"


@dataclass
class _Table:
    pull: Pull
    groups: list[Group]
    rows: list[tuple[Group, Row]] = field(init=False)  # those still to be stored
    problems: dict[str, str] = field(default_factory=dict)  # by the group's key
    unpriced: dict[tuple[str, ...], RecordRow] = field(default_factory=dict)  # in the place of rejected prices

    def __post_init__(self) -> None:
        self.rows = [(group, row) for group in self.groups for row in group.rows]
        compared = self.pull.feed.compared
        sharing = Counter(compared(group.name) for group in self.groups if group.rows)
        shared = [(group, row) for group, row in self.rows if sharing[compared(group.name)] > 1]
        self._leave_out([(group, row, "another has the same name") for group, row in shared])

    @property
    def source(self) -> str:
        return f"{self.pull.feed.name}.csv"

    @property
    def names(self) -> set[str]:
        return {name for group in self.groups for name in (group.name, group.former_name) if name}

    def read(self) -> Iterator[RecordItem]:
        rows = [row for _, row in self.rows]
        if self.pull.feed is CONTRACTED_PRICES:  # a price that names no product holds all of the customer's lines
            spoiled = {group.name for group in self.groups if group.key in self.problems}
            rows += [{"SBQQ__Account__r": {"Name": name}} for name in sorted(spoiled) if name]
        if rows:
            sets_currency = self.pull.feed in (PRICE_BOOKS, SUBSCRIPTIONS)
            table = io.BytesIO(as_csv(self.pull.columns.readable, rows, sets_currency=sets_currency))
            yield from read_record_file(self.source, table, reading_options(), _KINDS[self.pull.feed])
        yield from self.unpriced.values()

    def reject(self, rejections: Sequence[Rejection]) -> bool:
        """Whether any of them was about one of this table's rows."""
        places = [((each.row or 0) - _FIRST_ROW, each.cause) for each in rejections if each.source_name == self.source]
        faults = [(*self.rows[place], cause) for place, cause in places if 0 <= place < len(self.rows)]
        unstorable = {each.row for each in rejections if each.source_name == _UNPRICED}
        dropped = [key for key, row in self.unpriced.items() if row.row in unstorable]
        for key in dropped:
            del self.unpriced[key]
        self._leave_out(faults)
        return bool(faults or dropped)

    def _leave_out(self, faults: Sequence[tuple[Group, Row, str]]) -> None:
        for group, row, cause in faults:
            self.problems.setdefault(group.key, f"{cause} (record {row['Id']})")
        spoiled = {self._unit(group, row) for group, row, _ in faults}
        if self.pull.feed is PRICE_BOOKS:
            for group, row in self.rows:
                if self._unit(group, row) in spoiled:
                    self._mark_unpriced(group, row)
        self.rows = [(group, row) for group, row in self.rows if self._unit(group, row) not in spoiled]

    def _mark_unpriced(self, group: Group, row: Row) -> None:
        """With no entry at all, more of a product would be judged at the price paid, without its tiers."""
        sku, currency = tidy(str(row["Product2"]["ProductCode"])), row.get(CURRENCY)
        values = {
            "price_book": group.name,
            "sku": sku,
            "currency": currency or settings.COTERM_SALESFORCE_CURRENCY,
            "list_price": Decimal(0),
            "unsupported": "the sync rejected its price",
            "withdrawn": False,
        }
        place = 1 + next(reversed(self.unpriced.values())).row if self.unpriced else 1
        key = group.name.casefold(), sku.casefold(), str(values["currency"])
        self.unpriced.setdefault(key, RecordRow(_KINDS[PRICE_BOOKS], values, _UNPRICED, place))

    def _unit(self, group: Group, row: Row) -> tuple[str, str]:
        """What one bad row spoils: a product's prices in its book, or else its whole group."""
        return group.key, str(row["Product2"]["ProductCode"]).casefold() if self.pull.feed is PRICE_BOOKS else ""


def store_changed_records(pulls: Sequence[Pull], *, actor: str) -> Iterator[Rejection | Notice]:
    tables = list(_pulled(pulls))
    if any(table.groups for table in tables):
        report = _store(tables, actor)
        if report.added or report.changed:
            yield Notice(SOURCE, f"records: {report}")
    for table in tables:
        feed = table.pull.feed
        if table.pull.is_hidden:
            yield Notice(SOURCE, f"the integration user cannot read {feed.sobject}, so no {feed.name} were pulled")
        problems = [(group, table.problems.get(group.key, "")) for group in table.groups]
        remember([group.as_stored(feed, problem) for group, problem in problems])
        yield from (Rejection(f"{SOURCE}, {feed.name} of {group.name}", why) for group, why in problems if why)


def _pulled(pulls: Sequence[Pull]) -> Iterator[_Table]:
    was_renamed = False
    for pull in pulls:
        if was_renamed:  # later feeds refer to schedules and books by name
            pull.since = None
        groups = {group.key: group for group in pull.changed_groups()}
        groups |= {group.key: group for group in pull.namesakes_of(list(groups.values()))}
        if pull.feed in (TIERS, PRICE_BOOKS):
            was_renamed |= any(group.former_name not in ("", group.name) for group in groups.values())
        yield _Table(pull, list(groups.values()))


def _store(tables: Sequence[_Table], actor: str) -> StoreReport:
    names = {table.pull.feed: table.names for table in tables}
    whole = Whole(names[SUBSCRIPTIONS], names[PRICE_BOOKS], names[TIERS], names[CONTRACTED_PRICES])
    while True:
        items = [item for table in tables for item in table.read()]
        rejections: Sequence[Rejection] = [item for item in items if isinstance(item, Rejection)]
        if not rejections:
            try:
                return store_record_rows(
                    [each for each in items if isinstance(each, RecordRow)], actor=actor, whole=whole
                )
            except InvalidRows as invalid:
                rejections = invalid.rejections
        placed = [table.reject(rejections) for table in tables]
        if not any(placed):
            raise SyncFailed(f"The records cannot be stored. {rejections[0]}")
