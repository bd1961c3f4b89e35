"""Running a reader over a corpus. It never writes to an order, and never sees a reviewer's correction."""


class CannotRun(Exception):
    """The message says what to change."""
