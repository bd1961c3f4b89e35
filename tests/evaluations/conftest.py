from tests.orders.reading.model.conftest import server  # noqa: F401
