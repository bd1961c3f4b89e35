import pytest

from orders.reading.model import calls
from tests.model_server import PROVIDERS, ModelServer


@pytest.fixture
def server(db, settings, monkeypatch):
    """A scripted model that the settings point at."""
    monkeypatch.setattr(calls, "FIRST_BACKOFF", 0)
    monkeypatch.setattr(calls, "_paused_until", {})
    with ModelServer() as running:
        for name, value in running.settings().items():
            setattr(settings, name, value)
        yield running


@pytest.fixture(params=PROVIDERS)
def either_server(request, server, settings):
    settings.COTERM_PROVIDER = request.param
    return server
