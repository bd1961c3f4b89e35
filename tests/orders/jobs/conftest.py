from tests.orders.reading.model.conftest import either_server, server  # noqa: F401
