import json
from io import StringIO
from itertools import product

import pytest
from django.core.management import CommandError, call_command

from evaluations.corpus.quarter import QuarterPlan, Style, write_quarter
from orders.intake import render_form
from orders.models import OrderState
from rulebook.models import Event
from tests.builders import an_order

pytestmark = pytest.mark.django_db


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def suggestion(*arguments):
    return json.loads(run("suggest_settings", *arguments, "--format=json"))


def pair(found):
    return found["convention"], found["rounding"]


def quarter_without_settings(folder, **plan):
    write_quarter(plan := QuarterPlan(orders=20, **plan), folder)
    for path in (folder / "records").iterdir():
        path.write_text(path.read_text().replace(f"{plan.convention},{plan.rounding}", ","))
    return folder


@pytest.mark.parametrize(
    ("style", "convention", "rounding"),
    [
        (Style.CPQ_REPORTS, "months-plus-days-365-12", "unit-half-up"),
        (Style.CPQ_API_NAMES, "calendar-months-plus-days", "unit-half-up"),
        (Style.OWN_TABLES, "months-then-days-over-30", "line-truncate"),
    ],
)
def test_it_finds_the_pair_that_priced_a_quarter_and_stores_nothing(tmp_path, style, convention, rounding):
    found = suggestion(quarter_without_settings(tmp_path, style=style, convention=convention, rounding=rounding))
    assert (pair(found), found["ties"], found["overruled_agreements"]) == ((convention, rounding), [], [])
    assert found["lines"] > found["explained"] > found["runners_up"][0]["explained"]
    assert not Event.objects.exists()


def test_the_printed_row_settles_the_stored_orders(tmp_path):
    folder = quarter_without_settings(tmp_path / "quarter")
    run("load_records", folder / "records")
    run("check_orders", folder / "orders", "--reader=columns")
    said = run("suggest_settings", folder / "orders")
    assert not OrderState.objects.filter(recommendation="PASS").exists()
    (tmp_path / "clauses.csv").write_text(said[said.index("agreement,convention") :])
    run("load_records", tmp_path / "clauses.csv")
    checked = [json.loads(each) for each in run("check_orders", folder / "orders", "--format=jsonl").splitlines()]
    expected = [row.split(",")[2] for row in (folder / "truth.csv").read_text().splitlines()[1:]]
    assert [each["recommendation"] or "held" for each in checked] == expected


def test_pairs_that_one_line_cannot_tell_apart_are_named(tmp_path):
    (tmp_path / "order.txt").write_text(render_form(an_order()))
    found = suggestion(tmp_path)
    assert pair(found) == ("actual-days", "coterm")
    alike = product(("actual-days", "actual-days-by-period", "actual-365"), ("coterm", "unit-truncate"))
    assert {pair(each) for each in (found, *found["ties"])} == set(alike)
    assert "These explain as many" in run("suggest_settings", tmp_path)


def test_of_two_that_tie_on_a_cpq_export_its_own_convention_is_first(tmp_path):
    folder = quarter_without_settings(tmp_path, convention="calendar-months-plus-days")
    header, *rows = (folder / "records/subscriptions.csv").read_text().splitlines()
    from_the_first = [row for row in rows if "/1/" in row.split(",")[2]]  # so the term's months are the calendar's
    (folder / "records/subscriptions.csv").write_text("\n".join([header, *from_the_first, ""]))
    found = suggestion(folder)
    assert [each["convention"] for each in (found, *found["ties"])] == [
        "calendar-months-plus-days",
        "months-then-actual-days",
    ]


def test_an_agreement_whose_own_record_would_outrank_the_row_is_named(tmp_path):
    folder = quarter_without_settings(tmp_path)
    (folder / "own.csv").write_text("agreement,convention\n00009001,actual-365\n")
    assert suggestion(folder)["overruled_agreements"] == ["00009001"]


def test_a_long_export_is_sampled(tmp_path):
    found = suggestion(quarter_without_settings(tmp_path), "--most=5")
    assert (found["orders"], found["orders_found"]) == (5, 20)


def test_without_records_it_says_why_it_cannot_tell(tmp_path):
    with pytest.raises(CommandError, match="(?s)No line tells one convention or rounding from another.*Lines held: "):
        run("suggest_settings", quarter_without_settings(tmp_path) / "orders")


def test_without_orders_it_says_so(tmp_path):
    with pytest.raises(CommandError, match="no such file or folder"):
        run("suggest_settings", tmp_path / "nowhere")
    with pytest.raises(CommandError, match="No order could be read"):
        run("suggest_settings", quarter_without_settings(tmp_path) / "records")
