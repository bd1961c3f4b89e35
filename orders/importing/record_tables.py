"""Loading the vendor's records from tables: all of them or none, with `loaddata`'s validation and trail."""

from collections.abc import Iterator, Sequence
from typing import Any

from orders.intake.drafts import Rejection
from orders.intake.table.records import RecordRow
from rulebook.engine.money import resolve_currency
from rulebook.errors import CotermError
from rulebook.models import Entitlement, Price, PriceSchedule, Provisioning, Record, Subscription, Term
from rulebook.records import InvalidRecords, StoreReport, latest_versions, store_records

# Of two models, the first is the parent that many rows repeat.
_MODELS: dict[str, tuple[type[Record], ...]] = {
    "subscriptions": (Subscription, Term),
    "schedules": (PriceSchedule, Price),
    "entitlements": (Entitlement,),
    "provisioning": (Provisioning,),
}
_COLUMNS: dict[tuple[type[Record], str], str] = {(Term, "start"): "term_start", (Term, "end"): "term_end"}


class InvalidRows(CotermError):
    def __init__(self, rejections: Sequence[Rejection]) -> None:
        super().__init__("\n".join(map(str, rejections)))
        self.rejections = rejections


def store_record_rows(rows: Sequence[RecordRow], *, actor: str, dry_run: bool = False) -> StoreReport:
    records: list[Record] = []
    origins: dict[int, RecordRow] = {}
    for row, model, values in _distinct(rows):
        records.append(model(**values))
        origins[id(records[-1])] = row
    if rejections := list(_currency_faults(rows, records)):
        raise InvalidRows(rejections)
    try:
        return store_records(records, actor=actor, dry_run=dry_run)
    except InvalidRecords as invalid:
        for record, field, message in invalid.faults:
            cause = f"{record}, field {_COLUMNS.get((type(record), field), field)}: {message}"
            origin = origins.get(id(record))
            rejections.append(
                Rejection(origin.source_name, cause, origin.row) if origin else Rejection("stored", cause)
            )
        raise InvalidRows(rejections) from None


def _distinct(rows: Sequence[RecordRow]) -> list[tuple[RecordRow, type[Record], dict[str, Any]]]:
    """A repeat that only leaves cells blank is the same record. One that differs is kept, to be refused."""
    first: dict[tuple[Any, ...], dict[str, Any]] = {}
    found = []
    for row in rows:
        for model in _MODELS[row.kind]:
            columns = {name: _COLUMNS.get((model, name), name) for name in model.content_fields()}
            values = {name: row.values[column] for name, column in columns.items() if column in row.values}
            if is_parent := model is not _MODELS[row.kind][-1]:
                values.pop("withdrawn", None)
            kept = first.setdefault((model, *(values.get(name) for name in model.KEY)), values)
            if kept is values or (kept != values and not (is_parent and kept | values == values | kept)):
                found.append((row, model, values))
            else:
                kept.update(values)
    return found


def _currency_faults(rows: Sequence[RecordRow], records: Sequence[Record]) -> Iterator[Rejection]:
    """A price is stored as a bare figure in its subscription's currency, so any other currency must be refused."""
    priced = [row for row in rows if row.kind == "schedules" and row.values.get("currency")]
    stored = latest_versions(Subscription, {row.values["agreement"] for row in priced}).values()
    loaded = (record for record in reversed(records) if isinstance(record, Subscription))
    currencies = {subscription.agreement: subscription.currency for subscription in (*stored, *loaded)}
    for row in priced:
        printed, expected = row.values["currency"], currencies.get(row.values["agreement"])
        if expected and resolve_currency(printed, expected) != expected:
            yield Rejection(row.source_name, f"the prices are in {printed}, the subscription in {expected}", row.row)
