"""Pages for the records, the rulebook and the trail. None of them can write."""

from rulebook.admin import limits, records, trail

__all__ = ["limits", "records", "trail"]
