class CotermError(Exception):
    """The base of every error that Coterm raises on purpose. Its text is written for the person who will see it."""
