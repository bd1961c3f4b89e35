from rulebook.errors import CotermError


class TrailError(CotermError):
    """The trail cannot be written to, so the change that needed it was not made."""
