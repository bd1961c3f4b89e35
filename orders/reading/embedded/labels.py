"""The classes that both models choose among, in the order of their outputs."""

from enum import IntEnum


class KindClass(IntEnum):
    EXPANSION = 0
    NEW_PRODUCT = 1
    SILENT = 2
    UNCLEAR = 3


class StartClass(IntEnum):
    """The choices besides "these words name the day"."""

    STANDS = 0  # silent on availability, or confirms the printed start without naming a day
    VAGUE = 1


class Channel(IntEnum):
    """The encoder's outputs for each token."""

    NAMES_THE_DAY = 0
    SHOWS_KIND = 1
    IS_VAGUE = 2
