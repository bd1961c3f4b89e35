import pytest
from django.contrib.auth.models import User

from orders.support.names import names_user

MARIA = User(username="u17", first_name="María", last_name="Hallberg", email="mh@quarrenden.example")


@pytest.mark.parametrize(
    "raised_by",
    [
        "M. Hallberg, for Quarrenden Systems",
        "MARIA HALLBERG",
        "Hallberg, M.",
        "Hallberg, Maria",
        "Maria J. Hallberg (EMEA)",
        "Hallberg",
        "Field sales <mh@quarrenden.example>",
        "maria.hallberg@elsewhere.example",
        "U17",
        "P. Okafor and M Hallberg",
        "P. Okafor on behalf of Maria Hallberg",
    ],
)
def test_a_user_is_recognised_however_the_order_names_them(raised_by):
    assert names_user(raised_by, MARIA)


@pytest.mark.parametrize("username", ["mhallberg", "maria.hallberg", "m_hallberg", "hallberg", "maria@q.example"])
def test_a_username_is_enough(username):
    assert names_user("Maria Hallberg, for Quarrenden Systems", User(username=username))


@pytest.mark.parametrize("raised_by", ["", "P. Hallberg", "Mark Hallberg", "M. Hall", "Maria Okafor", "Field sales"])
def test_other_people_are_not_the_user(raised_by):
    assert not names_user(raised_by, MARIA)


def test_the_vendor_is_not_the_seller():
    assert not names_user("M. Hallberg, for Quarrenden Systems", User(username="quarrenden"))
