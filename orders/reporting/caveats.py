"""The few words that go beside a result wherever it is shown, when a note keeps it from being clean."""

from collections.abc import Iterable

from orders.models import Check, OrderState
from rulebook.engine.findings import OrderFinding
from rulebook.engine.notes import NOT_CLEAN

_WORDS = {
    "printed-record-used": "on its own printed record",
    "scanned": "from a scan",
    "exception-applied": "with an exception",
    "bundled": "with a bundled line",
    "house-limit": "outside a house limit",
}


def caveats(result: OrderState | Check | OrderFinding) -> list[str]:
    codes: Iterable[str]
    if isinstance(result, OrderState):
        codes = result.note_codes.split()
    else:
        lines = result.lines.all() if isinstance(result, Check) else result.lines
        codes = [note.code for notes in (result.notes, *(line.notes for line in lines)) for note in notes]
    return [_WORDS.get(code, code) for code in sorted(NOT_CLEAN.intersection(codes))]
