"""Running a reader over a corpus. It never writes to an order, and never sees a reviewer's correction."""

from rulebook.errors import CotermError


class CannotRun(CotermError):
    """The message says what to change."""
