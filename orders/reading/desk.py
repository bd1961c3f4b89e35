"""The reader that this desk's checks use."""

from django.conf import settings

from orders.reading import get_reader
from orders.reading.base import Reader


def desk_reader(name: str = "") -> Reader:
    """The named reader, or else COTERM_READER's. Raises ReaderUnavailable."""
    return get_reader(name or settings.COTERM_READER)
