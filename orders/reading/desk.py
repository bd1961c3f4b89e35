"""The reader that this desk's checks use."""

from django.conf import settings

from orders.models import Ratification
from orders.reading import get_reader
from orders.reading.base import Reader
from orders.reading.recognizers.applying import TaughtReader
from orders.reading.recognizers.stored import recognizer_of


def desk_reader(name: str = "") -> Reader:
    """The named reader, or else COTERM_READER's, with the ratified recognizers. Raises ReaderUnavailable."""
    name = name or settings.COTERM_READER
    latest = None if name == "columns" else Ratification.objects.last()
    if latest is None or not latest.members:
        return get_reader(name)
    recognizers = [recognizer_of(each) for each in latest.proposals()]
    if name == "cascade":  # taught before the model is asked, so that what a recognizer settles is not bought
        from orders.reading.model.readers import CascadeReader

        return CascadeReader(TaughtReader(get_reader("embedded"), recognizers, latest.recognizer_set))
    return TaughtReader(get_reader(name), recognizers, latest.recognizer_set)
