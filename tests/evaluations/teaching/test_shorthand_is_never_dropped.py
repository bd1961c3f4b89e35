import pytest
from django.urls import reverse

from evaluations.teaching.proposals import propose, ratify, withdraw
from orders.importing.conductor import import_orders
from orders.models import Check, OrderState
from orders.reading.desk import desk_reader
from orders.review.errors import Refused
from orders.review.signing import sign_off
from tests.builders import a_draft, a_line
from tests.evaluations.teaching.conftest import exemplars_of
from tests.model_server import ModelServer

AS_NEW_PRODUCT = {"coded_type": "New product", "unit_price": "270.00", "extended": "769.23"}
DECLINED = [
    "Green ticket for the test team.",
    "Green ticket for HR, but invoice in January.",
    "Green ticket. Can we get this booked today?",
]


def taught(desk, words="green ticket", expected="new-product"):
    proposal = propose(exemplars_of(words, expected), author="lee", actor="lee")
    ratify(proposal, user=desk.lou, reason="Fine.")
    return proposal


def result(number):
    state = OrderState.objects.get(number=number)
    return state.recommendation or "held"


def test_a_declined_phrase_holds_only_where_it_would_matter(desk):
    taught(desk)
    assert result(desk.receive("Green ticket for HR.")) == "REPRICE"
    for quantity, text in enumerate(DECLINED):
        assert result(desk.receive(text)) == "held"
        assert result(desk.receive(f"{text} Ref {quantity}.", **AS_NEW_PRODUCT)) == "PASS"
    assert result(desk.receive("Not a green ticket.", **AS_NEW_PRODUCT)) == "held"


def test_a_phrase_in_the_orders_notes_counts(desk):
    list(import_orders([a_draft(a_line(), number="N", sales_notes="Green ticket.")], reader=desk_reader(), actor="i"))
    assert result("N") == "PASS"
    taught(desk)
    assert result("N") == "REPRICE"


@pytest.mark.parametrize("reader", ["phrase", "embedded", "model", "cascade"])
def test_withdrawing_is_previewed_and_leaves_nothing_to_sign(desk, settings, client, reader):
    proposal = taught(desk, "blue slip", "expansion")
    with ModelServer() as server:
        for name, value in server.settings().items():
            setattr(settings, name, value)
        number = desk.receive("Blue slip.", reader=reader, coded_type="Add-on")
        calls, checks = len(server.received), Check.objects.count()
        client.force_login(desk.lou)
        page = client.get(reverse("admin:orders_proposal_change", args=[proposal.id]))
        assert f"<td>{number}</td><td>PASS</td><td>Held: line 1 held</td>" in page.content.decode()
        assert (result(number), Check.objects.count()) == ("PASS", checks)
        withdraw(proposal, user=desk.lou, reason="Over.")
        assert (result(number), len(server.received)) == ("held", calls)


def test_a_reading_that_arrives_after_the_withdrawal_cannot_be_signed(desk):
    proposal = taught(desk, "blue slip", "expansion")
    at_work = desk_reader()
    withdraw(proposal, user=desk.lou, reason="Over.")
    draft = a_draft(a_line(narrative="Blue slip.", coded_type="Add-on"), number="LATE")
    list(import_orders([draft], reader=at_work, actor="importer"))
    with pytest.raises(Refused, match="recognizer that has been withdrawn"):
        sign_off(number="LATE", check_id=desk.line("LATE").order_check_id, user=desk.rae, agrees=True)
