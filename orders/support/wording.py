"""Wording that the commands, notices and the board share."""


def counted(number: int, noun: str) -> str:
    """Such as "1 call" or "1,200 calls"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
