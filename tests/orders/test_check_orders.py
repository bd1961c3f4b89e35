import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from orders.auditing.verifying import verify_audit
from orders.checking.checks import ReadBy, ReadRevision, store_checks
from orders.importing import batch
from orders.intake import render_form
from orders.models import Check, OrderState, Revision, inputs
from rulebook.engine.readings import SILENCE
from rulebook.models import Event
from tests.builders import a_line, an_order

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text(render_form(an_order()))
    (tmp_path / "b.txt").write_text(render_form(an_order(a_line(extended="557.40"), number="AO-2")))
    return tmp_path


def run(*arguments):
    call_command("check_orders", *map(str, arguments), reader="columns", stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def test_a_table_of_records_is_told_its_own_command(folder):
    (folder / "terms.csv").write_text("agreement,term_start,term_end\nMSA-1,2026-01-01,2026-12-31\n")
    (folder / "lines.csv").write_text("order,sku,quantity\nAO-3,CORE,1\n")
    with pytest.raises(CommandError, match=r"rejected: 2\..* coterm load_records \S+terms.csv$"):
        run(folder)


def test_jsonl_has_the_fixed_shape(folder):
    passed, failed = map(json.loads, run(folder, "--format=jsonl").splitlines())
    assert (passed["recommendation"], passed["lines"][0]["citation"]) == ("PASS", None)
    (line,) = failed.pop("lines")
    assert [note["code"] for note in failed.pop("notes")] == ["printed-record-used"]
    assert failed == {
        "order": "AO-2",
        "recommendation": "REPRICE",
        "held": False,
        "dispute_lines": [1],
        "amount_at_issue_total": "-12.40",
        "currency": "USD",
    }
    assert line.pop("citation") in [row.strip() for row in (folder / "b.txt").read_text().splitlines()]
    assert line == {
        "line": 1,
        "sku": "CORE",
        "addon_kind": "expansion",
        "kind_source": "column",
        "effective_start": "2026-09-19",
        "start_source": "column",
        "verdict": "EXTENDED-AMOUNT-WRONG",
        "term": "line-arithmetic",
        "amount_at_issue": "-12.40",
        "held": False,
        "notes": [],
    }


def test_a_dry_run_a_first_run_and_a_second_print_the_same(folder):
    dry = run(folder, "--format=jsonl", "--dry-run")
    assert not Event.objects.exists()
    assert run(folder, "--format=jsonl") == dry
    head = verify_audit().head
    assert run(folder, "--format=jsonl") == dry
    assert verify_audit().head == head


def test_the_same_content_saved_another_way_is_no_new_revision(folder):
    run(folder)
    (folder / "copy.txt").write_text((folder / "a.txt").read_text(), encoding="utf-16", newline="\r\n")
    assert "1 already stored" in run(folder / "copy.txt")
    assert Revision.objects.count() == 2


def test_a_folder_with_two_revisions_of_one_order_can_be_run_again(folder):
    run(folder)
    (folder / "c.txt").write_text(render_form(an_order(a_line(quantity="20", extended="1139.60"), number="AO-2")))
    run(folder / "c.txt")
    first = run(folder, "--format=jsonl")
    assert run(folder, "--format=jsonl") == first
    state = OrderState.objects.get(number="AO-2")
    assert (state.revision.number, state.recommendation, Check.objects.count()) == (2, "PASS", 3)


def test_a_late_reading_of_a_superseded_revision_loses(folder):
    run(folder)
    stale = ReadRevision.of(Revision.objects.get(order="AO-1"), [SILENCE], ReadBy("slow", "1"))
    (folder / "a.txt").write_text(render_form(an_order(a_line(extended="1.00"))))
    run(folder)
    (result,) = store_checks([stale], cause=Check.Cause.MODEL_REPLY, actor="worker")
    assert result.superseded and OrderState.objects.get(number="AO-1").recommendation == "REPRICE"


def test_a_failure_stores_no_part_of_its_batch(folder, monkeypatch):
    monkeypatch.setattr(batch, "store_checks", lambda *args, **kwargs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(folder)
    assert not Revision.objects.exists() and not Event.objects.exists()


def test_a_bad_file_is_rejected_and_the_rest_are_checked(folder, coterm):
    text = render_form(an_order(number="AO-3")).replace("2026-09-19", "2026-19-99")
    (folder / "aa.txt").write_text(text)
    row = next(number for number, each in enumerate(text.splitlines(), 1) if "2026-19-99" in each)
    done = coterm("check_orders", folder, "--format", "jsonl")
    assert done.returncode == 1
    assert [json.loads(each)["order"] for each in done.stdout.splitlines()] == ["AO-1", "AO-2"]
    assert f"aa.txt, row {row}" in done.stderr and "Traceback" not in done.stderr
    assert OrderState.objects.count() == 2


def test_the_table_ends_with_a_summary(folder):
    table = run(folder)
    assert "EXTENDED-AMOUNT-WRONG" in table and "PASS: 1. REPRICE: 1" in table
    assert "overcharged 0.00 USD; undercharged -12.40 USD; in full 0.00 USD; net -12.40 USD" in table


def test_an_import_whose_findings_share_a_cause_says_so(tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text(
            render_form(an_order(a_line(coterm_end="2027-01-01"), number=f"Z-{number}"))
        )
    assert "One cause explains 3 of 3 findings: exclusive end dates" in run(tmp_path)


def test_users_text_stays_text(tmp_path):
    (tmp_path / "a.txt").write_text(render_form(an_order(a_line(extended="557.40"), number="=SUM(A1)[/bold]")))
    (row,) = csv.DictReader(StringIO(run(tmp_path, "--format=csv")))
    assert (row["order"], row["amount_at_issue"]) == ("'=SUM(A1)[/bold]", "-12.40")
    assert "=SUM(A1)[/bold]" in run(tmp_path)


def test_an_unknown_reader_lists_the_known_ones(folder):
    with pytest.raises(CommandError, match="columns, phrase"):
        call_command("check_orders", str(folder), reader="oracle")


def test_recheck_makes_no_check_when_nothing_changed(folder):
    run(folder)
    call_command("recheck", stdout=(out := StringIO()))
    assert "Rechecked: 2. New checks: 0." in out.getvalue()
    with pytest.raises(CommandError, match="no order AO-404"):
        call_command("recheck", "AO-404")


def test_replay_fails_when_the_engine_no_longer_agrees(folder, monkeypatch):
    run(folder)
    judge = inputs.judge_order
    monkeypatch.setattr(inputs, "judge_order", lambda order, *rest, **named: judge(an_order()))
    with pytest.raises(CommandError):
        call_command("replay", stdout=(out := StringIO()))
    assert "AO-2, revision 1" in out.getvalue() and "Differing: 1" in out.getvalue()
