import json

import pytest
from django.test import Client

from orders.connectors.tokens import create_token


def an_order(**changes):
    """Ten seats at 210.00 against a protected 200.00: overcharged by 28.49."""
    line = {
        "sku": "CORE",
        "type": "Expansion",
        "quantity": 10,
        "unit_price": "210.00",
        "protected_price": "200.00",
        "service_start": "2026-09-19",
        "coterm_end": "2026-12-31",
        "factor": "0.2849",
        "extended": "598.29",
    } | changes.pop("line", {})
    header = {"order": "Q-1", "agreement": "MSA-1", "order_date": "2026-09-05", "convention": "actual-days"}
    return header | {"term_start": "2026-01-01", "term_end": "2026-12-31", "lines": [line]} | changes


SOUND = {"unit_price": "200.00", "extended": "569.80"}


class Caller:
    def __init__(self, token):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"} if token else {})

    def call(self, method, route, body="", **extra):
        body = body if isinstance(body, str | bytes) else json.dumps(body)
        return self.client.generic(method, f"/api/v1/{route}", body, "application/json", **extra)

    def get(self, route):
        return self.call("GET", route)

    def post(self, route, body):
        return self.call("POST", route, body)


@pytest.fixture(autouse=True)
def _quick_reader(settings):
    settings.COTERM_READER = "phrase"


@pytest.fixture
def importer(db):
    return Caller(create_token("cpq", "importer", actor="test"))
