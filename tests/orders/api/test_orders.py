import json
from dataclasses import replace
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.auditing.verifying import verify_audit
from orders.models import Revision
from orders.reporting.workings import Workings
from orders.review.signing import sign_off
from rulebook.models import Event
from tests.builders import a_draft
from tests.desk import seen, state_of, store_all
from tests.orders.api.conftest import SOUND, an_order
from tests.orders.importing.helpers import OVERPRICED


def test_a_check_gives_the_result_and_writes_nothing(importer):
    with CaptureQueriesContext(connection) as queries:
        result = importer.post("checks", an_order()).json()
    assert (result["recommendation"], result["amount_at_issue_total"]) == ("REPRICE", "28.49")
    assert result["lines"][0]["verdict"] == "UNIT-PRICE-NOT-CONTRACTED"
    assert {each["sql"].split()[0] for each in queries} == {"SELECT"}


def test_a_check_is_what_loaddata_and_check_orders_give(importer, tmp_path):
    (tmp_path / "order.json").write_text(json.dumps([{"model": "orders.order", "fields": an_order()}]))
    checked = importer.post("checks", an_order()).json()
    call_command("loaddata", str(tmp_path / "order.json"), stdout=StringIO())
    waiting = importer.get("orders/Q-1").json()
    assert (waiting["status"], waiting["recommendation"]) == ("unchecked", None)
    call_command("check_orders", "--unchecked", "--format=jsonl", stdout=(out := StringIO()), stderr=StringIO())
    assert checked == json.loads(out.getvalue())


def test_an_order_is_stored_once_under_the_tokens_name(importer):
    bodies = (an_order(), an_order(), an_order(line=SOUND), an_order())
    replies = [importer.post("orders", body) for body in bodies]
    assert [(each.status_code, each.json()["arrival"]) for each in replies] == [
        (201, "new"),
        (200, "already stored"),
        (201, "revised"),
        (200, "superseded"),
    ]
    assert Revision.objects.count() == 2
    assert set(Event.objects.filter(subject="order:Q-1").values_list("actor", flat=True)) == {"token:cpq"}
    assert importer.get("orders/Q-1").json()["recommendation"] == "PASS"
    verify_audit()


def test_a_check_is_of_the_order_as_sent_whatever_is_stored(importer, ana):
    importer.post("orders", an_order())
    importer.post("orders", an_order(line=SOUND))
    sign_off(**seen(state_of("Q-1")), user=ana, agrees=True)
    for body in (an_order(), an_order(agreement="MSA-2")):
        assert importer.post("checks", body).json()["recommendation"] == "REPRICE"
    refused = importer.post("orders", an_order(agreement="MSA-2"))
    assert refused.status_code == 409 and "MSA-1" in refused.json()["detail"]
    assert importer.get("orders/q-1").json()["status"] == "signed"


def test_advice_names_no_row_or_flag(importer):
    importer.post("orders", an_order())
    importer.post("orders", an_order(line=SOUND))
    way_back = 'ask the desk to upload it with "Make current".'
    assert importer.post("orders", an_order()).json()["remark"].endswith(f"To go back to it, {way_back}")
    assert importer.post("orders", an_order(agreement="MSA-2")).json()["detail"] == (
        "Order Q-1 is refused: it is on agreement MSA-2, and the number is stored on agreement MSA-1, from the API "
        f"(cpq). If it is another order, give it its own number. To replace the stored one, {way_back}"
    )


@pytest.mark.parametrize(
    "factor, extended, verdict, at_issue",
    [
        (0.5, 1000.0, "PRORATION-MISCOMPUTED", "-166.70"),
        (1, 2000.0, "PRORATION-MISCOMPUTED", "833.30"),
        (0.58, 1160.0, "EXTENDED-AMOUNT-WRONG", "-6.70"),
        (0.6, 1166.7, "TIES", "0.00"),
    ],
)
def test_a_short_factor_is_no_rounding_of_seven_months(importer, factor, extended, verdict, at_issue):
    line = {"unit_price": 200.0, "service_start": "2026-06-01", "factor": factor, "extended": extended}
    body = an_order(line=line, order_date="2026-05-20", convention="months-rounded-up", rounding="unit-half-up")
    result = importer.post("checks", body).json()
    assert (result["lines"][0]["verdict"], result["amount_at_issue_total"]) == (verdict, at_issue)
    blames_rounding = "cause-rounding" in [note["code"] for note in result["lines"][0]["notes"]]
    assert blames_rounding == (verdict == "EXTENDED-AMOUNT-WRONG")


@pytest.mark.parametrize(
    "line, said",
    [
        ({"unit_price": 550.0}, "The line has 550.00."),
        ({"unit_price": None, "prorated_unit_price": 1550}, "The line has 1,550.00, prorated."),
        ({"unit_price": 200, "quantity": 10.0, "extended": 570.5}, "10 × 200.00 × 0.2849, do not come to its 570.50."),
    ],
)
def test_a_number_is_explained_as_money(importer, line, said):
    importer.post("orders", an_order(line=line))
    assert Workings(state_of("Q-1").current_check).lines[0].why.endswith(said)


def test_the_example_in_the_docs(importer, settings):
    settings.COTERM_READER = "embedded"
    docs = (Path(__file__).resolve().parents[3] / "docs" / "api.md").read_text()
    result = importer.post("checks", docs.partition(" -d '")[2].partition("'")[0]).json()
    assert f"{result['recommendation']} with {result['amount_at_issue_total']} at issue" in docs


def test_json_numbers_are_exact(importer):
    body = json.dumps(an_order(line=SOUND | {"extended": "X"}))
    assert importer.post("checks", body.replace('"X"', "569.80")).json()["recommendation"] == "PASS"
    assert importer.post("checks", body.replace('"X"', "569.800000000000000001")).json()["recommendation"] != "PASS"


def test_what_a_flow_or_a_table_would_send(importer):
    line = SOUND | {"line": 3.0, "narrative": None, "prior_quantity": "", "price_period_months": "12"}
    order = an_order(line=line, customer=None, currency="EUR", order_total="569.80")
    result = importer.post("checks", b"\xef\xbb\xbf" + json.dumps(order).encode()).json()
    assert (result["recommendation"], result["currency"], result["lines"][0]["line"]) == ("PASS", "EUR", 3)
    assert importer.post("checks", order | {"order_total": "600.00"}).json()["recommendation"] != "PASS"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (an_order(line={"quantity": "ten"}), "lines[0].quantity"),
        (an_order(line={"quantity": float("nan")}), "lines[0].quantity"),
        (an_order(line={"line": True}), "lines[0].line"),
        (an_order(line={"discount": 5}), "lines[0].discount"),
        (an_order(line={"unit_price": None}), "lines[0]"),
        (an_order(line={"narrative": "\ud800"}), "lines[0].narrative"),
        (an_order(order_date="05/09/2026"), "order_date"),
        (an_order(order="a\0b"), "order"),
        (an_order(agreement=None), "agreement"),
        (an_order(lines=[]), "lines"),
        (an_order(recommendation="PASS"), "recommendation"),
        ([an_order()], "body"),
    ],
)
@pytest.mark.parametrize("route", ["checks", "orders"])
def test_an_error_names_the_field(importer, route, body, field):
    reply = importer.post(route, body)
    assert (reply.status_code, [each["field"] for each in reply.json()["errors"]]) == (422, [field])
    assert field in reply.json()["detail"] and not Revision.objects.exists()


@pytest.mark.parametrize(
    "body",
    ["", "{", b"\xff\xfe", '{"order": "a", "order": "b"}', "[" * 100_000, "9" * 5000, "1e99999999999999999999"],
    ids=lambda body: repr(body[:12]),
)
def test_a_body_that_is_not_json(importer, body):
    assert importer.post("checks", body).status_code == 400


@pytest.mark.parametrize("figure", ["999999999999", "-999999999999", "1e-999999", "0e999999999", "1e999999"])
def test_an_extreme_figure_is_never_a_pass_or_a_crash(importer, figure):
    names = ("quantity", "unit_price", "factor", "extended", "prior_quantity")
    for line in (dict.fromkeys(names, figure), {"quantity": figure}, {"line": figure}):
        reply = importer.post("orders", an_order(line=line))
        assert reply.status_code == 422 or reply.json()["recommendation"] != "PASS"


def test_the_list_is_filtered_and_paged(importer, ana, django_assert_max_num_queries):
    for number in range(5):
        line = (SOUND if number % 2 else {}) | {"narrative": f"Site {number}."}
        importer.post("orders", an_order(order=f"SO/26/{number}", line=line))
    sign_off(**seen(state_of("SO/26/1")), user=ana, agrees=True)

    def numbers(query):
        return [each["order"][-1] for each in importer.get(f"orders?{query}").json()["items"]]

    assert numbers("status=signed") == ["1"]
    assert numbers("status=signed&status=open&recommendation=PASS") == ["1", "3"]
    assert numbers("search=so+4") == ["4"]
    assert numbers("held=true") == numbers("agreement=MSA-2") == numbers("dated_from=2026-09-06") == []
    with CaptureQueriesContext(connection) as for_two:
        first = importer.get("orders?recommendation=REPRICE&limit=2").json()
    with django_assert_max_num_queries(len(for_two)):
        assert len(numbers("limit=5")) == 5
    last = importer.get(first["next"].partition("/api/v1/")[2]).json()
    assert (first["count"], [each["order"] for each in last["items"]], last["next"]) == (3, ["SO/26/4"], None)
    signed = importer.get("orders/SO/26/1").json()
    assert (signed["status"], signed["outcome"], signed["revision"]) == ("signed", "agreed", 1)


@pytest.mark.parametrize("query", ["status=done", "limit=100000", "offset=-1", "agreement=%00", "stauts=open"])
def test_a_bad_filter_is_named_and_never_ignored(importer, query):
    reply = importer.get(f"orders?{query}")
    assert reply.status_code == 422 and reply.json()["errors"][0]["field"].startswith(query.partition("=")[0])


def test_what_is_not_there(importer):
    for route in ("orders/Q-9", "orders/%00", "prices", "checks/"):
        assert importer.get(route).status_code == 404 and importer.get(route).json()["detail"]


def test_a_reader_that_is_not_set_up(importer, settings):
    settings.COTERM_READER = "model"
    assert importer.post("checks", an_order()).status_code == 503


@pytest.mark.parametrize(
    ("changes", "result"),
    [
        ({"sales_notes": "Plus a setup fee of $500."}, None),
        ({"line": SOUND | {"narrative": "Plus a setup fee of $500."}}, None),
        ({"currency": "EUR", "line": SOUND | {"currency": "USD"}}, None),
        ({"currency": "USD", "sales_notes": "PO 4471. Ten more seats at $200.00."}, "PASS"),
    ],
)
def test_what_a_table_must_account_for_a_body_must_too(importer, changes, result):
    reply = importer.post("checks", an_order(**{"line": SOUND} | changes)).json()
    assert reply["recommendation"] == result
    assert ("held-unaccounted" in [note["code"] for note in reply["notes"]]) == (result is None)


def test_the_agreement_filter_takes_one_number_in_any_spelling(importer):
    for number, agreement in (("Q-1", "MSA-1"), ("Q-2", "msa 01"), ("Q-3", "MSA-2")):
        importer.post("orders", an_order(order=number, agreement=agreement))
    assert [each["order"] for each in importer.get("orders?agreement=Msa-001").json()["items"]] == ["Q-1", "Q-2"]
    assert importer.get("orders?agreement=MSA-1&agreement=MSA-2").json()["errors"][0]["field"] == "agreement"


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (an_order(line={"quantity": "ten"}), "lines[0].quantity: write a number, such as 1234.50"),
        (an_order(line={"quantity": "0." + "1" * 19}), "lines[0].quantity: use at most 18 decimal places"),
        (an_order(line={"quantity": "1" * 13}), "lines[0].quantity: use at most 12 digits before the point"),
        (an_order(line={"line": "first"}), "lines[0].line: write a whole number, such as 12"),
        (an_order(line={"bundled": "maybe"}), "lines[0].bundled: give true or false"),
        (an_order(line={"discount": 5}), "lines[0].discount: there is no such field"),
        (an_order(order_date="2026-02-30"), "order_date: write a real date, like 2026-01-31"),
        (an_order(order_date="1800-01-01"), "order_date: it must be at least 1900-01-01"),
        (an_order(discount_pct=101), "discount_pct: it must be at most 100"),
        (an_order(order=12), "order: give text, in quotes"),
        (an_order(order=" "), "order: it cannot be blank"),
        (an_order(order="a" * 101), "order: use at most 100 characters"),
        (an_order(order="a\0b"), "order: remove the NUL character"),
        (an_order(lines=[]), "lines: give at least 1"),
        (an_order(lines={}), "lines: give a list"),
        ([an_order()], "body: give an object of named fields"),
    ],
)
def test_an_error_is_said_plainly(importer, body, detail):
    assert importer.post("checks", body).json()["detail"] == detail


@pytest.mark.parametrize(
    ("query", "detail"),
    [
        ("limit=0", "limit: it must be at least 1"),
        ("held=maybe", "held: give true or false"),
        ("recommendation=OK", "recommendation: choose from 'PASS' or 'REPRICE'"),
        ("dated_to=May", "dated_to: write a date like 2026-01-31"),
    ],
)
def test_a_bad_filter_is_said_plainly(importer, query, detail):
    assert importer.get(f"orders?{query}").json()["detail"] == detail


def test_a_check_takes_nothing_from_a_stored_form(importer):
    store_all([replace(a_draft(OVERPRICED, number="Q-1"), source_name="a.pdf")])
    assert importer.post("checks", an_order(line=SOUND)).json()["recommendation"] == "PASS"
