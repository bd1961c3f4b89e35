import json
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError

from orders.auditing.verifying import verify_audit
from orders.models import Check, OrderState, Revision
from orders.review.signing import sign_off
from rulebook.models import Event, Price, Subscription, Term
from rulebook.trail.chain import record
from tests.conftest import ROOT
from tests.desk import seen

pytestmark = pytest.mark.django_db
EXAMPLE = ROOT / "docs/examples/corpus.json"
SUBSCRIPTION, OLD_TERM, TERM, SCHEDULE, CORE, VAULT, ENTITLEMENT, PROVISIONING, ORDER = range(9)


@pytest.fixture
def objects():
    return json.loads(EXAMPLE.read_text())


@pytest.fixture
def load(tmp_path):
    def run(objects, *options):
        (path := tmp_path / "corpus.json").write_text(json.dumps(objects))
        call_command("loaddata", str(path), *options, stdout=(out := StringIO()))
        return out.getvalue()

    return run


def check_unchecked():
    call_command(
        "check_orders", "--unchecked", format="jsonl", reader="columns", stdout=(out := StringIO()), stderr=StringIO()
    )
    return [json.loads(row) for row in out.getvalue().splitlines()]


def test_the_documented_example_loads_and_is_checked_with_one_command(load, objects):
    assert "8 added" in load(objects)
    assert OrderState.objects.get().status == "unchecked"
    (order,) = check_unchecked()
    assert (order["recommendation"], order["dispute_lines"], order["amount_at_issue_total"]) == (
        "REPRICE",
        [2],
        "-25.07",
    )
    assert order["lines"][1]["kind_source"] == "record"
    assert check_unchecked() == []


def test_loading_twice_changes_nothing_in_any_order_or_spelling(load, objects):
    load(objects)
    head = verify_audit().head
    objects[CORE]["fields"] |= {"protected_price": 200.0, "sku": "core"}
    assert "0 added, 0 changed, 8 unchanged" in load(objects[::-1])
    assert verify_audit().head == head


def test_a_dry_run_stores_nothing(load, objects):
    assert "8 added" in load(objects, "--dry-run")
    assert not Event.objects.exists() and not Revision.objects.exists()


@pytest.mark.parametrize(
    ("index", "field", "value", "cause"),
    [
        (TERM, "end", "2025-06-30", "before it starts"),
        (TERM, "start", "2025-12-31", "overlaps"),
        (TERM, "end", "2026-02-30", "invalid date"),
        (TERM, "end", 20261231, "not a date"),
        (TERM, "end", None, "required"),
        (TERM, "agreement", "MSA-NOWHERE", "no subscription"),
        (TERM, "ends", "2026-12-31", "Did you mean end"),
        (CORE, "protected_price", "-1", "greater than or equal to 0"),
        (CORE, "list_price", "1,5", "not a number"),
        (CORE, "list_price", "NaN", "not a number"),
        (CORE, "list_price", "1e400", "at most 12 digits"),
        (CORE, "effective_from", "2026-02-01", "no price schedule"),
        (CORE, "item", "nul\0", "cannot be stored"),
        (SCHEDULE, "discount_pct", "101", "less than or equal to 100"),
        (SUBSCRIPTION, "convention", "lunar", "actual-days"),
        (SUBSCRIPTION, "currency", "Dollars", "not known"),
        (SUBSCRIPTION, "price_period_months", 1.5, "integer"),
        (ORDER, "order_date", "5 Sept", "2026-01-31"),
        (ORDER, "lines", [], "at least 1"),
    ],
)
def test_an_invalid_object_is_named_with_its_field_and_nothing_loads(load, objects, index, field, value, cause):
    objects[index]["fields"][field] = value
    with pytest.raises(CommandError, match=f"corpus.json, object {index + 1} .*field {field}: .*{cause}"):
        load(objects)
    assert not (Event.objects.exists() or Subscription.objects.exists() or Revision.objects.exists())


def test_one_record_given_twice_with_different_values_is_refused(load, objects):
    twin = {"model": "rulebook.price", "fields": objects[CORE]["fields"] | {"list_price": "1"}}
    with pytest.raises(CommandError, match="object 10 .*field list_price: The same record is given twice"):
        load([*objects, twin])


@pytest.mark.parametrize("model", ["orders.check", "rulebook.event", "auth.user"])
def test_verdicts_events_and_users_cannot_be_loaded(load, model):
    with pytest.raises(CommandError, match="cannot be loaded"):
        load([{"model": model, "fields": {}}])


@pytest.mark.parametrize(("content", "cause"), [(b'[\n{"model": }]', "row 2"), (b"{}", "list"), (b'["\xe9"]', "UTF-8")])
def test_an_unreadable_fixture_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "broken.json").write_bytes(content)
    with pytest.raises(CommandError, match=f"broken.json.*{cause}"):
        call_command("loaddata", str(path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_saved_on_windows_load(tmp_path, objects, encoding):
    (path := tmp_path / "corpus.jsonl").write_text("\r\n\r\n".join(map(json.dumps, objects)), encoding=encoding)
    call_command("loaddata", str(path), verbosity=0)
    assert Price.objects.count() == 2


def test_a_changed_record_is_a_new_version_and_rechecks_open_orders(load, objects, django_capture_on_commit_callbacks):
    load(objects)
    check_unchecked()
    objects[VAULT]["fields"]["list_price"] = "55.56"
    with django_capture_on_commit_callbacks(execute=True):
        assert "1 changed" in load([objects[VAULT]])
    assert [price.list_price for price in Price.objects.filter(sku="VAULT").order_by("version")] == [
        80,
        Decimal("55.56"),
    ]
    (change,) = Event.objects.filter(action="records.changed").latest("seq").data["changes"]
    assert (change["before"]["list_price"], change["after"]["list_price"]) == ("80.00", "55.56")
    assert [check.recommendation for check in Check.objects.order_by("id")] == ["REPRICE", "PASS"]
    call_command("replay", stdout=(out := StringIO()))
    assert "2. Differing: 0" in out.getvalue()


def test_a_term_with_the_wrong_start_is_withdrawn_and_replaced(load, objects):
    load(objects)
    right = {"model": "rulebook.term", "fields": objects[TERM]["fields"] | {"start": "2026-01-02"}}
    with pytest.raises(CommandError, match="overlaps"):
        load([right])
    objects[TERM]["fields"]["withdrawn"] = True
    load([objects[TERM], right])
    assert [str(term.start) for term in Term.in_force().order_by("start")] == ["2025-01-01", "2026-01-02"]


def test_the_database_has_its_own_constraints():
    with pytest.raises(IntegrityError, match="term_ends_after_start"):
        record(
            "records.changed", actor="ops", rows=[Term(agreement="A", start="2026-02-01", end="2026-01-01", version=1)]
        )


def test_an_order_that_is_revised_ignored_or_made_current_is_named(load, objects, ana):
    load(objects)
    (order,) = check_unchecked()
    sign_off(**seen(OrderState.objects.get()), user=ana, agrees=True)
    later = json.loads(json.dumps(objects))
    later[ORDER]["fields"]["lines"][0]["quantity"] = "11"
    for options in (["--dry-run"], []):
        assert f"Order {order['order']} is revised: revision 2 replaces revision 1. It is reopened" in load(
            later, *options
        )
    assert "is ignored" in (said := load(objects)) and "0 unchanged, 1 ignored." in said
    assert "made current again, as revision 3" in (said := load(objects, "--make-current")) and "1 revised" in said


def test_an_order_with_no_number_yet_is_refused(load, objects):
    objects[ORDER]["fields"]["order"] = "tbd"
    with pytest.raises(CommandError, match="give the order its own number"):
        load(objects)
