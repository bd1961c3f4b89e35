from datetime import date

import pytest

from evaluations.models import GoldLabel, PromotedExemplar
from evaluations.teaching import splits
from evaluations.teaching.exemplars import HOLD, Point
from evaluations.teaching.promoting import promote
from evaluations.teaching.proposals import Placing, in_force, propose, ratify, reject, withdraw
from orders.models import Ratification
from orders.review.errors import Refused
from orders.review.signing import sign_off
from rulebook.engine.facts import Kind
from rulebook.records import store_records
from tests.evaluations.teaching.conftest import exemplars_of
from tests.model_server import ModelServer

AS_NEW_PRODUCT = {"coded_type": "New product", "unit_price": "270.00", "extended": "769.23"}
WRONG_PRICE = "UNIT-PRICE-NOT-CONTRACTED"


def proposed(words, expected="new-product"):
    return propose(exemplars_of(words, expected), author="lee", actor="lee")


def test_only_another_lead_decides_and_only_once(desk):
    proposal = proposed("green ticket")
    for decide in (ratify, reject, withdraw):
        for user, refusal in ((desk.lee, "another lead"), (desk.rae, "Only a lead")):
            with pytest.raises(Refused, match=refusal):
                decide(proposal, user=user, reason="Fine.")
    with pytest.raises(Refused, match="Give a reason"):
        ratify(proposal, user=desk.lou, reason=" ")
    with pytest.raises(Refused, match="already jargon v1"):
        proposed("green ticket")
    reject(proposal, user=desk.lou, reason="Too early.")
    with pytest.raises(Refused, match="is rejected"):
        ratify(proposal, user=desk.lou, reason="Fine.")
    assert in_force() == []


def test_a_false_pass_on_training_lines_bars_ratifying(desk, monkeypatch):
    monkeypatch.setattr(splits, "held_out_rows", lambda: pytest.fail("the replay read the test split"))
    proposal = proposed("already")
    assert proposal.replay["false_passes"]
    with pytest.raises(Refused, match="cannot be ratified"):
        ratify(proposal, user=desk.lou, reason="Fine.")
    assert in_force() == []


@pytest.mark.parametrize("known_by", ["correction", "gold label", "sign-off"])
def test_a_false_pass_on_an_order_that_came_after_the_proposal_bars_it_too(desk, known_by):
    proposal = proposed("green ticket")
    number = desk.receive("Green ticket.", **AS_NEW_PRODUCT | {"coded_type": "Expansion"})
    assert (proposal.replay["false_passes"], desk.line(number).verdict) == (0, WRONG_PRICE)
    if known_by == "correction":
        desk.correct(number, kind=Kind.EXPANSION)
    elif known_by == "sign-off":
        sign_off(number=number, check_id=desk.line(number).order_check_id, user=desk.rae, agrees=True)
    else:
        label = {"addon_kind": "expansion", "effective_start": "2026-09-19", "amount_at_issue": "199.43"}
        store_records([GoldLabel(order=number, line=1, verdict=WRONG_PRICE, **label)], actor="lee")
    with pytest.raises(Refused, match=f"{number}, line 1"):
        ratify(proposal, user=desk.lou, reason="Fine.")


def test_the_replay_tells_fixed_from_broken_from_unknown(desk):
    desk.correct(desk.receive("Green ticket, one."), kind=Kind.NEW_PRODUCT)
    desk.correct(desk.receive("Green ticket, two."), kind=Kind.EXPANSION)
    desk.correct(desk.receive("Green ticket, three."), start=date(2026, 9, 20))
    desk.receive("Usual terms.")
    assert {case["where"]: case["effect"] for case in proposed("green ticket").replay["cases"]} == {
        "AO-1, line 1": "fixed",
        "AO-2, line 1": "broken",
        "AO-3, line 1": "changed, with no label",
    }


def test_versions_stand_side_by_side_in_order_or_replace_each_other(desk):
    number = desk.receive("Green ticket.")
    reads, holds, other = proposed("green ticket"), proposed("green ticket", HOLD), proposed("lime slip")
    ratify(reads, user=desk.lou, reason="Fine.")
    first_set = desk.line(number).order_check.recognizer_set
    assert desk.line(number).verdict == WRONG_PRICE

    ratify(holds, user=desk.lou, reason="Fine.", placing=Placing(reads))
    assert (in_force(), desk.line(number).verdict) == ([holds, reads], None)

    ratify(other, user=desk.lou, reason="Fine.", placing=Placing(holds, replaces=True))
    assert (in_force(), holds.standing, desk.line(number).verdict) == ([other, reads], "replaced", WRONG_PRICE)
    assert Ratification.objects.get(recognizer_set=first_set).proposals() == [reads]


def test_columns_and_signed_orders_are_left_alone(desk):
    signed = desk.receive("Green ticket.")
    sign_off(number=signed, check_id=desk.line(signed).order_check_id, user=desk.rae, agrees=True)
    assert ratify(proposed("green ticket"), user=desk.lou, reason="Fine.").orders == 0
    for number in (signed, desk.receive("Green ticket.", reader="columns")):
        assert (desk.line(number).verdict, desk.line(number).order_check.recognizer_set) == ("TIES", "")


def test_promotion_refuses_what_could_teach_nothing_or_teach_twice(desk):
    def promoted(correction, point=Point.START, words="Kettled", shape="kettle"):
        return promote(correction, point=point, shape=shape, words=words, actor="rae")

    number = desk.receive("Kettled on 12 September.")
    stale, unfounded, right = (desk.correct(number, start=date(2026, 9, day)) for day in (12, 13, 12))
    for correction, changes, refusal in (
        (stale, {}, "corrected again"),
        (unfounded, {}, "teaches nothing"),
        (right, {"point": Point.KIND}, "did not set the kind"),
        (right, {"words": "boiled"}, "copied exactly"),
        (right, {"words": "on 12 September"}, "not only a date"),
        (right, {"shape": "uncategorized"}, "name of its own"),
    ):
        with pytest.raises(Refused, match=refusal):
            promoted(correction, **changes)
    promoted(right)
    assert [promoted(right, shape="renamed")] == list(PromotedExemplar.current())
    with pytest.raises(Refused, match="already an exemplar of renamed"):
        promoted(desk.correct(desk.receive("kettled on 12 September"), start=date(2026, 9, 12)), words="kettled")


@pytest.mark.parametrize(("reader", "calls"), [("model", 1), ("cascade", 0)])
def test_recognizers_hold_under_a_model_and_spare_the_cascade_a_call(desk, settings, reader, calls):
    proposal = proposed("blue slip", "expansion")
    ratify(proposal, user=desk.lou, reason="Fine.")
    with ModelServer() as server:
        for name, value in server.settings().items():
            setattr(settings, name, value)
        line = desk.line(desk.receive("Blue slip.", reader=reader, coded_type="Add-on"))
        assert (line.verdict, line.order_check.reader) == ("TIES", reader)
        assert line.order_check.recognizer_set == Ratification.objects.get().recognizer_set
        assert withdraw(proposal, user=desk.lou, reason="Over.").left == 1
        assert len(server.received) == calls
