"""The account of what a file of several orders says of them all: its titles, footers and other sheets."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import cached_property

from orders.intake.accounting.ledger import Ledger
from orders.intake.accounting.mentions import Entry
from rulebook.engine.facts import Order


class FileLedger(Ledger):
    """Settled once, then included in each order's ledger.

    `sums` gives the file's total and its groups' sums. It is called only if a figure must be compared with them.
    """

    def __init__(self, sums: Callable[[], tuple[Decimal, set[Decimal]]]) -> None:
        super().__init__(Order(number="", agreement="", order_date=date.min, lines=()))
        self._sums = sums

    @cached_property
    def total(self) -> Decimal:
        return self._sums()[0]

    def is_subtotal(self, amount: Decimal) -> bool:
        return amount in self._sums()[1]

    def repeats(self, entry: Entry) -> bool:
        return any(map(self.is_subtotal, entry.values))

    def _note(self, text: str) -> None:
        self.hold(text, "may give a start, and names no order")
