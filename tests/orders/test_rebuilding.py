import pytest
from django.core.management import call_command

from orders.auditing.verifying import verify_audit
from orders.importing.receiving import store_revisions
from orders.models import OrderState, Tally
from orders.review.assigning import assign
from orders.review.disputes import move_dispute
from orders.review.signing import close_unchecked, sign_off
from orders.state.searching import search
from rulebook.trail.verify import TrailBroken
from tests.builders import a_draft
from tests.desk import EARLIER, OVERPRICED, VAGUE, correct, seen, store

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _a_busy_desk(ana):
    assign(seen={"AO-1": store().current_check_id}, user=ana, assignee="ana")
    store(OVERPRICED)
    signed = correct(store(VAGUE, number="AO-2"), ana, start=EARLIER)
    sign_off(**seen(signed), user=ana, agrees=False, comment="No.")
    move_dispute(**seen(signed), user=ana, stage="returned")
    close_unchecked(**seen(store(VAGUE, number="AO-3")), user=ana, reason="Unknown.")
    store_revisions([a_draft(number="AO-4")], actor="importer")


def rows():
    return list(OrderState.objects.order_by("id").values())


@pytest.mark.parametrize(
    "change",
    [{"status": "signed"}, {"assignee": "ben"}, {"outcome": "agreed"}, {"gross": 0}, {"current_check_id": None}],
)
def test_an_altered_state_is_named_and_then_restored(change):
    before = rows()
    OrderState.objects.filter(number="AO-1").update(**change)
    with pytest.raises(TrailBroken, match=f"Order AO-1.*wrong {next(iter(change))}"):
        verify_audit()
    call_command("rebuild_state")
    assert rows() == before
    verify_audit()


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda: OrderState.objects.filter(number="AO-2").delete(), "AO-2 is missing"),
        (lambda: OrderState.objects.create(**rows()[0] | {"id": 9999, "number": "X"}), "X .* never received"),
        (lambda: Tally.objects.filter(key="open").update(overcharged=1), "total for status open USD"),
        (lambda: Tally.objects.filter(chart="seller").delete(), "total for seller R. Seller"),
    ],
)
def test_missing_and_stray_rows_and_altered_totals_are_caught(alter, message):
    alter()
    with pytest.raises(TrailBroken, match=message):
        verify_audit()
    call_command("rebuild_state")
    assert verify_audit().orders == search(OrderState.objects.all(), "harrow").count() == 4
