"""Which of an order's later sources bear on a revision, and how each differs from it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from orders.models.checks import Check
from orders.models.comparison import differences
from orders.models.inputs import CheckInputs
from orders.models.revisions import Revision
from orders.models.second_look import changes_by
from orders.models.sources import LaterSource
from rulebook.engine.facts import Conflict, Order
from rulebook.engine.identifiers import number_key
from rulebook.engine.notes import Note, note

_MOST_NAMED = 5
_LONGEST_QUOTE = 200


def later_sources(numbers: Collection[str]) -> dict[str, list[LaterSource]]:
    """By order, oldest first."""
    found = defaultdict(list)
    for source in LaterSource.objects.filter(order__among=set(numbers)).select_related("revision"):
        found[source.order].append(source)
    return found


def counterpart_of(revision: Revision, sources: Sequence[LaterSource]) -> LaterSource | None:
    """The latest form of an order that came in an export, or the reverse. It outlasts a revision."""
    latest = next((each for each in reversed(sources) if each.role != LaterSource.Role.CLASH), None)
    return latest if latest and (latest.role == LaterSource.Role.FORM) != revision.is_form else None


def clashes_with(revision: Revision, sources: Sequence[LaterSource]) -> list[LaterSource]:
    """A new export says nothing of which of two forms is meant, so only a form settles that clash, and the reverse."""
    clashes: list[LaterSource] = []
    has_both_kinds = counterpart_of(revision, sources) is not None
    for each in sources:
        if each.role != LaterSource.Role.CLASH:
            clashes = [clash for clash in clashes if clash.is_form == revision.is_form]
        elif each.revision.number == revision.number or (has_both_kinds and each.is_form != revision.is_form):
            clashes.append(each)
    return clashes


def source_conflicts(revision: Revision, inputs: CheckInputs, sources: Sequence[LaterSource]) -> Iterator[Conflict]:
    order, counterpart = inputs.order, counterpart_of(revision, sources)
    for clash in clashes_with(revision, sources)[:_MOST_NAMED]:
        agreement = (other := clash.as_facts()).agreement
        elsewhere = number_key(agreement) != number_key(order.agreement)
        what = f"is on agreement {agreement}, and" if elsewhere else "says otherwise than"
        what = what if other.lines else "could not be read, and may say otherwise than"
        rival = _name(counterpart if counterpart and clash.is_form != revision.is_form else revision)
        ours = f"{rival} on {order.agreement}" if elsewhere else rival
        yield Conflict("held-number-clash", f"{_name(clash)} {what} {ours}. Make the right one current.")
    if counterpart and (found := all_disagreements(inputs, counterpart)):
        more = f"; and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
        named = "; ".join(found[:_MOST_NAMED])
        yield Conflict("held-sources-differ", f"{named}{more} ({_name(revision)} against {_name(counterpart)}).")


def all_disagreements(inputs: CheckInputs, counterpart: LaterSource) -> list[str]:
    """With the order's own source, or failing that with the records."""
    found = list(disagreements(inputs.order, counterpart))
    return found or [f"by the {counterpart.role}, {each}" for each in changes_by(counterpart, inputs)]


def disagreements(order: Order, counterpart: LaterSource) -> Iterator[str]:
    """Only `order` is checked, so whatever else the counterpart charges or says is a difference too."""
    other, which = counterpart.as_facts(), f"the {counterpart.role}"
    yield from differences(other, order) if counterpart.role == LaterSource.Role.FORM else differences(order, other)
    if other.printed_total is not None and other.printed_total != sum(line.extended for line in other.lines):
        yield f"{which}'s total is not the sum of its lines"
    if other.disagreements:
        yield f"{which}'s rows disagree on {', '.join(other.disagreements)}"
    for quote in other.unaccounted:
        yield f"{which} shows more than its lines: {quote[:_LONGEST_QUOTE]}"
    said = _spaced(" ".join([order.sales_notes, *(line.narrative for line in order.lines)]))
    for words in counterpart.telling_words or ():
        if _spaced(words) not in said:
            yield f'only {which} says "{_spaced(words)[:_LONGEST_QUOTE]}"'


def marks_on(check: Check, sources: Sequence[LaterSource]) -> list[Note]:
    """What would hold a check that is left alone because a person has decided it."""
    if not sources:
        return []
    return [
        note("source-differs-after-review", detail=note(each.code, detail=each.detail).message)
        for each in source_conflicts(check.revision, CheckInputs.of(check), sources)
        if each not in check.stored_record.conflicts
    ]


def mark_text(check: Check, sources: Sequence[LaterSource]) -> str:
    return " ".join(each.message for each in marks_on(check, sources))


def _name(source: Revision | LaterSource) -> str:
    return PurePath(source.source_name).name


def _spaced(text: str) -> str:
    return " ".join(text.split())
