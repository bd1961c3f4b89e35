"""Putting house limits in force, which only limits that pass the lint can be."""

from rulebook.engine.limits.lint import lint
from rulebook.models import HouseLimits
from rulebook.records import RECORDS_CHANGED
from rulebook.trail.chain import record, writing


def store_limits(text: str, *, source_name: str, actor: str) -> bool:
    """Whether they differ from those in force. Raises ValueError, and stores nothing, if the lint fails."""
    found = lint(text)
    if problems := found.not_understood or found.failures:
        raise ValueError("\n".join(problems))
    limits = list(dict.fromkeys(each.limit.text for each in found.limits))
    with writing():
        before = list(HouseLimits.in_force())
        if limits == before:
            return False
        change = {"model": HouseLimits._meta.label_lower, "before": {"limits": before}, "after": {"limits": limits}}
        row = HouseLimits(limits=limits, source_name=source_name, source_text=text)
        record(RECORDS_CHANGED, actor=actor, subject="limits:house", data={"changes": [change]}, rows=[row])
    return True
