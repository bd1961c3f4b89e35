from datetime import date

import pytest

from orders.auditing.verifying import verify_audit
from orders.models import Check, Correction
from orders.reading import get_reader
from orders.review.correcting import correct_reading
from orders.review.errors import Refused
from orders.review.second_review import clearing_authors
from orders.review.signing import sign_off
from rulebook.engine.facts import Kind
from tests.builders import a_line
from tests.desk import DOUBTED, EARLIER, MISREAD, OVERPRICED, PRINTED_START, VAGUE, correct, seen, state_of, store

pytestmark = pytest.mark.django_db

PRICED_AS_NEW = a_line(unit_price="270.00", extended="769.23")


def test_a_correction_makes_a_new_check_beside_the_old(ana):
    state = correct(store(VAGUE), ana, start=EARLIER)
    assert list(Check.objects.order_by("id").values_list("held", "at_issue")) == [(True, 0), (False, -4920)]
    assert (state.status, state.corrected, state.current_check.recorded_by) == ("open", True, "ana")
    verify_audit()


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({}, "Set the kind"),
        ({"start": EARLIER, "reason": "\n"}, "Give a reason"),
        ({"start": date(9999, 1, 1)}, "must be between"),
        ({"start": EARLIER, "reason": "x" * 4001}, "limit is 4,000"),
    ],
)
def test_an_incomplete_correction_is_refused(ana, reading, message):
    with pytest.raises(Refused, match=message):
        correct(store(VAGUE), ana, **reading)
    assert not Correction.objects.exists()


def test_a_stale_page_or_another_orders_line_is_refused(ana, ben):
    state, other = store(VAGUE), store(number="AO-2")
    with pytest.raises(Refused, match="not on the current revision"):
        correct_reading(**seen(state), line_id=other.revision.lines.get().id, user=ana, reason="r", start=EARLIER)
    correct(state, ana, start=EARLIER)
    with pytest.raises(Refused, match="checked again"):
        correct(state, ben, start=PRINTED_START)


@pytest.mark.parametrize(
    ("line", "reading", "needs_another"),
    [
        (MISREAD, {"start": PRINTED_START}, True),
        (PRICED_AS_NEW, {"kind": Kind.NEW_PRODUCT}, True),
        (VAGUE, {"start": PRINTED_START}, True),
        (DOUBTED, {"start": PRINTED_START}, False),  # it confirms the reader's suggestion
        (VAGUE, {"start": EARLIER}, False),
        (a_line(), {"start": EARLIER}, False),
        (OVERPRICED, {"start": EARLIER}, True),  # 28.49 over becomes 20.71 under
        (OVERPRICED, {"start": date(2026, 9, 25)}, False),  # the gap grows
    ],
)
def test_only_a_correction_that_clears_needs_a_second_reviewer(ana, ben, line, reading, needs_another):
    state = correct(store(line), ana, **reading)
    if needs_another:
        with pytest.raises(Refused, match="second reviewer"):
            sign_off(**seen(state), user=ana, agrees=True)
    sign_off(**seen(state), user=ben if needs_another else ana, agrees=True)
    assert state_of().status == "signed"


def test_clearing_one_line_counts_while_another_still_fails(ana):
    state = correct(store(MISREAD, a_line(number=2, extended="570.00")), ana, start=PRINTED_START)
    assert (state.recommendation, clearing_authors(state.current_check)) == ("REPRICE", {"ana"})


def test_neither_a_later_check_nor_a_later_correction_lifts_the_need(ana, ben):
    correct(store(MISREAD), ana, start=PRINTED_START)
    state = store(MISREAD, reader=get_reader("columns"))  # which would pass the line unaided
    assert (state.current_check.reader, clearing_authors(state.current_check)) == ("columns", {"ana"})
    state = correct(state, ben, kind=Kind.EXPANSION)
    assert clearing_authors(state.current_check) == {"ana"}


def test_a_later_check_brings_the_need_if_the_correction_now_hides_a_finding(ana):
    state = correct(store(MISREAD, reader=get_reader("columns")), ana, start=PRINTED_START)
    assert clearing_authors(state.current_check) == set()
    assert clearing_authors(store(MISREAD).current_check) == {"ana"}


def test_a_correction_reopens_a_signed_order_and_ends_with_its_revision(ana):
    state = store()
    sign_off(**seen(state), user=ana, agrees=True)
    assert correct(state, ana, start=EARLIER).status == "open"
    state = store(customer="Renamed")
    assert (state.recommendation, state.corrected) == ("PASS", False)


def test_a_correction_that_shrinks_a_finding_needs_a_second_reviewer(ana, ben):
    state = store(a_line(quantity="1000", extended="56980.00", narrative="They were live on 10 September."))
    assert state.at_issue == -492_000
    state = correct(state, ana, start=date(2026, 9, 18))
    assert (state.recommendation, state.at_issue) == ("REPRICE", -54_000)
    with pytest.raises(Refused, match="second reviewer"):
        sign_off(**seen(state), user=ana, agrees=True)
    sign_off(**seen(state), user=ben, agrees=True)
