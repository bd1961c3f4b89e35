import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings

from rulebook.trail.guards import lift_guards

ROOT = Path(__file__).resolve().parents[1]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _let_the_database_be_emptied(request):
    """A test that commits is cleaned up by a flush, which the guards would refuse. The flush reinstalls them."""
    marker = request.node.get_closest_marker("django_db")
    commits = (marker and marker.kwargs.get("transaction")) or {"transactional_db", "live_server"} & set(
        request.fixturenames
    )
    if commits:
        request.getfixturevalue("transactional_db")
    yield
    if commits:
        lift_guards()


@pytest.fixture
def process_env(transactional_db):
    """The environment in which a child process uses this test's database and keys."""
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "cotermsite.settings"}
    name = connection.settings_dict["NAME"]
    if connection.vendor == "postgresql":
        return env | {"DATABASE_URL": f"{env['DATABASE_URL'].rpartition('/')[0]}/{name}"}
    return env | {"DATABASE_URL": f"sqlite:///{name}"}


@pytest.fixture
def coterm(process_env):
    """Runs a command in a process of its own. Keyword arguments are settings."""

    def run(*arguments, **settings):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        return subprocess.run(command, env=process_env | settings, capture_output=True, text=True, timeout=300)

    return run
