from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.reading.base import Narrative
from orders.reading.recognizers.applying import apply_recognizers, teach
from orders.reading.recognizers.recognizer import Cue, Meaning, Recognizer
from rulebook.engine.facts import Kind
from rulebook.engine.readings import SILENCE, Doubt, KindStatement, NarrativeReading, Stance, StartStatement
from tests.orders.reading.test_notes_and_catalogue import CORE, an_order

JARGON = Recognizer(
    "jargon",
    (
        Cue(("green", "ticket"), Meaning.NEW_PRODUCT),
        Cue(("refill",), Meaning.EXPANSION),
        Cue(("amber", "ticket"), Meaning.HOLD_KIND),
        Cue(("kettled",), Meaning.AVAILABLE),
        Cue(("hot", "start"), Meaning.AVAILABLE_AT_ORDER),
    ),
)


def narrative(text):
    return Narrative(text=text, item="Archive vault", order_date=date(2026, 9, 5), service_start=date(2026, 9, 19))


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("GREEN TICKET", "GREEN TICKET"),
        ("#greenticket", "greenticket"),
        ("Green ticketed for HR", "Green ticketed"),
        ("Green&nbsp;ticket", "Green&nbsp;ticket"),
        ("Finance wants it, so a green-ticket deal.", "green-ticket"),
        ("The vault is a green ticket, no discount asked.", "green ticket"),
        ("PO 7 attached; green tickets for both depots. Training in May.", "green tickets"),
    ],
)
def test_kind_jargon_is_read_in_new_sentences(text, quote):
    said = JARGON.read(narrative(text)).kind
    assert (said.stance, said.value, said.quote, said.by) == (
        Stance.STATED,
        Kind.NEW_PRODUCT,
        quote,
        "recognizer jargon",
    )


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Kettled 14 Sep.", 14),
        ("PO dated 2 September. The vault was kettled on the 11th, training on the 22nd.", 11),
        ("Signed 2 Sep and seats kettled on 12 September", 12),
        ("We kettled the extra seats three days after the order.", 8),
        ("On 10 September we kettled it.", 10),
        ("kettled: 2026-09-21", 21),
        ("Hot start, usual terms.", 5),
    ],
)
def test_availability_jargon_takes_the_date_beside_it(text, day):
    said = JARGON.read(narrative(text)).start
    assert (said.stance, said.value) == (Stance.STATED, date(2026, 9, day))
    assert said.quote and said.quote in text


@pytest.mark.parametrize(
    "text",
    [
        "Not a green ticket.",
        "This isn’t a green ticket.",
        "Not, as the rep has it, a green ticket.",
        "Green ticket: no",
        "Green ticket n/a",
        "Health score green, ticket 4471 closed.",
        "Green ticket rejected by ops",
        "Green ticket removed.",
        "Rep put green ticket. It is not.",
        "Green ticket?",
        "Probably a green ticket.",
        "Green ticket. Actually, scratch that.",
        "Treat as a green ticket.",
        "Payroll is a green ticket.",
        "Their sister company raised a green ticket.",
        "A refill or a green ticket.",
        "The light went green. Ticket 12 is closed.",
        "Evergreen ticketing contract.",
        "Never kettled on 12 September.",
        "Was to be kettled on 12 September.",
        "Payroll was kettled on 12 September.",
        "The Leeds site kettled on 12 September.",
        "Kettled on 12 September for the pilot.",
        "Kettled after training on 12 September.",
        "Kettled, invoice 12 September.",
        "Signed on 12 September and kettled.",
        "Kettled on 12 September, then moved to the 15th.",
        "I think it was kettled on 12 September.",
        "No hot start.",
    ],
)
def test_it_is_silent_on_negation_doubt_and_other_things(text):
    assert JARGON.read(narrative(text)) == SILENCE


@pytest.mark.parametrize(
    ("text", "point", "doubt"),
    [
        ("Kettled in late September.", "start", Doubt.VAGUE),
        ("Kettled on 12 September. Kettled on 15 September.", "start", Doubt.CONFLICT),
        ("A green ticket. A refill.", "kind", Doubt.CONFLICT),
        ("A green ticket, and an amber ticket.", "kind", Doubt.BY_DESIGN),
    ],
)
def test_jargon_that_cannot_be_pinned_is_in_doubt(text, point, doubt):
    assert getattr(JARGON.read(narrative(text)), point).doubt is doubt


def doubtful(doubt, quote=""):
    return KindStatement(stance=Stance.DOUBTFUL, doubt=doubt, quote=quote)


def stated(quote):
    return KindStatement(stance=Stance.STATED, value=Kind.EXPANSION, quote=quote)


@pytest.mark.parametrize(
    ("read", "doubt"),
    [
        (KindStatement(), None),
        (doubtful(Doubt.WEAK_EVIDENCE, "ten seats"), None),
        (doubtful(Doubt.VAGUE, "A green ticket"), None),
        (stated("ticket"), None),
        (stated("on top of their ten seats"), Doubt.CONFLICT),
        (doubtful(Doubt.VAGUE, "ten seats"), Doubt.VAGUE),
        *(
            (doubtful(each), each)
            for each in (Doubt.CONFLICT, Doubt.TOO_LONG, Doubt.OTHER_LANGUAGE, Doubt.MODEL_FAILED)
        ),
    ],
)
def test_what_a_recognizer_may_overrule(read, doubt):
    text = narrative("A green ticket, on top of their ten seats.")
    said = apply_recognizers([JARGON], text, NarrativeReading(read)).kind
    assert said.doubt is doubt
    assert doubt or said.value is Kind.NEW_PRODUCT


def test_a_doubt_about_another_date_stands():
    read = StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.WEAK_EVIDENCE, quote="15 September")
    text = narrative("Kettled on 12 September. Logins on 15 September.")
    assert apply_recognizers([JARGON], text, NarrativeReading(start=read)).start == read


def test_the_first_match_wins_on_each_point():
    other, text = Recognizer("other", (Cue(("ticket",), Meaning.EXPANSION),)), narrative("Green ticket. Hot start.")
    reading = apply_recognizers([other, JARGON], text, SILENCE)
    assert (reading.kind.by, reading.start.by) == ("recognizer other", "recognizer jargon")
    assert apply_recognizers([JARGON, other], text, SILENCE).kind.value is Kind.NEW_PRODUCT


@given(
    st.lists(
        st.sampled_from(["kettled", "green ticket", "on", "3/4", "12 Sep", "the 1st", ",", "\n", "İ"])
        | st.text("aé’ .-", max_size=4)
    )
)
def test_any_quote_is_verbatim(parts):
    text = " ".join(parts)
    reading = JARGON.read(narrative(text))
    assert reading.kind.quote in text and reading.start.quote in text


@pytest.mark.parametrize(
    ("text", "doubt", "days"),
    [
        ("Kettled on 12 September for the pilot.", Doubt.SHORTHAND, [12, 19]),
        ("Not kettled yet.", Doubt.SHORTHAND, []),
        ("Kettled late.", Doubt.SHORTHAND, []),
        ("Kettled after kickoff.", Doubt.SHORTHAND, []),
        ("Kettled ahead of schedule. Invoice 19 September.", Doubt.SHORTHAND, []),
        ("Hot start, but ask Jo.", Doubt.SHORTHAND, [5, 19]),
        ("Kettled on 19 September, but ask Jo.", None, []),
        ("Kettled without fuss.", None, []),
    ],
)
def test_declined_availability_is_in_doubt_if_it_could_be_another_day(text, doubt, days):
    said = apply_recognizers([JARGON], narrative(text), SILENCE).start
    assert (said.doubt, [each.day for each in said.candidates]) == (doubt, days)


@pytest.mark.parametrize(
    "text",
    [
        "Kettled 19 September for HR and 12 September for finance.",
        "Kettled 19 September, the rest on 25 September.",
        "Kettled 19 September and 12 September.",
        "Kettled 19 September, sorry, 12 September.",
        "Kettled 19 September, then moved",
        "Kettled in advance",
        "Kettled EOM",
        "Kettled9Sep",
        "Kettled on a different day",
        "5 of the 10 seats kettled 12 September",
        "Kettled 12 September for some of the seats",
        "Kettled at order",
        "Kettled on signature.",
    ],
)
def test_availability_on_more_days_than_one_or_at_an_event_is_in_doubt(text):
    assert apply_recognizers([JARGON], narrative(text), SILENCE).start.doubt is Doubt.SHORTHAND


def test_a_possessive_does_not_hide_a_phrase():
    assert JARGON.read(narrative("Green ticket's approved.")).kind.value is Kind.NEW_PRODUCT


def test_a_phrase_in_a_request_or_in_a_name_holds_the_line_that_it_would_change():
    def taught(line=CORE, **more):
        return teach([JARGON], an_order(line, **more), [SILENCE])[0]

    assert taught(notes="Please book this green ticket.").kind.stance is Stance.DOUBTFUL
    assert taught(replace(CORE, item="Core seat - Kettled 9 September")).start.doubt is Doubt.SHORTHAND
    assert taught(replace(CORE, group="Green tickets")).kind.doubt is Doubt.SHORTHAND
    assert taught(replace(CORE, item="Core refill"), notes="Please book this refill.") == SILENCE
