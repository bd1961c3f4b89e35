"""Storing records: validate them all, skip what is unchanged, and append the rest as new versions."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.dispatch import Signal

from rulebook.engine.identifiers import number_key
from rulebook.errors import CotermError
from rulebook.fields import JSONTextField, canonical_json
from rulebook.models.records import AgreementRecord, Fault, Record, Subscription
from rulebook.trail.actions import RECORDS_CHANGED
from rulebook.trail.chain import Entry, append, writing
from rulebook.trail.tables import evidence_models

KEYS_PER_QUERY = 500
_IN_A_ROW = {"priced_to": "priced up to", "change": "change in quantity"}  # no table has a column for these

# Sent inside the transaction, with `subjects` (such as "agreement:MSA-1") and `actor`.
records_changed = Signal()

R = TypeVar("R", bound=Record)
Latest = dict[type[Record], dict[tuple[Any, ...], Record]]


class InvalidRecords(CotermError):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(f"{fault.record}, field {fault.field}: {fault.message}" for fault in faults))
        self.faults = faults


@dataclass
class StoreReport:
    added: list[Record] = field(default_factory=list)
    changed: list[Record] = field(default_factory=list)
    unchanged: list[Record] = field(default_factory=list)
    replaced: list[Record] = field(default_factory=list)  # the earlier version of each of `changed`
    subjects: list[str] = field(default_factory=list)  # of what was added or changed
    account: list[str] = field(default_factory=list)  # what a command says that the load changes
    unmatched: list[str] = field(default_factory=list)  # and of the records whose keys match nothing

    def __str__(self) -> str:
        return f"{len(self.added)} added, {len(self.changed)} changed, {len(self.unchanged)} unchanged"

    def changes(self, *, dry_run: bool = False) -> Iterator[str]:
        """Each changed record, with every field that changed."""
        for before, after in zip(self.replaced, self.changed, strict=True):
            fields = ["withdrawn"] if after.withdrawn else differences(before.content(), after.content(), dry_run)
            yield f"{after}: {'; '.join(fields)}"


def differences(before: dict[str, Any], after: dict[str, Any], dry_run: bool = False) -> Iterator[str]:
    """Between two versions' contents, as stored or as the trail gives them."""
    for name, new in after.items():
        if (old := before.get(name)) == new:
            continue
        if name == "parts":
            were, are = ("are", "would be") if dry_run else ("were", "are now")
            yield f"its rows {were} {_rows(old)} and {are} {_rows(new)}"
        else:
            was, is_now = ("is", "would be") if dry_run else ("was", "is now")
            label = "the reason to hold its lines" if name == "unsupported" else name
            yield f"{label} {was} {_shown(old)} and {is_now} {_shown(new)}"


def _shown(value: Any) -> str:
    return "blank" if value in (None, "") else str(value)


def _rows(parts: list[dict[str, Any]] | None) -> str:
    def words(row: dict[str, Any]) -> str:
        return ", ".join(f"{_IN_A_ROW.get(name, name)} {row[name]}" for name in sorted(row) if name != "sku")

    return " and ".join(f"({words(row)})" for row in parts or ()) or "none"


def record_models() -> list[type[Record]]:
    return [model for model in evidence_models() if issubclass(model, Record)]


def latest_versions(model: type[R], subjects: Collection[Any]) -> dict[tuple[Any, ...], R]:
    """The newest version, withdrawn or not, of each record whose first key field is in `subjects`."""
    wanted, latest = list(subjects), {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        rows = model._default_manager.filter(**{f"{model.KEY[0]}__in": wanted[at : at + KEYS_PER_QUERY]})
        latest.update({row.identity(): row for row in rows.order_by("id")})
    return latest


def store_records(records: Sequence[Record], *, actor: str, dry_run: bool = False) -> StoreReport:
    """Takes unsaved records, whose values may still be text. Raises InvalidRecords, and then stores nothing."""
    if faults := [fault for record in records for fault in _own_faults(record)]:
        raise InvalidRecords(faults)
    with writing():
        respell_agreements(records)
        subjects: dict[str, set[Any]] = defaultdict(set)
        for record in records:
            subjects[record.SUBJECT].add(record.natural_key()[0])
        latest: Latest = {
            model: dict(latest_versions(model, subjects.get(model.SUBJECT, ()))) for model in record_models()
        }
        report, entries = _plan(records, latest)
        if faults := list(_faults_between(latest)):
            raise InvalidRecords(faults)
        report.subjects = [entry.subject for entry in entries]
        if entries and not dry_run:
            append(entries, actor=actor)
            records_changed.send(sender=Record, subjects=report.subjects, actor=actor)
    return report


def respell_agreements(records: Sequence[Record]) -> None:
    """Gives each record its agreement's stored spelling, or else that of its subscription in this load."""
    ours = [record for record in records if isinstance(record, AgreementRecord)]
    spellings = agreement_spellings(
        record.agreement for record in sorted(ours, key=lambda record: not isinstance(record, Subscription))
    )
    for record in ours:
        record.agreement = spellings[record.agreement]


def agreement_spellings(given: Iterable[str]) -> dict[str, str]:
    """0.1.0 could store one agreement under two spellings, so a spelling that is itself stored stays as it is."""
    wanted = list(dict.fromkeys(given))
    stored = dict.fromkeys(Subscription.objects.order_by("id").values_list("agreement", flat=True) if wanted else ())
    first: dict[str, str] = {}
    for each in (*stored, *wanted):
        first.setdefault(number_key(each), each)
    return {each: each if each in stored else first[number_key(each)] for each in wanted}


def _own_faults(record: Record) -> list[Fault]:
    faults = []
    for name in record.content_fields():
        try:
            setattr(record, name, _cleaned(record, name))
        except ValidationError as error:
            faults.append(Fault(record, name, " ".join(error.messages)))
    return faults or list(record.faults())


def _cleaned(record: Record, name: str) -> Any:
    model_field, value = record._meta.get_field(name), getattr(record, name)
    assert isinstance(model_field, models.Field)
    is_text = isinstance(model_field, models.CharField | models.TextField)
    if isinstance(value, str):
        value = value.strip()
        if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in value):
            raise ValidationError("The text holds a character that cannot be stored.")
    if value in (None, ""):
        if not model_field.blank:
            raise ValidationError("A value is required.")
        return "" if is_text and not model_field.null else None
    if isinstance(model_field, models.DateField) and not isinstance(value, str | date):
        raise ValidationError(f"{value} is not a date. Write it like 2026-01-31.")
    if is_text and not isinstance(value, str | int):
        raise ValidationError(f"{value} is not text.")
    if isinstance(model_field, JSONTextField):
        value = json.loads(canonical_json(value))  # as it will read back
    if isinstance(model_field, models.IntegerField):
        value = str(value)  # or int() would cut 1.5 to 1
    value = model_field.clean(value, record)
    if name in record.ONE_OF and value not in record.ONE_OF[name]:
        known = list(record.ONE_OF[name])
        raise ValidationError(
            f'"{value}" is not known.' + (f" Use one of: {', '.join(known)}." if len(known) < 20 else "")
        )
    return value


def _plan(records: Iterable[Record], latest: Latest) -> tuple[StoreReport, list[Entry]]:
    """Also brings `latest` up to how things will stand after the load."""
    report, faults = StoreReport(), []
    given: dict[tuple[type[Record], tuple[Any, ...]], Record] = {}
    by_subject: dict[str, list[tuple[Record | None, Record]]] = defaultdict(list)
    for record in records:
        model, identity = type(record), record.identity()
        before = latest[model].get(identity)
        if before:  # keep the stored spelling of the key, so that versions stay together
            for name in model.KEY:
                setattr(record, name, getattr(before, name))
        record.fill_unstated(before)
        twin = given.setdefault((model, identity), record)
        if before and before.content() == record.content():
            report.unchanged.append(record)
        elif twin is not record:
            name = next(name for name, value in record.content().items() if value != getattr(twin, name))
            faults.append(Fault(record, name, "The same record is given twice, with different values."))
        else:
            record.version = before.version + 1 if before else 1
            (report.changed if before else report.added).append(record)
            report.replaced += [before] if before else []
            latest[model][identity] = record
            by_subject[f"{model.SUBJECT}:{identity[0]}"].append((before, record))
    if faults:
        raise InvalidRecords(faults)
    return report, [_entry(subject, changes) for subject, changes in by_subject.items()]


def _entry(subject: str, changes: list[tuple[Record | None, Record]]) -> Entry:
    described = [
        {"model": after._meta.label_lower, "before": before and before.content(), "after": after.content()}
        for before, after in changes
    ]
    return Entry(RECORDS_CHANGED, subject, {"changes": described}, [after for _, after in changes])


def _faults_between(latest: Latest) -> Iterator[Fault]:
    for model, records in latest.items():
        by_subject = defaultdict(list)
        for identity, record in records.items():
            if record.withdrawn:
                continue
            by_subject[identity[0]].append(record)
            for parent_model in model.REFERS_TO:
                key = identity[: len(parent_model.KEY)]
                parent = latest[parent_model].get(key)
                if parent is None:
                    missing = f"{parent_model._meta.verbose_name} {' / '.join(map(str, key))}"
                    yield Fault(record, parent_model.KEY[-1], f"There is no {missing}, stored or in this load.")
                elif parent.withdrawn and parent.id is None:
                    yield Fault(parent, "withdrawn", f"Withdraw the {record} with it.")
                elif parent.withdrawn:
                    yield Fault(record, parent_model.KEY[-1], f"The {parent} is withdrawn.")
        for group in by_subject.values():
            yield from model.faults_among(group)
