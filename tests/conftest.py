import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from rulebook.trail.guards import lift_guards
from tests.desk import PASSWORD, person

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


@pytest.fixture
def ana(db):
    return person("ana")


@pytest.fixture
def ben(db):
    return person("ben")


@pytest.fixture
def browser_of(live_server, transactional_db, monkeypatch):
    """Signs a `tests.desk.person` in to a real browser, and returns the page."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread
    script_errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])

        def sign_in(user, **context):
            page = browser.new_context(**context).new_page()
            page.on("pageerror", lambda error: script_errors.append(error))
            page.goto(f"{live_server.url}/admin/")
            page.get_by_label("Username").fill(user.username)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Log in").click()
            page.wait_for_url(f"{live_server.url}/admin/")
            return page

        yield sign_in
        browser.close()
        connection.close()
    assert script_errors == []
