"""A synthetic org of 12 contracts and 43 quotes, on a real HTTP server."""

import csv
import json
from datetime import UTC, datetime, timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from cotermsite.benchmark.salesforce_server import Org, SalesforceServer
from orders.connectors.salesforce import client
from orders.models import OrderState
from rulebook.engine.money import decimal_text

DATA = Path(__file__).resolve().parents[2] / "data" / "salesforce-org"
QUOTE, LINE, SUBSCRIPTION = "SBQQ__Quote__c", "SBQQ__QuoteLine__c", "SBQQ__Subscription__c"
FIRST_STAMP = datetime(2020, 1, 1, tzinfo=UTC)


def truth():
    with (DATA / "truth.csv").open() as file:
        return {row["order"]: (row["should"], row["amount_at_issue_total"]) for row in csv.DictReader(file)}


def stored_results():
    return {
        state.number: (state.recommendation or "held", decimal_text(state.at_issue, state.currency))
        for state in OrderState.objects.all()
    }


class Salesforce(SalesforceServer):
    """With what an administrator and a seller do to it, and the command that pulls from it."""

    def __init__(self):
        super().__init__(Org(json.loads((DATA / "org.json").read_text())), page_size=50)
        self.objects, self.clock = self.org.objects, FIRST_STAMP
        for rows in self.objects.values():
            for row in rows:
                self.edit(row)

    def find(self, sobject, **fields):
        return next(row for row in self.objects[sobject] if fields.items() <= row.items())

    def lines_of(self, number):
        return [row for row in self.objects[LINE] if row[QUOTE] == self.find(QUOTE, Name=number)["Id"]]

    def contract_of(self, number):
        return self.find("Contract", Id=self.find(QUOTE, Name=number)["SBQQ__MasterContract__c"])

    def edit(self, row, **fields):
        self.clock += timedelta(minutes=1)
        row.update(fields, SystemModstamp=f"{self.clock:%Y-%m-%dT%H:%M:%S}.000+0000")
        return row

    def add(self, sobject, **fields):
        row = self.edit({"IsDeleted": False, "Id": f"a99{self.clock:%Y%m%d%H%M}AAA"} | fields)
        self.objects.setdefault(sobject, []).append(row)
        return row

    def hide(self, *fields):
        for rows in self.objects.values():
            for row in rows:
                for field in fields:
                    row.pop(field, None)

    def sync(self, *options):
        """The printed orders, by number. `failure` is the command's error, if it had one."""
        out, self.told, self.failure = StringIO(), StringIO(), ""
        self.requests.clear()
        try:
            call_command("sync", "salesforce", "--format=jsonl", *options, stdout=out, stderr=self.told)
        except CommandError as error:
            self.failure = str(error)
        printed = [json.loads(line) for line in out.getvalue().splitlines()]
        assert len(printed) == len({each["order"] for each in printed})
        return {each["order"]: each for each in printed}


@pytest.fixture
def salesforce(transactional_db, settings, monkeypatch):
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))
    call_command("load_records", str(DATA / "records"), stdout=StringIO(), stderr=StringIO())
    with Salesforce().serving() as server:
        for name, value in (server.settings | {"COTERM_READER": "columns"}).items():
            setattr(settings, name, value)
        yield server


@pytest.fixture
def synced(salesforce):
    salesforce.sync()
    assert salesforce.failure == ""
    return salesforce
