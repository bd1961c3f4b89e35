"""What a server checks before it takes requests."""

from contextlib import closing, suppress

from django.core.exceptions import ImproperlyConfigured
from django.db import Error, connection

from rulebook.models import Head
from rulebook.trail.chain import WRONG_KEY, seal_of


def require_the_trail_key() -> None:
    """With another key nobody could sign in. A database that is away or not migrated is left to the probes."""
    head = None
    with suppress(Error), closing(connection):
        head = Head.objects.first()
    if head and head.seal != seal_of(head.seq, head.mac):
        raise ImproperlyConfigured(WRONG_KEY)
