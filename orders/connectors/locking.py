"""One sync at a time. The lock belongs to the process, so a sync that is killed frees it at once."""

import fcntl
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def sole_sync(source: str, *, wait: bool) -> Iterator[bool]:
    """Gives False, without `wait`, if another is running."""
    with (_advisory_lock if connection.vendor == "postgresql" else _file_lock)(source, wait) as is_held:
        yield is_held


@contextmanager
def _advisory_lock(source: str, wait: bool) -> Iterator[bool]:
    key = zlib.crc32(f"coterm sync {source}".encode())
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}(%s)", [key])
        is_held = wait or cursor.fetchone()[0]
        try:
            yield is_held
        finally:
            if is_held:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def _file_lock(source: str, wait: bool) -> Iterator[bool]:
    with open(f"{connection.settings_dict['NAME']}-{source}.lock", "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = True
        except BlockingIOError:
            is_held = False
        yield is_held
