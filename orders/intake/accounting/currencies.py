"""The currencies that a source states, against the lines' own."""

import re
from dataclasses import replace

from orders.intake.accounting.findings import Findings, shown
from orders.intake.accounting.reasons import NO_CHARGE
from orders.intake.accounting.stated_currencies import currencies_chosen, currencies_in
from orders.intake.values.figures import common_currency
from rulebook.engine.facts import Order

_CONVERTED = re.compile(r"(?i)\b(?:display|convert|corporate|report(?:ing)? currency)|^[-$%\s]+$")  # or a row of units


class Currencies(Findings):
    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._currencies: dict[tuple[str, ...], str] = {}  # likewise; the order's is one of each tuple
        self._displayed: dict[tuple[str, ...], str] = {}  # a report's, which gives way to a line's own

    def currency(self, currency: str, text: str) -> None:
        """The text says that the order is in this currency."""
        if currency:
            self._currencies.setdefault((currency,), text)

    def stated_currency(self, text: str, *, is_heading: bool) -> None:
        if named := currencies_in(text, is_heading=is_heading):
            for choices in currencies_chosen(text, named) if len(named) > 1 else (named,):
                (self._displayed if _CONVERTED.search(text) else self._currencies).setdefault(choices, text)

    def _in_stated_currency(self, order: Order) -> Order:
        """A line that prints no currency takes the stated one, so that it is compared with the record's."""
        lines = order.lines
        displayed = {} if all(line.currency for line in lines) else self._displayed
        for named, text in (self._currencies | displayed).items():
            if (one := common_currency(*named)) is None:
                if not all(line.currency and any(common_currency(line.currency, c) for c in named) for line in lines):
                    self.hold(text, "names several currencies, and the lines do not say which is theirs")
            elif all(common_currency(line.currency, one) for line in lines):
                if any(common_currency(line.currency, one) != line.currency for line in lines):
                    lines = tuple(replace(line, currency=common_currency(line.currency, one) or "") for line in lines)
                if self._aside.get(shown(text)) == NO_CHARGE:
                    self._aside[shown(text)] = "it gives the order's currency"
            else:
                self.hold(text, "is in another currency than the lines")
        return order if lines is order.lines else replace(order, lines=lines)
