"""A whole order: facts and readings in, a finding out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulebook.engine import FIRST_VERSION, RULEBOOK_VERSION
from rulebook.engine.agreement import agreement_for, record_notes
from rulebook.engine.facts import Order, StoredRecord
from rulebook.engine.findings import OrderFinding
from rulebook.engine.limits.breaches import limit_notes
from rulebook.engine.money import resolve_currency
from rulebook.engine.notes import Note, note
from rulebook.engine.readings import NO_CORRECTION, SILENCE, Correction, NarrativeReading
from rulebook.engine.v1 import judge as v1
from rulebook.engine.v2 import judge as v2
from rulebook.engine.v2.whole_order import order_notes
from rulebook.errors import CotermError

NOTHING_STORED = StoredRecord()
_LINES_UNDER = {FIRST_VERSION: v1.judge_lines, RULEBOOK_VERSION: v2.judge_lines}


class UnknownRulebook(CotermError):
    pass


def judge_order(
    order: Order,
    stored: StoredRecord = NOTHING_STORED,
    narratives: Sequence[NarrativeReading] | None = None,
    corrections: Sequence[Correction] | None = None,
    *,
    version: str = RULEBOOK_VERSION,
) -> OrderFinding:
    """`narratives` and `corrections` have one item for each line, in order. Without them the columns stand.

    To judge a stored check again, pass its own `version`.
    """
    if not order.lines:
        raise ValueError(f"order {order.number} has no lines")
    if version not in _LINES_UNDER:
        raise UnknownRulebook(f"The rulebook {version} is from a later release of Coterm. Upgrade to use its checks.")
    agreement = agreement_for(order, stored)
    count = len(order.lines)
    lines = _LINES_UNDER[version](
        order,
        stored,
        agreement,
        [SILENCE] * count if narratives is None else narratives,
        [NO_CORRECTION] * count if corrections is None else corrections,
    )
    if stored.limits:
        lines = tuple(
            replace(each, notes=(*each.notes, *limit_notes(each, order, stored, agreement.term))) for each in lines
        )
    notes = [*_order_holds(order), *record_notes(order, stored, agreement)]
    if version != FIRST_VERSION:
        notes += order_notes(order, stored, agreement, lines)
    if any(line.at_issue for line in lines) and not sum(line.at_issue or 0 for line in lines):
        notes.append(note("errors-cancel"))
    currencies = {resolve_currency(line.currency, agreement.currency) for line in order.lines}
    currency = currencies.pop() if len(currencies) == 1 else agreement.currency
    return OrderFinding(order.number, currency, lines, tuple(notes))


def _order_holds(order: Order) -> Iterator[Note]:
    if order.printed_total is not None and order.printed_total != sum(line.extended for line in order.lines):
        yield note("held-total", total=f"{order.printed_total:,f}")
    if repeated := [number for number, uses in Counter(line.number for line in order.lines).items() if uses > 1]:
        yield note("held-duplicate-lines", numbers=", ".join(map(str, repeated)))
    if order.disagreements:
        yield note("held-rows-disagree", fields=", ".join(order.disagreements))
