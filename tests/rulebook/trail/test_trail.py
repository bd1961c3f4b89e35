from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction

from orders.auditing.verifying import verify_audit
from orders.importing.conductor import import_orders
from orders.models import Check, Line, OrderState
from orders.reading import get_reader
from rulebook.models import Event, Head, Subscription, Verification
from rulebook.records import store_records
from rulebook.trail import verify
from rulebook.trail.chain import record, writing
from rulebook.trail.errors import TrailError
from rulebook.trail.guards import install_guards, lift_guards, missing_guards
from rulebook.trail.tables import evidence_models, table_of
from rulebook.trail.verify import TrailBroken
from tests.builders import a_draft, a_line

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def trail(transactional_db):
    """Event 1 is a record, 2 and 3 import AO-1 and AO-2, and 4 and 5 check them."""
    store_records([Subscription(agreement="MSA-9", convention="actual-days", customer="Zoë & Søn")], actor="ops")
    drafts = [a_draft(), a_draft(a_line(extended="570.80", narrative="naïve \\ 100% \t tab"), number="AO-2")]
    list(import_orders(drafts, reader=get_reader("columns"), actor="ops"))


def run(*statements):
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def tamper(*statements):
    lift_guards()
    run(*statements)
    install_guards()


def copy_of(model, **changes):
    table = table_of(model)
    values = ", ".join(str(changes.get(column, f'"{column}"')) for column in table.columns)
    columns = ", ".join(f'"{column}"' for column in table.columns)
    return f"INSERT INTO {table.name} ({columns}) SELECT {values} FROM {table.name} WHERE id = 1"


@pytest.mark.parametrize("slice_size", [1, 2, 500])
def test_an_untouched_trail_verifies(monkeypatch, slice_size):
    monkeypatch.setattr(verify, "EVENTS_PER_SLICE", slice_size)
    out = StringIO()
    call_command("verify_audit", stdout=out)
    assert out.getvalue() == f"The trail is intact: 2 orders, 5 events.\nHead: {Event.objects.get(seq=5).mac}\n"
    assert Verification.objects.latest().intact


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE orders_linecheck SET verdict = 'TIES', at_issue = 0",
        "DELETE FROM orders_linecheck",
        "UPDATE rulebook_subscription SET currency = 'EUR'",
        "DELETE FROM rulebook_event",
        "DELETE FROM rulebook_head",
    ],
)
def test_the_database_refuses_to_change_evidence(statement):
    with pytest.raises(DatabaseError, match="append-only"):
        run(statement)


def test_the_database_refuses_to_replace_or_truncate_evidence():
    statement = copy_of(Line).replace("INSERT", "INSERT OR REPLACE")
    with pytest.raises(DatabaseError, match="append-only"):
        run("TRUNCATE orders_linecheck" if connection.vendor == "postgresql" else statement)


def test_evidence_cannot_be_saved_round_the_trail():
    with pytest.raises(TrailError):
        Subscription(agreement="X", convention="actual-days").save()


@pytest.mark.parametrize(
    ("statement", "place"),
    [
        (
            "UPDATE orders_linecheck SET verdict = 'TIES', at_issue = 0",
            r"Event 5 \(order.checked order:AO-2\).*orders_linecheck",
        ),
        ("UPDATE orders_line SET narrative = '' WHERE id = 2", r"Event 3 .*AO-2.*orders_line "),
        ("UPDATE orders_line SET factor = NULL WHERE id = 1", r"Event 2 .*AO-1.*orders_line "),
        ("UPDATE rulebook_subscription SET withdrawn = TRUE", "Event 1 .*MSA-9.*rulebook_subscription"),
        ("DELETE FROM orders_linecheck WHERE id = 1", "Event 4 .*orders_linecheck were deleted"),
        ("UPDATE rulebook_event SET actor = 'someone' WHERE seq = 2", "Event 2 .* was altered"),
        ("DELETE FROM rulebook_event WHERE seq = 3", "Event 3 is missing"),
        ("DELETE FROM rulebook_event WHERE seq = 5", "Event 5 is missing"),
        ("UPDATE rulebook_head SET seq = 4, mac = (SELECT mac FROM rulebook_event WHERE seq = 4)", "head"),
        ("UPDATE orders_orderstate SET recommendation = 'PASS'", "Order AO-2"),
        ("UPDATE orders_orderstate SET current_check_id = 1", "Order AO-2"),
        ("DELETE FROM orders_orderstate WHERE number = 'AO-1'", "Order AO-1 is missing"),
    ],
)
def test_tampering_is_found_and_placed(statement, place):
    tamper(statement)
    with pytest.raises(CommandError, match=place):
        call_command("verify_audit")
    assert not Verification.objects.latest().intact


@pytest.mark.parametrize("seq", [0, 1, 2, 6])
def test_an_inserted_row_is_found_whichever_event_it_claims(seq):
    run(copy_of(Line, id=99, event_seq=seq))
    with pytest.raises(TrailBroken, match=f"(?i)event {seq}"):
        verify_audit()


def test_a_missing_guard_is_found_and_migrate_restores_it():
    lift_guards()
    with pytest.raises(TrailBroken, match="trigger"):
        verify_audit()
    call_command("migrate", verbosity=0)
    assert verify_audit().events == 5


def test_a_guard_that_no_longer_refuses_counts_as_missing():
    if connection.vendor == "postgresql":
        run("ALTER TABLE orders_line DISABLE TRIGGER orders_line_no_update")
    else:
        run(
            "DROP TRIGGER orders_line_no_update",
            "CREATE TRIGGER orders_line_no_update BEFORE UPDATE ON orders_line BEGIN SELECT 1; END",
        )
    assert [name for name, _, _ in missing_guards()] == ["orders_line_no_update"]


def test_guards_and_digests_survive_a_rebuilt_table():
    before = Line._meta.get_field("item")
    after = before.clone()
    after.set_attributes_from_name("item")
    after.null, after.model = True, Line
    for old, new in ((before, after), (after, before)):
        with connection.schema_editor() as editor:
            editor.alter_field(Line, old, new)
    call_command("migrate", verbosity=0)
    assert verify_audit().orders == 2


def test_an_earlier_head_must_still_be_in_the_chain():
    head = verify_audit().head
    record("pack.exported", actor="auditor")
    assert verify_audit(earlier_head=head).head != head
    with pytest.raises(TrailBroken, match="earlier head"):
        verify_audit(earlier_head="0" * 64)


@pytest.mark.parametrize("mistype", [lambda head: head[:-1], lambda head: f"{head}0", lambda head: f"o{head[1:]}"])
def test_a_mistyped_head_says_nothing_about_the_trail(mistype):
    head = verify_audit().head
    with pytest.raises(CommandError, match="not a head"):
        call_command("verify_audit", head=mistype(head))
    assert [each.intact for each in Verification.objects.all()] == [True]


def test_the_wrong_key_can_neither_verify_nor_write(settings):
    settings.COTERM_TRAIL_KEY = "another key"
    with pytest.raises(TrailBroken, match="COTERM_TRAIL_KEY"):
        verify_audit()
    with pytest.raises(TrailError, match="COTERM_TRAIL_KEY"):
        record("pack.exported", actor="auditor")


def test_an_event_is_rolled_back_with_its_cause():
    with pytest.raises(ZeroDivisionError), writing():
        list(import_orders([a_draft(number="AO-3")], reader=get_reader("columns"), actor="ops"))
        raise ZeroDivisionError
    assert (Head.objects.get().seq, Check.objects.count(), OrderState.objects.count()) == (5, 2, 2)
    assert verify_audit().events == 5


def test_any_name_can_be_recorded():
    record("user.sign_in_failed", actor="nul\0 lone\ud800" + "x" * 9000, data={"text": "\0"})
    assert verify_audit().events == 6


def test_no_evidence_holds_a_float():
    kinds = {field.get_internal_type() for model in evidence_models() for field in model._meta.concrete_fields}
    assert "BigIntegerField" in kinds and not kinds & {"FloatField", "DecimalField", "JSONField"}
