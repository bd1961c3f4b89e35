"""From a backup into an unused database, of either kind."""

import json
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from cotermsite.environment import FILE_OF_SETTING, HOME
from cotermsite.operations.backup import FORMAT, MANIFEST, TRAIL_KEY, BackupError, Manifest, member_of, require_known
from cotermsite.operations.tables import rows_at_a_time, tables_in, write_rows
from orders.auditing.verifying import NotAHead, verify_audit
from orders.models import Original
from orders.state.originals import original_problems
from rulebook.models import Event
from rulebook.trail.chain import seal_of
from rulebook.trail.guards import install_guards, lift_guards
from rulebook.trail.tables import Table
from rulebook.trail.verify import TrailBroken, verify_chain

KEY_FILE = HOME / "trail-key"


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    replaced_key: Path | None  # where the home folder's earlier trail key now is


def restore(path: Path, *, even_if_broken: bool = False) -> Restored:
    """Loads the tables as they were when the backup was made, verifies them before the commit, and migrates."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest_of(archive)
            _require_unused_database()
            key = _key_for(manifest, archive)
            with _left_as_found_on_failure():
                tables = _create_tables(manifest)
                with transaction.atomic():
                    _load(archive, manifest, tables)
                    if not even_if_broken:
                        _verify(manifest, tables, key)
                    replaced_key = _adopt(key)  # before the commit, so that the rows are never there without it
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, DataError, IntegrityError) as error:
        raise BackupError(f"{path} is damaged, or is not a Coterm backup: {error}") from None
    except (TrailBroken, NotAHead) as broken:
        advice = "To load it all the same, pass --even-if-broken."
        raise BackupError(f"{path} fails verification, so nothing was loaded. {broken} {advice}") from None
    call_command("migrate", verbosity=0)
    return Restored(manifest, replaced_key)


@contextmanager
def _left_as_found_on_failure() -> Iterator[None]:
    """A new database stays new, since only such a one can take a backup of an earlier version."""
    is_new = not connection.introspection.table_names()
    try:
        yield
    except Exception:
        if is_new:
            with connection.schema_editor() as editor:
                for name in connection.introspection.table_names():
                    editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
        raise


def _verify(manifest: Manifest, tables: list[Table], key: str) -> None:
    """The order list of an earlier version cannot be compared with the evidence until it is migrated."""
    executor = MigrationExecutor(connection)
    own_key, settings.COTERM_TRAIL_KEY = settings.COTERM_TRAIL_KEY, key
    try:
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            verify_audit(earlier_head=manifest.head)
            return
        verify_chain(earlier_head=manifest.head, among=tables)
        if Original._meta.db_table in manifest.tables:
            for problem in original_problems():
                raise TrailBroken(problem)
    finally:
        settings.COTERM_TRAIL_KEY = own_key


def _manifest_of(archive: zipfile.ZipFile) -> Manifest:
    manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    if manifest.format != FORMAT:
        raise BackupError(f"This backup was made by Coterm {manifest.version}. Restore it with that version or later.")
    return manifest


def _require_unused_database() -> None:
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model._default_manager.exists() for model in (Event, User)):
        raise BackupError(
            "This database is in use, and a restore never overwrites. "
            "Point DATABASE_URL at a new database, or COTERM_HOME at a new folder."
        )


def _key_for(manifest: Manifest, archive: zipfile.ZipFile) -> str:
    if manifest.seal == seal_of(manifest.events, manifest.head):
        return settings.COTERM_TRAIL_KEY
    if TRAIL_KEY not in archive.namelist():
        raise BackupError("This backup was made without its trail key. Set COTERM_TRAIL_KEY to that key.")
    if FILE_OF_SETTING.get("COTERM_TRAIL_KEY") != KEY_FILE:
        raise BackupError(
            f"COTERM_TRAIL_KEY is not this backup's key. Unset it, or set it to the text of {TRAIL_KEY} in the backup."
        )
    return archive.read(TRAIL_KEY).decode()


def _adopt(key: str) -> Path | None:
    if key == settings.COTERM_TRAIL_KEY:
        return None
    # Kept, since another database may have been written with it.
    earlier = KEY_FILE.rename(KEY_FILE.with_name(f"{KEY_FILE.name}.replaced-{secrets.token_hex(4)}"))
    KEY_FILE.touch(mode=0o600)
    KEY_FILE.write_text(key)
    settings.COTERM_TRAIL_KEY = key
    return earlier


def _create_tables(manifest: Manifest) -> list[Table]:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    require_known(manifest.migrations, loader)
    apps = {app for app, _ in manifest.migrations}
    if {key for key in loader.applied_migrations if key[0] in apps} - set(manifest.migrations):
        raise BackupError("This backup is from an earlier version. Restore it to a new database, before any `migrate`.")
    latest_of_app = dict(sorted(manifest.migrations))
    executor.migrate(list(latest_of_app.items()))
    return tables_in(loader.project_state(manifest.migrations))


def _load(archive: zipfile.ZipFile, manifest: Manifest, tables: list[Table]) -> None:
    lift_guards()
    with connection.cursor() as cursor:
        for table in tables:  # `migrate` leaves permissions, roles and an empty head, under other ids
            cursor.execute(f'DELETE FROM "{table.name}"')
        for table in tables:
            _load_table(archive, manifest, table)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
            cursor.execute(statement)
    install_guards()


def _load_table(archive: zipfile.ZipFile, manifest: Manifest, table: Table) -> None:
    expected, count = manifest.tables[table.name], 0
    if expected.columns != table.columns:
        raise ValueError(f"table {table.name} has other columns than its migrations give")
    with archive.open(member_of(table)) as member:
        while rows := [json.loads(line) for line in islice(member, rows_at_a_time(table))]:
            write_rows(table, rows)
            count += len(rows)
    if count != expected.rows:
        raise ValueError(f"table {table.name} has {count} rows, not {expected.rows}")
