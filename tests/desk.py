"""Stored orders and people, for tests of review."""

from datetime import date

from django.contrib.auth.models import Group, User

from orders.importing.conductor import import_orders
from orders.models import OrderState
from orders.reading.base import LineReader
from orders.review.correcting import correct_reading
from rulebook.engine.readings import SILENCE, Doubt, NarrativeReading, Stance, StartStatement
from rulebook.models import Price, PriceSchedule, Subscription, Term
from rulebook.records import store_records
from tests.builders import SCHEDULE, TERM, a_draft, a_line

PASSWORD = "a password for tests"
PRINTED_START, EARLIER = date(2026, 9, 19), date(2026, 9, 10)

OVERPRICED = a_line(unit_price="210.00", extended="598.29")  # by 28.49
MISREAD = a_line(narrative="They were live on 10 September.")  # by -49.20
VAGUE = a_line(narrative="Access opens later in the autumn.")
DOUBTED = a_line(narrative="Probably live on the 19th.")
UNLISTED = a_line(number=2, sku="OTHER")


class ScriptedReader(LineReader):
    name, version = "scripted", "1"
    STARTS = {
        MISREAD.narrative: StartStatement(stance=Stance.STATED, value=EARLIER, quote="10 September", confidence=97),
        VAGUE.narrative: StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, quote="later in the autumn"),
        DOUBTED.narrative: StartStatement(
            stance=Stance.DOUBTFUL, doubt=Doubt.WEAK_EVIDENCE, value=PRINTED_START, quote="the 19th", confidence=55
        ),
    }

    def read(self, narratives):
        starts = [self.STARTS.get(each.text) for each in narratives]
        return [NarrativeReading(start=start) if start else SILENCE for start in starts]


def store(*lines, reader=None, **changes):
    draft = a_draft(*lines, **changes)
    store_all([draft], reader)
    return state_of(draft.order.number)


def store_all(drafts, reader=None):
    list(import_orders(drafts, reader=reader or ScriptedReader(), actor="importer"))


def store_agreement(agreement="MSA-1", *, core="200.00", customer="Harrow Freight"):
    """The record that the builders' orders print. `core` is the protected price of CORE."""
    own = {"agreement": agreement}
    dated = own | {"effective_from": TERM.start}
    prices = [
        Price(
            **dated,
            sku=each.sku,
            item=each.item,
            protected_price=core if each.sku == "CORE" else each.protected_price,
            list_price=each.list_price,
        )
        for each in SCHEDULE.prices
    ]
    terms = [
        Subscription(**own, customer=customer, convention="actual-days"),
        Term(**own, start=TERM.start, end=TERM.end),
    ]
    store_records([*terms, PriceSchedule(**dated, discount_pct=SCHEDULE.discount_pct), *prices], actor="lee")


def state_of(number="AO-1"):
    return OrderState.objects.get(number=number)


def listed(client, address="/admin/orders/orderstate/", **query):
    return [state.number for state in client.get(address, query).context["cl"].result_list]


def seen(state):
    return {"number": state.number, "check_id": state.current_check_id}


def person(username, role="reviewer", **details):
    user = User.objects.create_user(username, password=PASSWORD, is_staff=True, **details)
    user.groups.add(Group.objects.get(name=role))
    return user


def correct(state, user, line=0, reason="I asked support.", **reading):
    line_id = state.revision.lines.all()[line].id
    correct_reading(**seen(state), line_id=line_id, user=user, reason=reason, **reading)
    return state_of(state.number)
