"""What the pages say about a refused proposal, and about corrections that were promoted or superseded."""

import pytest
from django.urls import reverse

from evaluations.board.answer import answer_for_the_reader
from evaluations.board.watching import Standing
from evaluations.models import PromotedExemplar
from evaluations.teaching.exemplars import Point
from evaluations.teaching.promoting import promote
from evaluations.teaching.proposals import in_force, ratify
from orders.models import OrderState
from orders.review.errors import Refused
from rulebook.engine.facts import Kind
from tests.evaluations.running import printed, right_readings
from tests.evaluations.teaching.test_proposals import AS_NEW_PRODUCT, proposed

RATIFY = 'value="ratify"'


def promoted(correction):
    return promote(correction, point=Point.KIND, shape="tickets", words="Green ticket", actor="rae")


def test_a_false_pass_that_came_after_the_proposal_is_shown_and_ratify_is_not_offered(desk, client):
    proposal = proposed("green ticket")
    url = reverse("admin:orders_proposal_change", args=[proposal.id])
    client.force_login(desk.lou)
    assert RATIFY in client.get(url).text
    number = desk.receive("Green ticket.", **AS_NEW_PRODUCT | {"coded_type": "Expansion"})
    desk.correct(number, kind=Kind.EXPANSION)
    decision = {"decision": "ratify", "reason": "Fine."}
    page = client.post(reverse("admin:evaluations_decide", args=[proposal.id]), decision, follow=True)
    assert page.context["replay"]["counts"][0] == ["false PASS", 0, 1] and f"<td>{number}, line 1</td>" in page.text
    assert RATIFY not in page.text + client.get(url).text and in_force() == []


def test_a_refusal_shows_the_replay_in_the_place_that_was_chosen(desk, client):
    guard = proposed("green ticket", "expansion")
    ratify(guard, user=desk.lou, reason="Fine.")
    desk.correct(desk.receive("Green ticket.", **AS_NEW_PRODUCT | {"coded_type": "Expansion"}), kind=Kind.EXPANSION)
    proposal = proposed("green ticket")
    client.force_login(desk.lou)
    decision = {"decision": "ratify", "reason": "Fine.", "place": f"before-{guard.id}"}
    page = client.post(reverse("admin:evaluations_decide", args=[proposal.id]), decision, follow=True)
    assert page.context["replay"]["false_passes"] == 1 and RATIFY not in page.text
    assert RATIFY in client.get(reverse("admin:orders_proposal_change", args=[proposal.id])).text


def test_promoted_and_superseded_corrections_are_marked(desk, client):
    number = desk.receive("Green ticket.")
    order = reverse("admin:orders_orderstate_change", args=[OrderState.objects.get().id])
    shape = reverse("admin:evaluations_shape", args=["tickets"])
    client.force_login(desk.rae)
    promoted(desk.correct(number, kind=Kind.NEW_PRODUCT))
    for url in (order, shape):
        page = client.get(url).text
        assert "promoted to tickets" in page and "Promote to exemplar" not in page
    desk.correct(number, kind=Kind.EXPANSION)
    page = client.get(order).text
    assert [page.count(each) for each in (">superseded<", "Promote to exemplar", "promoted to")] == [1, 1, 0]
    assert not PromotedExemplar.current().exists()
    assert ">superseded<" in client.get(reverse("admin:evaluations_promotedexemplar_changelist")).text


def test_a_repeated_wording_counts_and_too_few_says_so(desk, client):
    shape = reverse("admin:evaluations_shape", args=["tickets"])
    client.force_login(desk.rae)

    def another(quantity, kind=Kind.NEW_PRODUCT):
        return promoted(desk.correct(desk.receive("Green ticket.", quantity=quantity), kind=kind)).exemplar.id

    chosen = [another("1"), another("2")]
    assert "needs 3 exemplars, and this shape has 2" in client.get(shape).text
    assert "this one has 2" in client.post(shape, {"exemplar": chosen}).text
    with pytest.raises(Refused, match="already an exemplar that teaches new-product"):
        another("3", Kind.EXPANSION)
    assert "Proposed tickets v1" in client.post(shape, {"exemplar": [*chosen, another("4")]}, follow=True).text
    assert printed("export_exemplars", "tickets")[0].count("\n") == 1


def test_ratifying_leaves_the_board_not_measured_until_its_command_is_run(desk, server, settings):
    settings.COTERM_READER, server.default = "model", right_readings
    printed("run_eval", "--yes")
    assert answer_for_the_reader().standing is Standing.IN_BAND
    ratify(proposed("green ticket"), user=desk.lou, reason="Fine.")
    assert answer_for_the_reader().standing is Standing.NOT_MEASURED
    printed(*answer_for_the_reader().command.split(), "--yes")
    assert answer_for_the_reader().standing is Standing.IN_BAND
