"""A mapping file that has read a vendor's form is kept in the trail, and tried on every later form."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from orders.intake import IntakeOptions
from orders.intake.drafts import Draft, IntakeItem
from rulebook.models import Event
from rulebook.trail import chain
from rulebook.trail.actions import LAYOUT_TAUGHT


def taught_mappings() -> list[str]:
    """The latest first, so that a corrected mapping replaces the one before it."""
    events = Event.objects.filter(action=LAYOUT_TAUGHT).order_by("-seq").values_list("data", flat=True)
    return list(dict.fromkeys(data["mapping"] for data in events))


def with_taught(options: IntakeOptions) -> IntakeOptions:
    return replace(options, taught=taught_mappings())


def keeping_mappings(items: Iterable[IntakeItem], *, actor: str) -> Iterator[IntakeItem]:
    for item in items:
        if isinstance(item, Draft) and item.mapping and taught_mappings()[:1] != [item.mapping]:
            chain.record(LAYOUT_TAUGHT, actor=actor, data={"mapping": item.mapping, "source": item.source_name})
        yield item
