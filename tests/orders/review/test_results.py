import csv
import io
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from django.utils.html import strip_tags
from openpyxl import load_workbook

from orders.admin import downloads
from orders.auditing.verifying import verify_audit
from orders.pack.export import export_pack
from orders.reporting.overview import Overview
from orders.reporting.report import Report
from orders.reporting.results import Results, Selection, quarters
from orders.review.disputes import move_dispute
from orders.review.errors import Refused
from orders.review.signing import close_by_hand, sign_off
from tests.builders import PRINTED, a_line
from tests.desk import MISREAD, OVERPRICED, PRINTED_START, VAGUE, correct, listed, seen, state_of, store

pytestmark = pytest.mark.django_db
AUGUST, OCTOBER = date(2026, 8, 20), date(2026, 10, 2)
MARIA, PETER = "M. Hallberg", "P. Hallberg"


@pytest.fixture(autouse=True)
def _a_quarter(ana, client):
    client.force_login(ana)

    def order(number, line, **changes):
        return store(line, **{"number": number, "agreement": f"MSA-{number}", "raised_by": MARIA} | changes)

    order("awaiting", MISREAD, raised_by=f"{MARIA}, for Quarrenden Systems")
    sign_off(**seen(order("confirmed", OVERPRICED, order_date=AUGUST)), user=ana, agrees=True)
    sign_off(**seen(order("dismissed", OVERPRICED, raised_by=PETER)), user=ana, agrees=False, comment="=A side letter")
    order("mended", a_line(extended="579.80"))
    order("mended", a_line())
    euros = replace(PRINTED, currency="EUR")
    order("euros", a_line(coterm_end="2027-09-18"), printed=euros, raised_by=PETER, order_date=OCTOBER)
    order("passes", a_line())
    close_by_hand(**seen(order("by hand", VAGUE)), user=ana, conclusion="right", reason="Support has the log.")


def found(**selection):
    rows = (row for rows in Results.of(Selection(**selection)).findings.values() for row in rows)
    return {(row.currency, row.heading): (row.orders, str(row.amounts[-1])) for row in rows if row.orders}


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_each_finding_is_counted_once_by_what_became_of_it():
    assert found() == {
        ("EUR", "awaiting"): (1, "569.80"),
        ("EUR", ""): (1, "569.80"),
        ("USD", "awaiting"): (1, "-49.20"),
        ("USD", "confirmed"): (1, "28.49"),
        ("USD", "dismissed"): (1, "28.49"),
        ("USD", "put-right"): (1, "10.00"),
        ("USD", ""): (4, "17.78"),
    }
    results = Results.of_everything()
    assert [(row.heading, row.orders) for row in results.others] == [("pass", 1), ("right-by-hand", 1)]
    assert (results.orders, results.on_printed_record) == (7, 2)
    assert list(results.table()) == list(Results.of(Selection()).table())
    verify_audit()


def test_a_dismissed_finding_leaves_the_money_at_issue_and_the_ranking_of_sellers():
    overview = Overview()
    assert ("USD", "", ["28.49", "-49.20", "0.00", "-20.71"]) in overview.money
    assert f"{MARIA}: 2" in overview.by_seller and f"{PETER}: 1" in overview.by_seller


@pytest.mark.parametrize(
    ("selection", "numbers"),
    [
        ({"first": date(2026, 10, 1)}, {"euros"}),
        ({"first": AUGUST, "last": AUGUST}, {"confirmed"}),
        ({"first": date(2026, 8, 21), "last": date(2026, 10, 1), "seller": PETER}, {"dismissed"}),
        ({"last": date(2026, 8, 31)}, {"confirmed"}),
        ({"last": date(2026, 8, 19)}, set()),
        ({"seller": PETER}, {"dismissed", "euros"}),
        ({"currency": "EUR"}, {"euros"}),
    ],
)
def test_a_selection_counts_the_orders_that_its_links_list(client, selection, numbers):
    chosen = Selection(**selection)
    report = Report(Results.of(chosen), chosen)
    assert set(listed(client, report.orders_url)) == numbers and report.results.orders == len(numbers)
    for row, url, _ in (*report.figures, *report.others, report.on_printed_record):
        assert len(listed(client, url)) == row.orders


def test_a_finding_that_was_dismissed_or_only_misread_is_not_put_right_by_a_revision(ben):
    correct(state_of("awaiting"), ben, start=PRINTED_START)
    for number in ("awaiting", "dismissed"):
        assert store(a_line(), number=number, agreement=f"MSA-{number}").disposition == "pass"
    verify_audit()


def test_an_order_checked_by_hand_keeps_its_conclusion_and_never_becomes_pass(ben, client):
    state = state_of("by hand")
    assert (state.status, state.conclusion, state.recommendation, state.held) == ("by-hand", "right", "", True)
    with pytest.raises(Refused, match="checked by hand"):
        correct(state, ben, start=PRINTED_START)
    other = store(VAGUE)
    fields = {"check": other.current_check_id, "conclusion": "wrong", "reason": "It began in August."}
    client.post(f"/admin/orders/orderstate/{other.id}/close/", fields)
    page = strip_tags(client.get(f"/admin/orders/orderstate/{other.id}/change/").text)
    assert "found it wrong. It is not a PASS. It began in August." in page
    assert listed(client, result="PASS") == ["passes", "mended"]


def test_the_report_reconciles_with_the_pack_for_the_same_order_dates(client):
    first, last = quarters()["2026 Q3"]
    exported = client.get("/admin/results.csv", {"from": first, "to": last}).getvalue()
    pack = zipfile.ZipFile(io.BytesIO(export_pack(first=first, last=last, by="order-date", seed="s", actor="aud")))
    assert pack.read("results.csv") == exported and b"Confirmed,1,28.49" in exported and b"EUR" not in exported
    counts = {row["item"]: row["revisions"] for row in rows_of(pack.read("reconciliation.csv"))}
    assert (counts["received"], counts["superseded"], counts["checked by hand"]) == ("7", "1", "1")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"from": "2026-09-01", "to": "2026-08-01"}, "before it starts"),
        ({"to": "soon"}, "valid date"),
        ({"seller": "X"}, "valid choice"),
    ],
)
def test_a_selection_that_makes_no_sense_gives_no_figures(client, query, message):
    page = client.get("/admin/results/", query).text
    assert message in page and "What was found" not in page


def test_a_list_is_exported_with_its_filters_and_its_text_stays_text(client):
    address = "/admin/export/orders/orderstate"
    rows = rows_of(client.get(f"{address}.csv", {"currency": "USD", "found": "any", "p": 3}).getvalue())
    assert [(row["order"], row["review"], row["net"]) for row in rows] == [
        ("awaiting", "Awaiting review", "-49.20"),
        ("dismissed", "Dismissed", "28.49"),
        ("confirmed", "Confirmed", "28.49"),
        ("mended", "Put right by a revision", "10.00"),
    ]
    assert (rows[1]["comment"], rows[3]["caveats"]) == ("'=A side letter", "on its own printed record")
    header, row = load_workbook(io.BytesIO(client.get(f"{address}.xlsx", {"q": "dismissed"}).content)).active
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (cells["net"].value, cells["comment"].data_type) == (28.49, "s")
    assert cells["order_date"].value.date() == date(2026, 9, 5)


def test_other_lists_are_exported_only_to_those_who_may_see_them(client, admin_client, monkeypatch):
    assert client.get("/admin/export/auth/user.csv").status_code == 403
    users = rows_of(admin_client.get("/admin/export/auth/user.csv").getvalue())
    assert [(row["username"], row["Roles"]) for row in users] == [("admin", ""), ("ana", "reviewer")]
    for name in ("orders/line.csv", "orders/orderstate.pdf", "no/such.csv"):
        assert client.get(f"/admin/export/{name}").status_code == 404
    monkeypatch.setattr(downloads, "MOST_XLSX_ROWS", 6)
    assert "Narrow the list" in client.get("/admin/export/orders/orderstate.xlsx", follow=True).text


def test_a_seller_spelt_in_two_cases_is_one_seller(client):
    for number, name in (("lower", "p. hallberg"), ("upper", "P. HALLBERG"), ("mixed", "José"), ("capitals", "JOSÉ")):
        store(OVERPRICED, number=number, agreement=f"MSA-{number}", raised_by=name)
    chart = Overview().by_seller
    assert chart.index(f"{PETER}: 3") < chart.index("José: 2") and "HALLBERG" not in chart
    for name in (PETER, "p. hallberg"):
        query = {"seller": name}
        report = client.get("/admin/results/", query).context["report"]
        assert f"{PETER}: 3 of 4" in report.by_seller and report.results.orders == 4
        assert set(listed(client, report.orders_url)) == {"dismissed", "euros", "lower", "upper"}
    choices = client.get("/admin/results/").context["form"].fields["seller"].choices
    assert [name for _, name in choices] == ["Every seller", "José", MARIA, PETER]


def test_each_chart_of_money_is_titled_with_its_currency(client):
    page = client.get("/admin/results/").text
    assert "<h2>Gross amounts in EUR" in page and "<h2>Gross amounts in USD" in page


def test_the_lists_export_gives_a_disputes_stage_and_latest_reference(client, ana):
    for stage, reference in (("returned", "T-1"), ("contested", "T-2"), ("resolved", "")):
        move_dispute(**seen(state_of("confirmed")), user=ana, stage=stage, reference=reference, comment="Noted.")
    rows = rows_of(client.get("/admin/export/orders/orderstate.csv").getvalue())
    disputes = {row["order"]: (row["dispute"], row["dispute_reference"]) for row in rows}
    assert disputes.pop("confirmed") == ("resolved", "T-2") and set(disputes.values()) == {("", "")}
