"""Loading the vendor's records from tables: all of them or none, with `loaddata`'s validation and trail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from orders.importing.record_currencies import settle_currencies
from orders.importing.withdrawals import Whole, withdrawals
from orders.intake.drafts import Rejection
from orders.intake.records.rows import RecordRow
from rulebook import models
from rulebook.errors import CotermError
from rulebook.models import Record, Subscription, Term
from rulebook.records import InvalidRecords, StoreReport, agreement_spellings, store_records
from rulebook.trail.chain import writing

# Of two models, the first is the parent that many rows repeat.
_MODELS: dict[str, tuple[type[Record], ...]] = {
    "subscriptions": (Subscription, Term),
    "schedules": (models.PriceSchedule, models.Price),
    "entitlements": (models.Entitlement,),
    "provisioning": (models.Provisioning,),
    "price_books": (models.PriceBookEntry,),
    "tiers": (models.Tier,),
    "contracted_prices": (models.ContractedPrice,),
    "clauses": (models.Clauses,),
    "exceptions": (models.ApprovedException,),
}
_COLUMNS: dict[tuple[type[Record], str], str] = {(Term, "start"): "term_start", (Term, "end"): "term_end"}
_NO_COLUMN = ("parts", "unsupported")  # worked out from the rows, so their names would tell a user nothing
_GIVEN_IN_PARTS = (Subscription, Term, models.PriceSchedule, models.Clauses)  # rows may each fill some of the cells
NOTHING_WHOLE = Whole()


class InvalidRows(CotermError):
    def __init__(self, rejections: Sequence[Rejection]) -> None:
        super().__init__("\n".join(map(str, rejections)))
        self.rejections = rejections


def store_record_rows(
    rows: Sequence[RecordRow], *, actor: str, dry_run: bool = False, whole: Whole = NOTHING_WHOLE
) -> StoreReport:
    """Raises InvalidRows. Of the subjects in `whole`, what is stored but is not among the rows is withdrawn."""
    with writing():
        rows, rejections = settle_currencies(_respelt(rows))
        if rejections:
            raise InvalidRows(rejections)
        origins = _records_of(rows)
        records = [record for record, _ in origins]
        records += withdrawals(records, [record for record, row in origins if row.is_export], whole)
        try:
            return store_records(records, actor=actor, dry_run=dry_run)
        except InvalidRecords as invalid:
            raise InvalidRows(list(_rejections(invalid, {id(record): row for record, row in origins}))) from None


def _rejections(invalid: InvalidRecords, origins: dict[int, RecordRow]) -> Iterator[Rejection]:
    for record, field, message in invalid.faults:
        column = "" if field in _NO_COLUMN else f", field {_COLUMNS.get((type(record), field), field)}"
        cause = f"{record}{column}: {message}"
        origin = origins.get(id(record))
        yield Rejection(origin.source_name, cause, origin.row) if origin else Rejection("stored", cause)


def _respelt(rows: Sequence[RecordRow]) -> list[RecordRow]:
    named = sorted((row for row in rows if "agreement" in row.values), key=lambda row: row.kind != "subscriptions")
    spellings = agreement_spellings(row.values["agreement"] for row in named)
    return [
        replace(row, values=row.values | {"agreement": spellings[name]})
        if (name := row.values.get("agreement"))
        else row
        for row in rows
    ]


def _records_of(rows: Sequence[RecordRow]) -> list[tuple[Record, RecordRow]]:
    """A repeat that only leaves cells blank is the same record. One that differs is kept, to be refused."""
    first: dict[tuple[Any, ...], tuple[dict[str, Any], set[str]]] = {}
    found = []
    for row in rows:
        for model, values, stated in _parts_of(row):
            kept, all_stated = first.setdefault((model, *(values.get(name) for name in model.KEY)), (values, stated))
            agrees = kept | values == values | kept and kept.get("withdrawn") == values.get("withdrawn")
            if kept is values or (kept != values and not (agrees and model in _GIVEN_IN_PARTS)):
                found.append((model, values, stated, row))
            else:
                kept |= values
                all_stated |= stated
    records = []
    for model, values, stated, row in found:
        record = model(**values)
        record.unstated = set(model.content_fields()) - stated - {"withdrawn", *model.KEY}
        records.append((record, row))
    return records


def _parts_of(row: RecordRow) -> Iterator[tuple[type[Record], dict[str, Any], set[str]]]:
    """Each record that a row speaks of, with its values and the fields that it states, even as blank."""
    for model in _MODELS[row.kind]:
        columns = {name: _COLUMNS.get((model, name), name) for name in model.content_fields()}
        values = {name: row.values[column] for name, column in columns.items() if column in row.values}
        stated = {name for name, column in columns.items() if column in row.columns} | values.keys()
        if model is not _MODELS[row.kind][-1] or not values.get("withdrawn"):
            values.pop("withdrawn", None)
        if model is Subscription:
            stated -= {"customer", "currency", "price_period_months"} - values.keys()  # never changed by omission
            values = {name: value for name, value in values.items() if value is not False}
        if model is not Term or "end" in values:  # an evergreen contract has no term
            yield model, values, stated
