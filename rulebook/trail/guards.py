"""Triggers that make the database itself refuse to update, delete or truncate evidence."""

from collections.abc import Iterator
from typing import Any

from django.db import connection, models, transaction

from rulebook.models.trail import Event, Head
from rulebook.trail.tables import evidence_models

_FUNCTION = "coterm_refuse_change"
_FUNCTION_BODY = "BEGIN RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = '23000'; END"
_TRIGGER_TYPES = {"DELETE": 2 | 8, "UPDATE": 2 | 16, "TRUNCATE": 2 | 32}  # pg_trigger.tgtype, BEFORE and per statement


def _guards() -> Iterator[tuple[str, str, str]]:
    """Each guard's name, table and operation."""
    operations = ["UPDATE", "DELETE"] + (["TRUNCATE"] if connection.vendor == "postgresql" else [])
    guarded: list[type[models.Model]] = [Event, Head, *evidence_models()]
    for model in guarded:
        for operation in operations:
            if (model, operation) != (Head, "UPDATE"):
                yield f"{model._meta.db_table}_no_{operation.lower()}", model._meta.db_table, operation


def _definition(name: str, table: str, operation: str) -> str:
    action = (
        f"FOR EACH STATEMENT EXECUTE FUNCTION {_FUNCTION}()"
        if connection.vendor == "postgresql"
        else f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    )
    return f'CREATE TRIGGER "{name}" BEFORE {operation} ON "{table}" {action}'


def missing_guards() -> list[tuple[str, str, str]]:
    """A trigger that is disabled, or was replaced by another of the same name, counts as missing."""
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.execute("SELECT sql FROM sqlite_master WHERE type = 'trigger'")
            definitions = {sql for (sql,) in cursor.fetchall()}
            return [guard for guard in _guards() if _definition(*guard) not in definitions]
        cursor.execute(
            "SELECT tgname, relname, tgtype FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid "
            "JOIN pg_proc ON pg_proc.oid = tgfoid WHERE tgenabled IN ('O', 'A') AND tgqual IS NULL "
            "AND tgattr::text = '' AND prosrc = %s AND pg_table_is_visible(tgrelid)",
            [_FUNCTION_BODY],
        )
        present = set(cursor.fetchall())
    return [(name, table, op) for name, table, op in _guards() if (name, table, _TRIGGER_TYPES[op]) not in present]


def _drop(name: str, table: str) -> str:
    return f'DROP TRIGGER IF EXISTS "{name}"' + (f' ON "{table}"' if connection.vendor == "postgresql" else "")


def install_guards() -> None:
    tables = set(connection.introspection.table_names())
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                f"CREATE OR REPLACE FUNCTION {_FUNCTION}() RETURNS trigger LANGUAGE plpgsql AS $${_FUNCTION_BODY}$$"
            )
        for name, table, operation in missing_guards():
            if table in tables:
                cursor.execute(_drop(name, table))
                cursor.execute(_definition(name, table, operation))


def lift_guards() -> None:
    """For tests, and for emptying a database. `verify_audit` fails until they are installed again."""
    with connection.cursor() as cursor:
        for name, table, _ in _guards():
            cursor.execute(_drop(name, table))


def install_after_migrate(**kwargs: Any) -> None:
    # SQLite drops a table's triggers whenever a migration rebuilds it.
    install_guards()
    if Head._meta.db_table in connection.introspection.table_names() and not Event.objects.exists():
        Head.objects.get_or_create(id=1)
