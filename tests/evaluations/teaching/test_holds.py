import json
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from evaluations.teaching.exemplars import Point
from evaluations.teaching.promoting import promote
from evaluations.teaching.shapes import shape_of
from orders.models import Proposal
from orders.reading.base import Narrative
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt


@pytest.mark.parametrize(
    ("text", "point", "shape"),
    [
        ("Not sure they have it.", "kind", "kind-questioned"),
        ("They ran out of seats again.", "kind", "kind-implied"),
        ("Provisioning is confirmed for 12 March.", "start", "plain-date"),
        ("Converting the pilot.", "kind", "trial-or-lapsed"),
        ("The parent has it.", "kind", "related-company"),
        ("Activation TBC.", "start", "not-yet-available"),
        ("Live 3/4.", "start", "ambiguous-date"),
        ("Live in late March.", "start", "approximate-date"),
        ("Live 12 March or so says one ticket; 15 March in the other.", "kind", "uncategorized"),
        ("One ticket has 12 March, the other 15 March.", "start", "several-dates"),
        ("Live ten days after the order.", "start", "relative-date"),
        ("Kettled 12 March.", "start", "uncategorized"),
    ],
)
def test_shapes(text, point, shape):
    narrative = Narrative(text=text, item="", order_date=date(2026, 3, 10), service_start=date(2026, 3, 20))
    assert shape_of(narrative, Point(point)) == shape


def test_opposed_words_are_a_contradiction_only_if_the_reader_found_the_text_unclear():
    text, day = "Extra seats. They have never had it.", date(2026, 3, 10)
    narrative = Narrative(text=text, item="", order_date=day, service_start=day)
    assert shape_of(narrative, Point.KIND, Doubt.VAGUE) == "kind-contradicted"
    assert shape_of(narrative, Point.KIND, Doubt.WEAK_EVIDENCE) == "kind-implied"


def ranking():
    call_command("report_holds", format="json", stdout=(out := StringIO()))
    return [(row["shape"], row["held"], row["corrected"]) for row in json.loads(out.getvalue())]


def test_the_ranking_ends_in_the_tail_until_the_desk_names_it(desk):
    desk.receive("Enabled in late September.")
    desk.correct(desk.receive("Enabled in early September."), start=date(2026, 9, 7))
    desk.receive("Activated ten days after the order.")
    desk.receive("Enabled in late September.", quantity="0")  # held, but not on its narrative
    corrections = [desk.correct(desk.receive(f"Green ticket {n}."), kind=Kind.NEW_PRODUCT) for n in range(3)]
    assert ranking() == [("approximate-date", 1, 1), ("relative-date", 1, 0), ("uncategorized", 0, 3)]

    promote(corrections[0], point=Point.KIND, shape="green-ticket", words="Green ticket", actor="rae")
    assert ranking() == [("green-ticket", 0, 3), ("approximate-date", 1, 1), ("relative-date", 1, 0)]


def test_an_auditor_sees_narratives_as_text_and_can_change_nothing(desk, client):
    correction = desk.correct(desk.receive("<b>Green ticket</b>"), kind=Kind.NEW_PRODUCT)
    client.force_login(desk.aud)
    for url in (reverse("admin:evaluations_holds"), reverse("admin:evaluations_shape", args=["uncategorized"])):
        page = client.get(url).text
        assert "&lt;b&gt;Green" in page and "<b>Green" not in page and "Promote to exemplar" not in page
    for name, argument in (("shape", "kind-questioned"), ("promote", correction.id), ("decide", 1)):
        assert client.post(reverse(f"admin:evaluations_{name}", args=[argument])).status_code == 403
    assert not Proposal.objects.exists()
