class TrailError(Exception):
    """The trail cannot be written to, so the change that needed it was not made."""
