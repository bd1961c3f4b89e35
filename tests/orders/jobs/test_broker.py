import socket
import subprocess
import sys

import pytest

from tests.installations import ROOT, Installation
from tests.model_server import ModelServer


@pytest.fixture
def silent_redis():
    """The kernel accepts each connection, and nothing ever answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"redis://127.0.0.1:{listener.getsockname()[1]}/0"


def test_an_import_does_its_own_jobs_when_redis_never_answers(tmp_path, silent_redis):
    desk = Installation(tmp_path / "home")
    desk.output("migrate")
    forms = sorted((ROOT / "fixtures/sample").rglob("*.txt"))[:3]
    with ModelServer() as server:
        done = desk.run("check_orders", *forms, "--reader=model", REDIS_URL=silent_redis, **server.settings())
    assert (done.returncode, done.stderr.count("this process will do the work itself")) == (0, 1), done.stderr
    assert server.received and "has not answered yet" not in done.stdout


def test_a_silent_redis_is_waited_for_once(tmp_path):
    script = "from orders.jobs.broker import send; assert not send([[1], [2]]) and not send([[3]])"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"redis://127.0.0.1:{listener.getsockname()[1]}/0"
        done = Installation(tmp_path / "home").run("shell", "-c", script, REDIS_URL=address)
        assert done.returncode == 0, done.stderr
        listener.setblocking(False)
        listener.accept()[0].close()
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.django_db(transaction=True)
def test_an_upload_returns_and_is_finished_here_when_redis_never_answers(process_env, silent_redis, server):
    """In a process of its own, since Celery reads its broker's address once."""
    script = (
        "from orders.importing.conductor import import_orders; from orders.reading import get_reader;"
        "from tests.builders import a_draft, a_line; from tests.installations import wait_until;"
        "from orders.models import Job; draft = a_draft(a_line(narrative='Quote 1')); left = Job.objects.exists;"
        "[each] = import_orders([draft], reader=get_reader('model'), actor='ida', wait=False);"
        "assert each.awaits_model; wait_until(lambda left=left: not left(), 'the job is done')"
    )
    env = process_env | server.settings() | {"REDIS_URL": silent_redis}
    subprocess.run([sys.executable, "manage.py", "shell", "-c", script], cwd=ROOT, env=env, check=True, timeout=120)
    assert len(server.received) == 1
