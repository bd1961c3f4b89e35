"""A backup is a zip of every table as JSON lines, with a manifest. It restores to either database."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pydantic import BaseModel

from cotermsite import __version__
from cotermsite.operations.tables import portable, read_rows, tables_in
from rulebook.errors import CotermError
from rulebook.models import Head
from rulebook.trail.chain import WRONG_KEY, seal_of
from rulebook.trail.tables import Table

FORMAT = 1
MANIFEST = "manifest.json"
TRAIL_KEY = "trail-key"


class BackupError(CotermError):
    """The message names the cause, and nothing was changed."""


class TableContents(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int
    version: str
    made_at: str
    events: int
    head: str
    seal: str  # tells the right trail key from a wrong one without giving it away
    migrations: list[tuple[str, str]]
    tables: dict[str, TableContents]


def member_of(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def require_known(migrations: Iterable[tuple[str, str]], loader: MigrationLoader) -> None:
    for app, name in sorted(set(migrations) - set(loader.graph.nodes) - _replaced(loader)):
        advice = "Set COTERM_OIDC_ISSUER, as it was" if "account" in app else "Use the version of Coterm that wrote it"
        raise BackupError(f"The data has migration {app}.{name}, which is not known here. {advice}.")


def _replaced(loader: MigrationLoader) -> set[tuple[str, str]]:
    return {key for migration in loader.replacements.values() for key in migration.replaces}


def back_up(path: Path, *, with_key: bool) -> Manifest:
    """Writers may carry on. The file appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise BackupError(f"{path} exists already. Choose a new name.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".coterm-") as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
                manifest = _write(archive, with_key)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    # Not `atomic`, which on SQLite would take the write lock.
    begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "BEGIN DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write(archive: zipfile.ZipFile, with_key: bool) -> Manifest:
    head = Head.objects.first()
    if head is None:
        raise BackupError("The trail has no head. Run `verify_audit`.")
    if with_key:
        if head.seal != seal_of(head.seq, head.mac):
            raise BackupError(f"{WRONG_KEY} Put the key right, or pass --without-key.")
        archive.writestr(TRAIL_KEY, settings.COTERM_TRAIL_KEY)
    # The tables as they are, not as this code expects them, so that a backup can come before `migrate`.
    loader = MigrationLoader(connection)
    require_known(loader.applied_migrations, loader)
    applied = sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)
    manifest = Manifest(
        format=FORMAT,
        version=__version__,
        made_at=timezone.now().isoformat(timespec="seconds"),
        events=head.seq,
        head=head.mac,
        seal=head.seal,
        migrations=applied,
        tables={table.name: _write_table(archive, table) for table in tables_in(loader.project_state(applied))},
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: zipfile.ZipFile, table: Table) -> TableContents:
    encode, count = json.JSONEncoder(separators=(",", ":"), default=portable).encode, 0
    with archive.open(member_of(table), "w", force_zip64=True) as member:
        for rows in read_rows(table):
            member.write("".join(f"{encode(row)}\n" for row in rows).encode())
            count += len(rows)
    return TableContents(columns=table.columns, rows=count)
