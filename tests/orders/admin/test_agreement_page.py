import re
from datetime import date

import pytest
from django.utils.html import strip_tags

from orders.reporting.agreements import agreement_url
from rulebook.models import ApprovedException, Clauses, Entitlement, Price, PriceBookEntry, PriceSchedule
from rulebook.records import store_records
from tests.desk import OVERPRICED, listed, store, store_agreement

pytestmark = pytest.mark.django_db
OWN = {"agreement": "MSA-1"}


@pytest.fixture(autouse=True)
def _an_agreement(client, ana):
    client.force_login(ana)
    exception = {"order": "AO-9", "sku": "CORE", "approved_by": "The <b>VP", "reference": "DD-4", "unit_price": "150"}
    early = [Clauses(agreement="msa 01", reductions="swap-only"), ApprovedException(agreement="msa 01", **exception)]
    store_records([*early, Clauses(agreement="*", reductions="credited", tolerance="0.05")], actor="lee")
    store_agreement()
    book = {"price_book": "Standard", "sku": "FEE", "currency": "USD"}
    records = [
        Entitlement(**OWN, sku="CORE", start="2026-01-01", quantity="40", unit_price="200.00"),
        PriceSchedule(**OWN, effective_from="2020-01-01"),
        Price(**OWN, effective_from="2020-01-01", sku="CORE", protected_price="111.00"),
        PriceBookEntry(**book, list_price="444.00"),
        PriceBookEntry(**book, list_price="555.00", effective_from="2021-01-01"),
    ]
    store_records(records, actor="lee")


def text(client, address):
    page = client.get(address).text.partition('id="content"')[2]
    return " ".join(strip_tags(page.replace("><", "> <")).split())


def test_it_shows_the_agreements_records_and_orders_in_any_spelling(client):
    store(OVERPRICED, agreement="Msa 001")
    store(number="AO-2", agreement="MSA-10")
    page = text(client, agreement_url("msa-01", date(2026, 9, 5)))
    for words in (
        "Term 2026-01-01 to 2026-12-31 in force",
        "Reductions swap-only from its clauses",
        "Tolerance 0.05 from the desk&#x27;s default",
        "AO-1 2026-09-05 REPRICE 28.49 USD Open",
        "CORE 40 2026-01-01 200.00",
        "A price of 150.00. by The &lt;b&gt;VP DD-4",
    ):
        assert words in page
    assert "AO-2" not in page and listed(client, agreement="MSA-1") == ["AO-1"]
    assert "MSA-1 Harrow Freight USD 2026-01-01 to 2026-12-31 1" in text(client, "/admin/rulebook/subscription/?q=harr")
    assert b"USD,2026-01-01,2026-12-31,1" in client.get("/admin/export/rulebook/subscription.csv").getvalue()


@pytest.mark.parametrize(
    ("day", "prices"), [("2026-09-05", {"200.00", "555.00"}), ("2020-06-01", {"111.00", "444.00"})]
)
def test_a_replaced_price_is_not_in_force(client, day, prices):
    shown = text(client, agreement_url("MSA-1", day)).partition("Prices in force")[2].partition("Approved")[0]
    assert {each for each in ("111.00", "200.00", "444.00", "555.00") if each in shown} == prices


def test_the_record_lists_leave_out_replaced_prices_and_have_a_history(client):
    for name, replaced, current in (("price", "111.00", "80.05"), ("pricebookentry", "444.00", "555.00")):
        assert current in (page := text(client, f"/admin/rulebook/{name}/")) and replaced not in page
        assert replaced in text(client, f"/admin/rulebook/{name}/?versions=all")
    store_agreement(core="195.00")
    history = text(client, f"/admin/rulebook/price/{Price.objects.latest('id').id}/history/")
    assert "by lee" in history and "protected price 200.00 195.00" in history


def test_an_order_links_to_its_agreement_and_to_the_change_that_rechecked_it(
    client, django_capture_on_commit_callbacks
):
    address = f"/admin/orders/orderstate/{store().id}/change/"
    with django_capture_on_commit_callbacks(execute=True):
        store_agreement("MSA-2")
        store_agreement(core="195.00")
    page = client.get(address).text
    (change,) = re.findall(r'href="([^"]+)">See the change', page)
    (agreement,) = re.findall(r'href="([^"]+)">MSA-1<', page)
    for each in (change, agreement.replace("&amp;", "&")):
        assert "Price 2026-01-01 CORE: protected price 200.00 195.00" in text(client, each) and "lee" in text(
            client, each
        )


def test_an_agreement_that_only_orders_name_has_a_page_and_an_unknown_one_has_none(client):
    store(agreement="A/B ?#1")
    assert "No subscription is stored" in text(client, agreement_url("A/B ?#1"))
    assert "That is not a date" in text(client, agreement_url("MSA-1", "soon"))
    assert {client.get(agreement_url(number)).status_code for number in ("MSA-404", "", "\0")} == {404}
