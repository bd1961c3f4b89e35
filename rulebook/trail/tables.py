"""Rows in the one form that is hashed, written and read back."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from operator import itemgetter
from types import NoneType
from typing import Any

from django.apps import apps
from django.db import connection, models

from rulebook.digests import json_digest
from rulebook.fields import PrintedDecimalField, day_text
from rulebook.models.trail import Evidence


def plain(value: Any) -> Any:
    """A prepared value as a string, integer, boolean or None that either database accepts."""
    if type(value) is str:
        return value
    if isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, (str, date)):
        return str(value)
    raise TypeError(f"evidence cannot hold a {type(value).__name__}")


def _stored_as_is(field: models.Field) -> type | None:
    if isinstance(field, models.BooleanField):
        return bool
    if isinstance(field, models.IntegerField | models.ForeignKey):
        return int
    return str if isinstance(field, models.CharField | models.TextField) else None


def _preparer(field: models.Field) -> Callable[[Any], Any]:
    """Django's way, with a short cut for the days, figures and enum members that most rows hold."""
    prepare = field.get_prep_value
    if type(field) is models.DateField:
        return lambda value: day_text(value) if type(value) is date else plain(prepare(value))
    if type(field) is PrintedDecimalField:
        return lambda value: f"{value:f}" if type(value) is Decimal else plain(prepare(value))
    if type(field) is models.TextField:
        return lambda value: str(value) if isinstance(value, str) else plain(prepare(value))
    if type(field) is models.DateTimeField:  # the rows of one batch share their time
        return lru_cache(maxsize=1)(lambda value: plain(prepare(value)))
    return lambda value: plain(prepare(value))


def _as_hashed(field: models.Field) -> str:
    """A date is read as text, rather than parsed and printed again. PostgreSQL prints times in its own way."""
    is_time = isinstance(field, models.DateTimeField)
    as_text = isinstance(field, models.DateField) and not (is_time and connection.vendor == "postgresql")
    return f'CAST("{field.column}" AS TEXT)' if as_text else f'"{field.column}"'


class Table:
    def __init__(self, model: type[models.Model]) -> None:
        self.model = model
        self.name = model._meta.db_table
        # By name, so that a digest does not depend on the order in which fields are declared.
        fields = sorted(model._meta.concrete_fields, key=lambda field: str(field.column))
        self.columns = [str(field.column) for field in fields]
        self._values_of = itemgetter(*(field.attname for field in fields))
        self._plan = [(_stored_as_is(field), _preparer(field)) for field in fields]
        self._steps_for = lru_cache(maxsize=1024)(self._steps)
        self._selected = ", ".join(map(_as_hashed, fields))
        self._links = [(field.name, field.attname) for field in fields if field.is_relation]
        self._quoted = ", ".join(f'"{column}"' for column in self.columns)

    def row_of(self, instance: models.Model) -> list[Any]:
        values = instance.__dict__
        for name, attname in self._links:
            if values[attname] is None and (related := instance._state.fields_cache.get(name)):
                values[attname] = related.pk  # it had no id when it was linked
        row = list(self._values_of(values))
        for at, prepare in self._steps_for(*map(type, row)):
            row[at] = prepare(row[at])
        return row

    def _steps(self, *types: type) -> list[tuple[int, Callable[[Any], Any]]]:
        """Where a row with values of these types needs preparing. A table's rows come in few such mixes."""
        return [(at, prepare) for at, (as_is, prepare) in enumerate(self._plan) if types[at] not in (as_is, NoneType)]

    def digest(self, rows: Iterable[Sequence[Any]], *, is_trusted: bool = False) -> str:
        """By column, leaving out any that is all NULL, so that a table can gain one."""
        return json_digest(self._filled(rows), plain, is_trusted=is_trusted)

    def _filled(self, rows: Iterable[Sequence[Any]]) -> dict[str, tuple[Any, ...]]:
        columns = zip(self.columns, zip(*rows, strict=True), strict=True)
        return {name: values for name, values in columns if values[0] is not None or values.count(None) < len(values)}

    def insert(self, rows: Sequence[Sequence[Any]]) -> None:
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f'COPY "{self.name}" ({self._quoted}) FROM STDIN') as copy,
                ):
                    for row in rows:
                        copy.write_row(row)
            elif rows:  # sqlite3 binds a None slowly, and most optional columns hold nothing else
                filled = self._filled(rows)
                names, slots = ", ".join(f'"{name}"' for name in filled), ", ".join(["%s"] * len(filled))
                statement = f'INSERT INTO "{self.name}" ({names}) VALUES ({slots})'
                cursor.executemany(statement, list(zip(*filled.values(), strict=True)))

    def select(self, condition: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
        with connection.cursor() as cursor:
            cursor.execute(f'SELECT {self._selected} FROM "{self.name}" WHERE {condition}', parameters)
            return list(cursor.fetchall())

    def last_id(self) -> int:
        with connection.cursor() as cursor:
            cursor.execute(f'SELECT MAX("id") FROM "{self.name}"')
            return int(cursor.fetchone()[0] or 0)


@cache
def table_of(model: type[models.Model]) -> Table:
    return Table(model._meta.concrete_model or model)


def evidence_models() -> list[type[Evidence]]:
    return [model for model in apps.get_models() if issubclass(model, Evidence) and not model._meta.proxy]
