"""Drafts to stored revisions. Content that is already stored makes no new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import prefetch_related_objects

from orders.checking.marks import SOURCES_DIFFER, set_marks
from orders.checking.rechecking import open_orders, recheck_orders
from orders.importing.arrivals import Arrival as Arrival
from orders.importing.arrivals import Received as Received
from orders.importing.content import content_digest as content_digest
from orders.importing.history import History, Intent
from orders.importing.readings import Readings
from orders.importing.run import Run, Sightings
from orders.intake.drafts import Draft, Rejection
from orders.models import Check, Revision, order_subject
from orders.models.revisions import is_form
from orders.models.standing_sources import disagreements, later_sources, mark_text
from orders.reading.desk import desk_reader
from orders.reading.model.buying import Buy, buying
from orders.state.identities import index_orders, stored_numbers
from orders.state.originals import keep_originals
from orders.state.saving import advance, save_states, states_of
from rulebook.engine.identifiers import number_key
from rulebook.models import Evidence
from rulebook.trail.actions import ORDER_IMPORTED, ORDER_SOURCE_ADDED
from rulebook.trail.chain import Entry, append, writing

_AS_FILES = Intent()


@dataclass(frozen=True, slots=True)
class Plan:
    """What storing a batch would do. Nothing in it is saved yet."""

    received: list[Received]  # one for each draft
    histories: dict[str, History]  # by stored number
    sightings: Sightings

    @property
    def taken(self) -> list[Received]:
        return [each for each in self.received if each.arrival is not Arrival.REFUSED]

    @property
    def numbers(self) -> list[str]:
        """Of the orders that the batch bears on, as they are stored."""
        return list(dict.fromkeys(each.revision.order for each in self.taken))

    @property
    def rejections(self) -> list[Rejection]:
        return [rejection for each in self.received if (rejection := each.rejection)]

    def of_last(self, count: int) -> "Plan":
        return replace(self, received=self.received[-count:])


def plan_drafts(
    drafts: Sequence[Draft], intent: Intent = _AS_FILES, run: Run | None = None, *, after: Sequence[Draft] = ()
) -> Plan:
    """`after` are earlier drafts of a run that stores nothing. They count as stored, and lead `received`."""
    drafts = [*after, *drafts]
    stored = stored_numbers(draft.order.number for draft in drafts)
    new_numbers: dict[str, str] = {}
    places: dict[str, list[int]] = {}
    for place, draft in enumerate(drafts):
        number = draft.order.number
        places.setdefault(stored.get(number) or new_numbers.setdefault(number_key(number), number), []).append(place)
    histories = {number: History(number) for number in places} if intent.alone else _histories(list(places))
    sightings = run.sightings_of(places) if run else {}
    received = {}
    for number, history in histories.items():
        if len(its := places[number]) > 1:
            its = sorted(its, key=lambda at: (at >= len(after), _turn(drafts[at], history)))
        for place in its:
            received[place] = history.receive(drafts[place], sightings, intent)
    return Plan([received[place] for place in range(len(drafts))], histories, sightings)


def _turn(draft: Draft, history: History) -> tuple[bool, bool]:
    """Stored content comes first, so that a clash cannot revise it. Then the kind that is checked.

    For a new order that is an export, which says more than a form.
    """
    forms_lead = bool(history.revisions) and history.current.is_form
    return not history.knows(draft), is_form(draft.source_name, draft.source_text) != forms_lead


def _histories(numbers: Sequence[str]) -> dict[str, History]:
    histories = {number: History(number) for number in numbers}
    for revision in Revision.objects.filter(order__among=set(numbers)).order_by("id"):
        histories[revision.order].revisions.append(revision)
    if stored := [each for each in histories.values() if each.revisions]:
        prefetch_related_objects([revision for each in stored for revision in each.revisions], "lines")
        states, sources = states_of(numbers), later_sources(numbers)
        for each in stored:
            each.state, each.sources = states.get(each.number), sources[each.number]
    return histories


def store_plan(plan: Plan, *, actor: str) -> list[Draft]:
    """Call it under the lock that the plan was made under. Gives a draft of each file that could not be kept."""
    revised = [each for each in plan.received if each.is_new]
    arrivals = revised + [each for each in plan.received if each.source]
    drafts = {each.draft.source_digest: each.draft for each in arrivals}
    originals, lost = keep_originals({digest: each.original for digest, each in drafts.items() if each.original})
    entries = []
    for each in arrivals:
        row = each.source or each.revision
        rows: list[Evidence] = [row] if each.source else [row, *each.lines]
        if original := originals.pop(row.source_digest, None):
            rows.append(original)
        data = {"revision": each.revision.number, "source": row.source_name}
        if each.arrival not in (Arrival.NEW, Arrival.REVISED):
            data["arrival"] = each.arrival
        action = ORDER_SOURCE_ADDED if each.source else ORDER_IMPORTED
        entries.append(Entry(action, order_subject(row.order), data, rows))
    append(entries, actor=actor)
    index_orders([(each.revision, each.lines) for each in revised])
    _mark_reviewed([plan.histories[each.source.order] for each in arrivals if each.source], actor)
    return [drafts[digest] for digest in lost]


def _mark_reviewed(histories: Sequence[History], actor: str) -> None:
    """A signed or closed order keeps its review, and is marked for as long as a later source would hold it."""
    details = {
        each.state: mark_text(each.check, each.sources)
        for each in histories
        if each.state and each.check and each.is_decided and not each.new
    }
    if details:
        set_marks(SOURCES_DIFFER, details, actor=actor)


def _with_sources_read(plan: Plan) -> Plan:
    """No later check reads a second source's words, so they are read before it is stored."""
    if not any(each.source for each in plan.received):
        return plan
    with buying(Buy.NEVER):
        Readings(desk_reader(), plan, ()).note_sources(plan)

    def as_read(each: Received) -> Received:
        if not (each.source and each.arrival is Arrival.SECOND_SOURCE):
            return each
        differs = any(disagreements(plan.histories[each.revision.order].order, each.source))
        return replace(each, arrival=Arrival.SOURCES_DIFFER) if differs else each

    return replace(plan, received=list(map(as_read, plan.received)))


def match_drafts(drafts: Sequence[Draft]) -> list[Received]:
    """What storing each draft would come to."""
    return plan_drafts(drafts).received


def store_revisions(
    drafts: Sequence[Draft], *, actor: str, will_check: bool = False, run: Run | None = None, intent: Intent = _AS_FILES
) -> list[Received]:
    """With `will_check`, the caller stores the checks in the same transaction, and they bring the states along."""
    with writing():
        plan = _with_sources_read(plan_drafts(drafts, intent, run))
        store_plan(plan, actor=actor)
        if not will_check:
            save_states([advance(each.state, each.current, None) for each in plan.histories.values() if each.new])
            touched = open_orders().filter(number__in=[each.source.order for each in plan.received if each.source])
            list(recheck_orders(touched, actor=actor, cause=Check.Cause.IMPORT))
    if run:
        run.add(plan.sightings)
    return plan.received
