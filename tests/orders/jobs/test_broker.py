import socket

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
