"""A ramp's steps as words give them, against the lines."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from orders.intake.accounting.loose_days import days_meant
from orders.intake.values.dates import DATE
from rulebook.engine.facts import Line

_STEP = re.compile(
    r"(?i:(?:\b(?:quantity|count|seats|licen[cs]es|users) (?:will |shall )?(?:increase|rise|step|grow)|\bramp)s?"
    rf"(?: up)? to (?P<count>\d{{1,7}})(?: \w+){{0,2}}? (?:on|from) )(?P<day>{DATE})(?!\w)"
)


class Step(NamedTuple):
    units: int
    days: frozenset[date]  # that it may mean

    def has_another_count(self, lines: Sequence[Line]) -> bool:
        """On the order's first day, the count may take in what was already held."""
        starts = {line.service_start for line in lines if line.service_start}
        is_later = not self.days.isdisjoint(starts) and min(starts) not in self.days
        return is_later and self.units not in counts_in_force(lines)


def step_in(text: str) -> Step | None:
    found = _STEP.search(text) if " to " in text else None
    days = days_meant(found["day"]) if found else None
    return Step(int(found["count"]), days) if found and days else None


def counts_in_force(lines: Sequence[Line]) -> set[Decimal]:
    """Each line's own, and what its product's lines come to on its start, with and without what was held."""
    counts = set()
    for line in lines:
        day = line.service_start or date.min
        same = (each for each in lines if each.sku == line.sku)
        running = [each for each in same if (each.service_start or day) <= day <= (each.coterm_end or day)]
        for count in (line.quantity, sum((each.quantity for each in running), Decimal(0))):
            counts |= {count, count + (line.prior_quantity or 0)}
    return counts
