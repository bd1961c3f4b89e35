"""A ramp's steps as words give them, against the lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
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

    def is_later(self, lines: Sequence[Line]) -> bool:
        """Whether it is a later line's start. On the order's first day, a count may take in what was held."""
        starts = {line.service_start for line in lines if line.service_start}
        return not self.days.isdisjoint(starts) and min(starts) not in self.days


def step_in(text: str) -> Step | None:
    found = _STEP.search(text) if " to " in text else None
    days = days_meant(found["day"]) if found else None
    return Step(int(found["count"]), days) if found and days else None


def counts_in_force(lines: Sequence[Line]) -> set[Decimal]:
    """Each line's own, and what its product's lines come to on its start, with and without what was held."""
    spans: dict[str, dict[tuple[date, date], Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for line in lines:
        spans[line.sku][line.service_start or date.min, line.coterm_end or date.max] += line.quantity
    counts = set()
    for line in lines:
        day = line.service_start or date.min
        running = sum((units for (start, end), units in spans[line.sku].items() if start <= day <= end), Decimal(0))
        counts |= {count + held for count in (line.quantity, running) for held in (0, line.prior_quantity or 0)}
    return counts


def may_be_in_force(count: int, own: Collection[Decimal]) -> bool:
    """Where the lines do step up, a higher count may take in what was already held."""
    return count in own or (len(own) > 1 and count > max(own))
