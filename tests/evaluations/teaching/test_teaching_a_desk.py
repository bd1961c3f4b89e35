"""The whole loop through the admin, with the default reader."""

from datetime import date
from io import StringIO

from django.core.management import call_command
from django.urls import reverse

from evaluations.models import PromotedExemplar
from evaluations.narratives.scoring import score_reader
from evaluations.teaching.exemplars import Point
from evaluations.teaching.promoting import promote
from evaluations.teaching.proposals import propose, ratify, withdraw
from evaluations.teaching.splits import held_out_rows
from orders.models import Proposal
from orders.reading.base import Narrative
from orders.reading.desk import desk_reader
from rulebook.engine.facts import Kind
from rulebook.models import Event

# This desk's sellers code every line "Add-on", which gives no kind, and say the rest in their own shorthand.
TAUGHT = (
    ("Green ticket for the Leeds office.", "Green ticket", {"kind": Kind.NEW_PRODUCT}),
    ("Usual terms, green ticket.", "green ticket", {"kind": Kind.NEW_PRODUCT}),
    ("Blue slip, per Dana.", "Blue slip", {"kind": Kind.EXPANSION}),
    ("Seats kettled on 12 September.", "kettled on 12 September", {"start": date(2026, 9, 12)}),
)
NEW_LINES = {
    "PO attached; green ticket.": ("UNIT-PRICE-NOT-CONTRACTED", "new-product", date(2026, 9, 19)),
    "Blue slip for the stores team.": ("TIES", "expansion", date(2026, 9, 19)),
    "Blue slip. Kettled 14 Sep.": ("PRORATION-MISCOMPUTED", "expansion", date(2026, 9, 14)),
}
NOT_ASSERTED = ("Not a blue slip.", "Blue slip?", "Payroll is a blue slip.")


def test_a_desk_teaches_its_jargon_and_takes_it_back(desk, client, settings):
    settings.COTERM_READER = "embedded"

    def read(number):
        line = desk.line(number)
        return line.verdict, line.kind, line.effective_start

    def on_arrival(texts):
        return [read(desk.receive(text, coded_type="Add-on")) for text in texts]

    def decide(user, decision):
        client.force_login(user)
        url = reverse("admin:evaluations_decide", args=[Proposal.objects.get().id])
        return client.post(url, {"decision": decision, "reason": "Our wording."}, follow=True).text

    untaught, unasserted = on_arrival(NEW_LINES), on_arrival(NOT_ASSERTED)
    assert [verdict for verdict, _, _ in untaught] == [None] * 3
    rates = score_reader(desk_reader(), held_out_rows()).rates()

    client.force_login(desk.lee)
    for text, words, reading in TAUGHT:
        number = desk.receive(text, coded_type="Add-on")
        assert desk.line(number).verdict is None
        url = reverse("admin:evaluations_promote", args=[desk.correct(number, **reading).id])
        assert (
            client.post(url, {"point": next(iter(reading)), "words": words, "shape": "Desk slang"}).status_code == 302
        )
    chosen = [each.exemplar.id for each in PromotedExemplar.current()]
    page = client.post(reverse("admin:evaluations_shape", args=["desk-slang"]), {"exemplar": chosen}, follow=True).text
    assert "<mark>kettled</mark>" in page
    assert "another lead must decide" in decide(desk.lee, "ratify")
    assert on_arrival(NEW_LINES) == untaught

    assert "Ratified." in decide(desk.lou, "ratify")
    assert on_arrival(NEW_LINES) == list(NEW_LINES.values())
    assert on_arrival(NOT_ASSERTED) == unasserted
    assert read("AO-1") == NEW_LINES["PO attached; green ticket."]  # it was open and held
    assert desk.line("AO-1").order_check.recognizer_set == desk_reader().recognizer_set != ""
    assert score_reader(desk_reader(), held_out_rows()).rates() == rates

    assert "Withdrawn." in decide(desk.lou, "withdraw")
    assert on_arrival(NEW_LINES) == untaught == [read(f"AO-{n}") for n in (1, 2, 3)]
    assert desk.line("AO-1").order_check.recognizer_set == ""

    events = Event.objects.filter(subject="shape:desk-slang").order_by("seq").values_list("action", "actor")
    assert list(events) == [("exemplar.promoted", "lee")] * 4 + [
        ("recognizer.proposed", "lee"),
        ("recognizer.ratified", "lou"),
        ("recognizer.withdrawn", "lou"),
    ]
    call_command("verify_audit", stdout=StringIO())
    call_command("replay", stdout=StringIO())


def held_by_the_reader(verb):
    """Which invented sentences it doubts depends on its weights, so they are found by asking it."""
    texts = [
        f"{subject} {verb} {link} {day} September."
        for subject in ("Seats", "Seats were", "Keys were", "Access", "Licences", "Everything was", "We", "Order")
        for link, day in (("on", 12), ("from", 12), ("as of", 12), ("since", 12), ("effective", 12))
    ]
    dates = {"order_date": date(2026, 9, 5), "service_start": date(2026, 9, 19)}
    readings = desk_reader().read(
        [Narrative(text=t, item="Core seat", coded_kind=Kind.EXPANSION, **dates) for t in texts]
    )
    return [text for text, said in zip(texts, readings, strict=True) if said.start.doubt and not said.kind.doubt]


def test_availability_jargon_that_the_reader_itself_holds(desk, settings):
    settings.COTERM_READER = "embedded"
    held = {
        verb: held_by_the_reader(verb)
        for verb in ("kettled", "beaconed", "hatched", "uncorked", "kippered", "frobbed", "docked")
    }
    verb = max(held, key=lambda verb: len(held[verb]))
    taught, unseen, day = held[verb][:3], held[verb][3:6], date(2026, 9, 12)
    assert unseen

    corrections = [desk.correct(desk.receive(text), start=day) for text in taught]
    rows = [promote(each, point=Point.START, shape="our-go-live", words=verb, actor="rae") for each in corrections]
    proposal = propose([row.exemplar for row in rows], author="rae", actor="rae")
    assert [case["effect"] for case in proposal.replay["cases"]] == ["fixed"] * 3

    ratify(proposal, user=desk.lou, reason="Our wording.")
    lines = [desk.line(desk.receive(text)) for text in unseen]
    assert {(line.verdict, line.effective_start) for line in lines} == {("PRORATION-MISCOMPUTED", day)}
    withdraw(proposal, user=desk.lou, reason="No longer used.")
    assert {desk.line(desk.receive(text)).verdict for text in unseen} == {None}
