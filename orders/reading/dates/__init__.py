"""Finds the expressions of time in a narrative and works out, in code, which day each one names.

    >>> [m] = find_mentions("Live the Friday before the listed start.", date(2026, 3, 4), date(2026, 3, 9))
    >>> m.text, m.day
    ('the Friday before the listed start', datetime.date(2026, 3, 6))

Whether a mention is the add-on becoming available is for a reader to judge.
"""

from orders.reading.dates.mentions import Form, Mention
from orders.reading.dates.scan import find_mentions

__all__ = ["Form", "Mention", "find_mentions"]
