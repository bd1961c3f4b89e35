import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg


@contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    """The URL of a new database on that PostgreSQL server. No other database there is touched."""
    name = f"coterm_scratch_{secrets.token_hex(6)}"
    _execute(server_url, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        _execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(server_url: str, statement: str) -> None:
    with psycopg.connect(server_url, autocommit=True, connect_timeout=10) as server:
        server.execute(statement)


def server_version(server_url: str) -> str:
    with psycopg.connect(server_url, connect_timeout=10) as server:
        return "PostgreSQL {}.{}".format(*divmod(server.info.server_version, 10_000))
