"""When a model reader may pay for a reply."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from enum import Enum, auto


class Buy(Enum):
    IF_NEW = auto()
    NEVER = auto()  # a line with no recorded reply is read as pending
    ALWAYS = auto()  # for measuring how often a model changes its answer


BUY = ContextVar("buy", default=Buy.IF_NEW)
# A lock that this thread holds until its last call is queued, if its calls must go out before those of others.
TURN: ContextVar[AbstractContextManager[object] | None] = ContextVar("turn", default=None)


@contextmanager
def buying(when: Buy) -> Iterator[None]:
    """Applies to every model reader used by this thread inside the block, however it is wrapped."""
    token = BUY.set(when)
    try:
        yield
    finally:
        BUY.reset(token)
