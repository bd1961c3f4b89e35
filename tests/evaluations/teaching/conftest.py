from itertools import count

import pytest
from django.contrib.auth.models import Group, User

from evaluations.teaching.exemplars import Exemplar
from orders.importing.conductor import import_orders
from orders.models import Correction, OrderState
from orders.reading.desk import desk_reader
from orders.review.correcting import correct_reading
from tests.builders import a_draft, a_line


def an_exemplar(statement, words, expected="new-product", point="kind", shape="jargon"):
    return Exemplar(
        id=statement,
        shape=shape,
        statement=statement,
        words=words,
        point=point,
        expected=expected,
        order_date="2026-09-05",
        service_start="2026-09-19",
        provenance={"source": "written", "author": "test"},
    )


def exemplars_of(words, expected="new-product"):
    return [an_exemplar(f"{words} for {team}", words, expected) for team in ("finance", "legal", "stores")]


class Desk:
    """A reviewer, two leads, and orders of one line, priced as an expansion from the printed start."""

    def __init__(self):
        self.numbers = count(1)
        for name, role in (("rae", "reviewer"), ("lee", "lead"), ("lou", "lead"), ("aud", "auditor")):
            user = User.objects.create(username=name, is_staff=True)
            user.groups.add(Group.objects.get(name__iexact=role))
            setattr(self, name, user)

    def receive(self, narrative, reader="", **changes):
        number = f"AO-{next(self.numbers)}"
        draft = a_draft(a_line(narrative=narrative, item="Core seat", **changes), number=number)
        list(import_orders([draft], reader=desk_reader(reader), actor="importer"))
        return number

    def line(self, number):
        return OrderState.objects.get(number=number).current_check.lines.get()

    def correct(self, number, **reading):
        line = self.line(number)
        correct_reading(
            number=number, check_id=line.order_check_id, line_id=line.line_id, user=self.rae, reason="Asked.", **reading
        )
        return Correction.objects.last()


@pytest.fixture
def desk(db, settings):
    settings.COTERM_READER = "phrase"
    return Desk()
