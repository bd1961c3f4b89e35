from rulebook.errors import CotermError


class Refused(CotermError):
    """Nothing was recorded. The message tells the reviewer why."""
