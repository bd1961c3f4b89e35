"""The period that a source says its prices buy."""

from collections.abc import Collection
from dataclasses import replace

from orders.intake.accounting.claims import period_given
from orders.intake.accounting.findings import Findings, shown
from orders.intake.accounting.reasons import NO_CHARGE
from rulebook.engine.facts import Line, Order


class PricePeriods(Findings):
    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._periods: dict[tuple[int, int | None], str] = {}  # the months that prices buy, and whose row, if one's

    def period(self, text: str, line: Line | None = None) -> None:
        """The text may say what period the price of this line buys, or of every line."""
        if months := period_given(text):
            self._periods.setdefault((months, line.source_row if line else None), text)

    def date_the_prices(self, already_read: Collection[str] = ()) -> None:
        """A line that gives no period for its price takes the stated one, so that it is compared with the record's."""
        for (months, row), text in self._periods.items():
            if text in already_read:
                continue
            lines = list(self.order.lines)
            for at, line in enumerate(lines):
                if line.service_start and row in (None, line.source_row):
                    if line.price_period_months not in (None, months):
                        self.hold(text, "is another period than the line's price buys")
                    lines[at] = replace(line, price_period_months=line.price_period_months or months)
            self.order = replace(self.order, lines=tuple(lines))
            if self._aside.get(shown(text), NO_CHARGE) == NO_CHARGE:
                self._aside[shown(text)] = "it gives the period that a price buys"
