"""After a decision, the open orders that it bears on are read again."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluations.teaching.replay import FREE_READERS, orders_holding, to_read
from orders.checking.checks import ReadBy, ReadRevision, store_checks
from orders.checking.rechecking import open_orders
from orders.models import Check
from orders.reading.desk import desk_reader
from orders.reading.recognizers.recognizer import Recognizer
from rulebook.trail.chain import writing


class Reread(NamedTuple):
    orders: int
    left: int  # read by a model, which a decision must not call unasked

    def __str__(self) -> str:
        left = f" Read by a model, and left for `check_orders --open`: {self.left}." if self.left else ""
        return f"Open orders read again: {self.orders}.{left}"


def reread_open_orders(changed: Sequence[Recognizer], *, actor: str) -> Reread:
    """Each with the reader that last read it."""
    count = left = 0
    checked = open_orders().filter(current_check__isnull=False).exclude(current_check__reader="columns")
    for states in orders_holding(changed, checked):
        for name in sorted({state.current_check.reader for state in states if state.current_check}):
            batch = [state for state in states if state.current_check and state.current_check.reader == name]
            if name not in FREE_READERS:
                left += len(batch)
                continue
            reader, revisions = desk_reader(name), [state.revision for state in batch]
            readings = reader.read_orders(to_read(revisions))
            with writing():  # an order may have been signed off while it was being read
                still_open = set(checked.filter(revision__in=revisions).values_list("revision_id", flat=True))
                subjects = [
                    ReadRevision.of(revision, narratives, ReadBy.reader(reader))
                    for revision, narratives in zip(revisions, readings, strict=True)
                    if revision.id in still_open
                ]
                count += len(store_checks(subjects, cause=Check.Cause.RECHECK, actor=actor))
    return Reread(count, left)
