"""Coterm as an operator runs it: a home folder, settings in the environment, and real processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
POSTGRES_URL = os.environ.get("COTERM_TEST_DATABASE_URL", "")
REDIS_URL = os.environ.get("COTERM_TEST_REDIS_URL", "")


def needs_services(test):
    skip = pytest.mark.skipif(not (POSTGRES_URL and REDIS_URL), reason="run by `make test-services`")
    return pytest.mark.services(skip(test))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return result


@contextmanager
def running(command, env, log, **options):
    """A process in a group of its own, which ends with all its children."""
    with open(log, "a") as output:
        options = {"stdout": output, "stderr": output} | options
        process = subprocess.Popen(list(map(str, command)), env=env, cwd=ROOT, start_new_session=True, **options)
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Installation:
    def __init__(self, home, **settings):
        self.home, self.log = home, home / "server.log"
        home.mkdir(mode=0o700, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.env = inherited | {"DJANGO_SETTINGS_MODULE": "cotermsite.settings", "COTERM_HOME": str(home)} | settings

    def run(self, *arguments, **settings):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        return subprocess.run(command, env=self.env | settings, capture_output=True, text=True, timeout=300)

    def output(self, *arguments, **settings):
        done = self.run(*arguments, **settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refusal(self, *arguments, **settings):
        done = self.run(*arguments, **settings)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def serving(self, **settings):
        """The address of gunicorn, as deployed."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            command = [sys.executable, "-m", "gunicorn", "-c", "python:cotermsite.operations.gunicorn", "--workers=1"]
            command.append(f"--bind=fd://{listener.fileno()}")
            with running(command, self.env | settings, self.log, pass_fds=[listener.fileno()]):
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
