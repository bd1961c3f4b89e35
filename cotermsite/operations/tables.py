"""Any table's rows as JSON values that SQLite and PostgreSQL both accept."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.migrations.state import ProjectState

from orders.state.originals import PARTS_AT_A_TIME
from rulebook.trail.tables import Table, plain

ROWS_AT_A_TIME = 500
# Who is signed in or locked out just now: secret, short-lived, and no use on another day.
_LEFT_OUT = {"django_session", "axes_accessattempt", "axes_accessattemptexpiration"}


def tables_in(state: ProjectState) -> list[Table]:
    found = state.apps.get_models(include_auto_created=True)
    return [Table(m) for m in found if m._meta.managed and not m._meta.proxy and m._meta.db_table not in _LEFT_OUT]


def portable(value: Any) -> Any:
    """For the values that JSON has no form of."""
    if isinstance(value, datetime):
        return plain(value)
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1)
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value.hex if isinstance(value, UUID) else str(value)


def rows_at_a_time(table: Table) -> int:
    holds_files = any(isinstance(field, models.BinaryField) for field in table.model._meta.concrete_fields)
    return PARTS_AT_A_TIME if holds_files else ROWS_AT_A_TIME


def read_rows(table: Table) -> Iterator[list[Any]]:
    columns = ", ".join(map(connection.ops.quote_name, table.columns))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f'SELECT {columns} FROM "{table.name}" ORDER BY "{table.model._meta.pk.column}"')
        while rows := cursor.fetchmany(rows_at_a_time(table)):
            yield rows


def write_rows(table: Table, rows: list[list[Any]]) -> None:
    for field in table.model._meta.concrete_fields:
        if isinstance(field, models.BinaryField | models.DurationField):
            at = table.columns.index(str(field.column))
            for row in rows:
                if row[at] is not None:
                    value = bytes.fromhex(row[at]) if isinstance(row[at], str) else timedelta(microseconds=row[at])
                    row[at] = value if isinstance(value, bytes) else field.get_db_prep_value(value, connection)
    table.insert(rows)
