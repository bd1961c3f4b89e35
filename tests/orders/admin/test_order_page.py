import csv
import re
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils.html import strip_tags

from orders.importing.receiving import store_revisions
from orders.models import Comment, SignOff
from orders.review.assigning import assign
from rulebook.models import Event
from tests.builders import a_draft, a_line
from tests.desk import (
    DOUBTED,
    EARLIER,
    MISREAD,
    OVERPRICED,
    UNLISTED,
    correct,
    person,
    state_of,
    store,
    store_agreement,
)

pytestmark = pytest.mark.django_db

HOSTILE = '<script>alert("x")</script>'


@pytest.fixture(autouse=True)
def _signed_in(client, ana):
    client.force_login(ana)


def url(state, name="change", **query):
    return reverse(f"admin:orders_orderstate_{name}", args=[state.id], query=query)


def text_of(response):
    return " ".join(strip_tags(response.text).split())


def post(client, state, name, **fields):
    return client.post(url(state, name), {"check": state.current_check_id} | fields)


def test_the_page_shows_the_finding_and_what_it_rests_on(client):
    page = client.get(url(store(MISREAD)))
    for words in (
        "PRORATION-MISCOMPUTED -49.20 USD undercharged",
        "113 of 365 days",
        "2026-09-10 from the narrative",
        "by scripted, 97% confident",
        "2026-01-01 to 2026-12-31",
        "CORE Core seat200.00300.00",
        "is not approval of the order",
    ):
        assert words in text_of(page)
    assert "live on <mark>10 September</mark>." in page.text
    assert f"<mark>{MISREAD.citation}</mark>" in page.text


@pytest.mark.parametrize("name", ["change", "note"])
def test_no_derived_price_factor_or_amount_owed_is_shown(client, name):
    wrong = a_line(sku="VAULT", coded_type="New product", unit_price="80.05", factor="0.5000", extended="400.25")
    text = text_of(client.get(url(store(wrong), name)))
    assert "195.01 USD overcharged" in text
    assert "the list price, 80.05, less 10%" in text
    assert [figure for figure in ("72.04", "0.2849", "205.24") if figure in text] == []


def test_a_suggestion_is_shown_and_prefilled(client):
    page = client.get(url(store(DOUBTED)))
    assert "Suggested: 2026-09-19 by scripted, 55% confident: the 19th" in text_of(page)
    assert 'name="start" value="2026-09-19"' in page.text
    assert "Agree with" not in page.text


def test_users_text_stays_text(client):
    store(OVERPRICED, number=HOSTILE)
    line = a_line(sku=HOSTILE, item=HOSTILE, narrative=HOSTILE, coterm_end="2027-01-31")
    state = store(line, number=HOSTILE, customer=HOSTILE, raised_by=HOSTILE, sales_notes=HOSTILE)
    post(client, state, "comment", text=HOSTILE)
    post(client, state, "dispute", stage="returned", reference=HOSTILE)
    for address in (url(state), url(state, "note"), reverse("admin:orders_orderstate_changelist"), "/admin/"):
        page = client.get(address).text
        assert "&lt;script&gt;alert" in page
        assert "<script>alert" not in page


def test_a_revision_shows_what_changed_and_the_old_check_is_read_only(client):
    first = store(OVERPRICED, UNLISTED)
    second = store(a_line(), a_line(number=3))
    assert [change[:2] for change in client.get(url(second)).context["changes"]] == [
        ("Line 1", "unit price"),
        ("Line 1", "extended"),
        ("Line 2", "removed"),
        ("Line 3", "added"),
    ]
    old = client.get(url(second, check=first.current_check_id))
    assert "has been superseded" in old.text
    assert "28.49 USD overcharged" in old.text
    assert "<button" not in old.text.partition('id="content"')[2]


@pytest.mark.parametrize("check", ["x", "9" * 30, ""])
def test_a_check_that_is_not_the_orders_is_not_found(client, check):
    state, other = store(), store(number="AO-2")
    assert client.get(url(state, check=check)).status_code == 404
    assert client.get(url(state, check=other.current_check_id)).status_code == 404


def test_an_unchecked_order_has_a_page_and_cannot_be_signed(client):
    store_revisions([a_draft()], actor="importer")
    assert "Not checked yet" in client.get(url(state_of())).text
    assert "has not been checked yet" in client.post(url(state_of(), "sign"), {"opinion": "agree"}).text


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("sign", {"opinion": "disagree", "comment": "my words"}),
        ("close", {"reason": "my words"}),
        ("correct", {"line": 1, "kind": "expansion", "reason": "my words"}),
        ("dispute", {"stage": "returned", "comment": "my words"}),
        ("comment", {"text": "my words"}),
    ],
)
def test_a_post_about_a_superseded_check_is_refused_and_keeps_what_was_typed(client, name, fields):
    stale = store(OVERPRICED, UNLISTED)
    store(OVERPRICED)
    events = Event.objects.count()
    response = post(client, stale, name, **fields)
    assert (response.status_code, Event.objects.count()) == (409, events)
    assert "revised or checked again" in response.text
    assert "my words" in response.text


def test_bad_fields_are_named(client):
    state = store(OVERPRICED)
    line = state.revision.lines.get().id
    assert "Effective start: Enter a valid date" in post(client, state, "correct", line=line, start="30 Feb").text
    assert "Null characters" in post(client, state, "comment", text="a\0b").text
    assert client.post(url(state, "sign"), {"opinion": "agree"}).status_code == 409
    assert not SignOff.objects.exists() and not Comment.objects.exists()


def test_an_auditor_sees_no_form_and_cannot_post(client):
    state = store(OVERPRICED)
    client.force_login(person("aud", "auditor"))
    assert "<button" not in client.get(url(state)).text.partition('id="content"')[2]
    assert post(client, state, "sign", opinion="agree").status_code == 403


def test_a_decision_leads_to_the_next_order_that_this_reviewer_may_decide(client, ana, ben):
    def overpriced(number, quantity, **changes):
        return store(a_line(quantity=quantity, unit_price="210.00"), number=number, **changes)

    largest, current = overpriced("A", 90), overpriced("B", 80)
    overpriced("raised by her", 70, raised_by="Ana")
    assign(seen={"his": overpriced("his", 60).current_check_id}, user=ben, assignee="ben")
    smallest = correct(overpriced("C", 50), ana, start=EARLIER)
    store(number="passes")
    listing = {"_changelist_filters": "result=REPRICE"}

    def agree(state):
        return client.post(url(state, "sign", **listing), {"check": state.current_check_id, "opinion": "agree"}).url

    assert agree(current) == url(smallest, **listing)
    assert agree(smallest) == url(largest, **listing)
    assert agree(largest) == reverse("admin:orders_orderstate_changelist") + "?result=REPRICE"


def changes(client, state):
    return [change[:2] for change in client.get(url(state)).context["changes"]]


@pytest.mark.parametrize("skus", [("CORE", "VAULT", "OTHER"), ("CORE",) * 3])
def test_a_removed_line_is_the_one_named_when_the_rest_are_renumbered(client, skus):
    first, second, third = (a_line(number=n, sku=sku, quantity=n) for n, sku in enumerate(skus, 1))
    store(first, second, third)
    assert changes(client, store(first, replace(third, number=2))) == [("Line 2", "removed")]
    edited = replace(third, number=1, narrative="Now live.")
    assert changes(client, store(edited)) == [("Line 1", "removed"), ("Line 1 (was 2)", "narrative")]
    assert changes(client, store(replace(edited, number=5))) == [("Line 1", "number")]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_tables_row_is_shown_under_its_headings_and_the_note_has_the_reviewers_words(client, tmp_path, separator):
    cells = {
        **{"Order": "AO-1", "Agreement": "MSA-1", "Order date": "2026-09-05", "SKU": "CORE", "Item": "Seat, <core>"},
        **{"Type": "Expansion", "Quantity": "10", "Unit price": "210.00", "Service start": "2026-09-19"},
        **{"Coterm end": "2026-12-31", "Extended": "598.29", "Narrative": ""},
    }
    with (tmp_path / "lines.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([cells, cells.values()])
    store_agreement()
    call_command("check_orders", tmp_path, "--reader=columns", stdout=StringIO(), stderr=StringIO())
    post(client, state_of(), "sign", opinion="agree", comment="The side letter has lapsed.")
    post(client, state_of(), "dispute", stage="returned", comment="Please use the protected price.")
    for name in ("change", "note"):
        page = client.get(url(state_of(), name)).text
        assert "<dt>Unit price</dt><dd>210.00</dd>" in page and "<dt>Item</dt><dd>Seat, &lt;core&gt;</dd>" in page
        assert 'class="citation"' not in page
    assert "The side letter has lapsed." in page and "Please use the protected price." in page


def test_a_pass_on_its_own_printed_record_says_so_on_every_page(client):
    state = store()
    for address in (url(state), url(state, "note"), "/admin/orders/orderstate/", "/admin/", "/admin/results/"):
        shown = re.sub(r"<option.*</option>", "", client.get(address).text)
        assert "on its own printed record" in shown, address
    store_agreement()
    call_command("recheck", stdout=StringIO())
    assert "own printed record" not in client.get("/admin/").text + client.get(url(state, "note")).text
