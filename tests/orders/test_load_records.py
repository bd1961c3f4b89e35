import io
import json
import re
import shlex
from datetime import date
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from openpyxl import Workbook

from orders.intake.table.layouts import LINES
from orders.intake.table.record_layouts import RECORD_LAYOUTS
from rulebook.models import Entitlement, Event, Price, PriceSchedule, Provisioning, Subscription, Term
from tests.conftest import ROOT
from tests.orders.intake.helpers import TABLE

pytestmark = pytest.mark.django_db

SUBSCRIPTIONS = """Agreement;Customer;Currency;Convention;Term start;Term end
MSA-1;Harrow;eur;Actual days;01.01.2025;31.12.2025
MSA-1;;;Actual days;01.01.2026;31.12.2026
"""
SCHEDULES = """agreement;effective_from;discount_pct;sku;protected_price;list_price
MSA-1;2026-01-01;7,5 %;CORE;1.200,00 €;1.300,00 €
MSA-1;2026-01-01;7,5 %;VAULT;;80,05
"""


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(*flags, **tables):
        for name, text in ({"subscriptions": SUBSCRIPTIONS} | tables).items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return run("load_records", tmp_path, *flags)

    return load


def test_tables_become_records_and_loading_twice_changes_nothing(load):
    assert "6 added" in load("--dry-run", schedules=SCHEDULES)
    assert not Event.objects.exists()
    assert "6 added" in load()
    assert list(Subscription.in_force().values_list("customer", "currency", "convention")) == [
        ("Harrow", "EUR", "actual-days")
    ]
    assert [term.end for term in Term.in_force().order_by("start")] == [date(2025, 12, 31), date(2026, 12, 31)]
    assert PriceSchedule.in_force().get().discount_pct == Decimal("7.5")
    assert [price.protected_price for price in Price.in_force().order_by("sku")] == [1200, None]
    assert "0 added, 0 changed, 6 unchanged" in load()
    assert Event.objects.get().action == "records.changed"


def test_a_row_is_changed_or_withdrawn_by_a_new_version(load):
    load(schedules=SCHEDULES)
    changed = SCHEDULES.replace("price\n", "price;withdrawn\n").replace("1.300", "1.350").replace("80,05", "80,05;yes")
    assert "2 changed" in load(schedules=changed)
    assert [(price.sku, price.list_price, price.version) for price in Price.in_force()] == [("CORE", 1350, 2)]


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("subscriptions", "31.12.2026", "31.12.2024", r"row 3: term .*field term_end: The term ends"),
        ("subscriptions", "01.01.2026", "01.12.2025", r"row 3: .*field term_start: The term overlaps"),
        ("subscriptions", "Actual days", "Business days", r'row 2: .*field convention: "Business days" is not known'),
        ("subscriptions", ";;;", ";Other;;", r"row 3: .*field customer: .*twice"),
        ("subscriptions", "31.12.2026", "soon", r'row 3: term_end "soon" is not a date'),
        ("subscriptions", "Term end", "Trem end", r'row 1: .*nearest to term_end is "Trem end"'),
        ("schedules", "80,05", "-80,05", r"row 3: .*field list_price"),
        ("schedules", "80,05", "£80,05", r"row 3: the prices are in GBP, the subscription in EUR"),
        ("schedules", "MSA-1", "MSA-2", r"row 2: .*There is no subscription MSA-2"),
        ("schedules", SCHEDULES, TABLE, r"row 1: these are order lines"),
    ],
    ids=range(10),
)
def test_a_bad_row_is_named_and_nothing_is_loaded(load, table, old, new, message):
    tables = {"subscriptions": SUBSCRIPTIONS, "schedules": SCHEDULES}
    with pytest.raises(CommandError, match=f"{table}.csv, {message}"):
        load(**tables | {table: tables[table].replace(old, new)})
    assert not Subscription.objects.exists()


def test_cpq_subscriptions_are_entitlements_while_their_sum_is_positive(load):
    header = (
        "SBQQ__ContractNumber__c,SBQQ__Product__r.ProductCode,SBQQ__Quantity__c,SBQQ__StartDate__c,SBQQ__EndDate__c"
    )
    rows = [("CORE", 5, 1), ("CORE", 2, 3), ("VAULT", 1, 1), ("VAULT", -1, 6), ("CARE", 0, 1)]
    text = header + "".join(f"\nMSA-1,{sku},{held},{month}/1/2026,12/31/2026" for sku, held, month in rows)
    load(held=text)
    assert set(Entitlement.in_force().values_list("sku", "start", "end")) == {
        ("CORE", date(2026, 1, 1), date(2026, 12, 31)),
        ("VAULT", date(2026, 1, 1), date(2026, 5, 31)),
    }
    with pytest.raises(CommandError, match="is a Salesforce id"):
        load(held=text.replace("CORE", "01t5g000004ABCD"))


def test_zuora_activation_dates_are_provisioning(load):
    header = "Subscription: Name,Order: Order Number,Rate Plan Charge: Name,Subscription: Service Activation Date\n"
    load(active=f"{header}MSA-1,O-1,CORE,2026-09-21\nMSA-1,O-2,CORE,\n")
    assert list(Provisioning.in_force().values_list("order", "available_on")) == [("O-1", date(2026, 9, 21))]


def test_a_workbook_may_hold_a_sheet_of_each_kind(tmp_path):
    book = Workbook()
    for text in (SCHEDULES, SUBSCRIPTIONS, "Notes"):
        sheet = book.create_sheet()
        for row in text.splitlines():
            sheet.append(row.split(";"))
    book.save(tmp_path / "records.xlsx")
    assert "6 added" in run("load_records", tmp_path / "records.xlsx")


@pytest.mark.parametrize("layout", [*RECORD_LAYOUTS, LINES], ids=lambda layout: layout.name)
def test_the_templates_have_our_columns(layout):
    columns = run("load_records", "--template", layout.name).strip().split(",")
    assert set(layout.fields) - {"withdrawn", "stated_length"} == set(columns)


def test_typed_schedules_serve_an_export_with_unprorated_prices():
    folder = ROOT / "tests/data/cpq-unprorated"
    assert "13 added" in run("load_records", folder / "records")
    passed, failed = map(json.loads, run("check_orders", folder / "quote-lines.csv", "--format=jsonl").splitlines())
    assert (passed["order"], passed["recommendation"], len(passed["lines"])) == ("Q-01041", "PASS", 2)
    assert (failed["lines"][0]["verdict"], failed["amount_at_issue_total"]) == ("UNIT-PRICE-NOT-CONTRACTED", "2800.00")


def test_the_cpq_quickstart_does_what_it_says(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/cpq-quickstart.md").read_text()
    commands = [shlex.split(command) for command in re.findall(r"(?m)^coterm (.*fixtures/quarter[^#\n]*)", page)]
    printed = " ".join("".join(run(*command) for command in commands).split())
    shown = re.search(r"(?s)```text\n(.*?)```", page)[1].splitlines()
    assert len(commands) == 2
    assert [row for row in shown if row != "..." and " ".join(row.split()) not in printed] == []
