"""What changed in the vendor's records: each field, before and after."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model

from rulebook.fields import MillionthsField
from rulebook.models import Event, Record
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.trail.actions import actor_name

Content = Mapping[str, Any]


class FieldChange(NamedTuple):
    record: str
    field: str  # or "added" or "withdrawn", with the whole record on one side
    before: str
    after: str


class Load(NamedTuple):
    """One event's changes."""

    seq: int
    at: datetime
    actor: str
    subject: str
    changes: list[FieldChange]

    @classmethod
    def of(cls, event: Event) -> "Load":
        changes = [
            each
            for change in event.data["changes"]
            for each in _changes(apps.get_model(change["model"]), change["before"], change["after"])
        ]
        return cls(event.seq, event.at, event.actor, event.subject, changes)

    @property
    def by(self) -> str:
        return actor_name(self.actor)

    @property
    def about(self) -> str:
        kind, _, name = self.subject.partition(":")
        return "the desk's default clauses" if name == EVERY_AGREEMENT else f"{kind.replace('-', ' ')} {name}"

    @property
    def only_adds(self) -> bool:
        return all(change.field == "added" for change in self.changes)


def history_of_record(record: Record) -> list[Load]:
    """Every version of it, the latest first."""
    model, loads, before = type(record), [], None
    for each in model._default_manager.filter(**{name: getattr(record, name) for name in model.KEY}).order_by("id"):
        changes = list(_changes(model, before, each.content()))
        loads.append(Load(each.event_seq, each.recorded_at, each.recorded_by, "", changes))
        before = each.content()
    return loads[::-1]


def _changes(model: type[Model], before: Content | None, after: Content) -> Iterator[FieldChange]:
    key = getattr(model, "KEY", ())
    name = " ".join([str(model._meta.verbose_name), *(_text(after.get(each)) for each in key if each != "agreement")])
    name = " ".join(name.split())

    def whole(content: Content) -> str:
        return _text({field: value for field, value in content.items() if field not in key})

    if after.get("withdrawn"):
        yield FieldChange(name, "withdrawn", whole(before or {}), "")
    elif not before or before.get("withdrawn"):
        yield FieldChange(name, "added", "", whole(after))
    else:
        # An event keeps figures as text, and "300" as it was typed is "300.00" as it was stored.
        figures = {each.name: each for each in model._meta.concrete_fields if isinstance(each, MillionthsField)}
        for field, value in after.items():
            old, figure = before.get(field), figures.get(field)
            if old != value and not (figure and figure.to_python(old) == figure.to_python(value)):
                yield FieldChange(name, _label(field), _text(old), _text(value))


def _label(field: str) -> str:
    return {"parts": "rows"}.get(field) or field.replace("_pct", " %").replace("_", " ")


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        shown = ((field, _text(each)) for field, each in value.items() if each is not False and field != "sku")
        return ", ".join(f"{_label(field)} {text}" for field, text in shown if text)
    if isinstance(value, list):
        return " and ".join(f"({_text(each)})" for each in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
