import pytest

from orders.auditing.verifying import verify_audit
from orders.models import OrderState
from orders.review.assigning import assign
from orders.review.errors import Refused
from orders.review.queue import next_order
from tests.desk import MISREAD, OVERPRICED, PRINTED_START, correct, person, state_of, store

pytestmark = pytest.mark.django_db


def give(user, assignee):
    assign(seen={"AO-1": state_of().current_check_id}, user=user, assignee=assignee)
    return state_of().assignee


def test_a_reviewer_takes_and_releases_and_only_a_lead_moves_the_work_of_others(ana, ben):
    store()
    assert give(ana, "ana") == "ana"
    for user, assignee in ((ben, "ben"), (ben, ""), (ana, "ben")):
        with pytest.raises(Refused, match="Only a lead"):
            give(user, assignee)
    assert give(ana, "") == ""
    assert give(person("lee", "lead"), "ben") == "ben"
    assert store(OVERPRICED).assignee == "ben"
    verify_audit()


def test_work_goes_only_to_active_reviewers():
    store()
    lead = person("lee", "lead")
    for name in (person("aud", "auditor").username, person("gone", is_active=False).username, "unknown"):
        with pytest.raises(Refused, match="not a reviewer"):
            give(lead, name)


@pytest.mark.parametrize("because", ["corrected it", "raised it", "has left"])
def test_an_order_that_its_assignee_may_not_sign_is_offered_to_others(ana, ben, because):
    store(MISREAD)
    give(ana, "ana")
    queue = OrderState.objects.order_by("-gross", "-id")
    assert next_order(queue, ben) is None
    if because == "corrected it":
        correct(state_of(), ana, start=PRINTED_START)
    elif because == "raised it":
        store(MISREAD, raised_by="Ana")
    else:
        ana.groups.clear()
    assert next_order(queue, ben) == state_of()
