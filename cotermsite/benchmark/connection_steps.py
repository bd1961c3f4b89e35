"""What is timed of the API and the sync."""

import json
import os
import statistics
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.management import call_command
from django.test import Client

from cotermsite.benchmark.steps import Figures, seconds_of
from orders.connectors.tokens import create_token
from orders.models import OrderState

API_CALLS = 200
_LINE_FIELDS = ("sku", "quantity", "unit_price", "service_start", "coterm_end", "factor", "extended")


def api_checks() -> Figures:
    """The first stored order, which every size has, as a new quote on its agreement."""
    order = OrderState.objects.earliest("id").revision.as_facts()
    lines = [{name: getattr(line, name) for name in _LINE_FIELDS} | {"type": line.coded_type} for line in order.lines]
    fields = {"order": "QUOTE-1", "agreement": order.agreement, "order_date": order.order_date, "lines": lines}
    body, token = json.dumps(fields, default=str), create_token(uuid4().hex, "importer", actor="benchmark")
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})

    def check() -> None:
        if (reply := client.post("/api/v1/checks", body, "application/json")).status_code != 200:
            raise RuntimeError(f"POST checks answered {reply.status_code}: {reply.text}")

    check()  # loads the reader
    return {"seconds": statistics.median(seconds_of(check) for _ in range(API_CALLS))}


def import_exports(folder: str) -> Figures:
    orders = ["check_orders", f"{folder}/orders", "--format=jsonl", "--time-zone=UTC"]
    return _timed(folder, ["load_records", f"{folder}/records"], orders)


def sync(folder: str) -> Figures:
    return _timed(folder, ["sync", "salesforce", "--format=jsonl"])


def _timed(folder: str, *commands: list[str]) -> Figures:
    with open(os.devnull, "w") as nowhere:
        quiet: dict[str, Any] = {"stdout": nowhere, "stderr": nowhere}
        call_command("load_records", str(Path(folder, "clauses.csv")), **quiet)
        seconds = seconds_of(lambda: [call_command(*command, **quiet) for command in commands])
    return {"seconds": seconds, "passed": OrderState.objects.filter(recommendation="PASS").count()}
