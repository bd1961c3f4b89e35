import pytest

from tests.faults.desk import Desk


@pytest.fixture
def desk(tmp_path, process_env):
    with Desk(tmp_path, process_env) as desk:
        yield desk
    print(desk.log.read_text()[-20_000:])  # shown if the test failed
