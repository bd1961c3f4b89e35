class Refused(Exception):
    """Nothing was recorded. The message tells the reviewer why."""
