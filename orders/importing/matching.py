"""What a vendor's form leaves to the records: its agreement, its SKUs and the order of its dates."""

from collections.abc import Iterable, Iterator

from orders.intake.drafts import IntakeItem


def matched(items: Iterable[IntakeItem]) -> Iterator[IntakeItem]:
    yield from items
