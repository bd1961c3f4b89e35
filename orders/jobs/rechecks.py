"""A changed record rechecks the open orders that it touches, and marks the others if their result would change."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from orders.checking.touched import touched_agreements
from orders.jobs import dispatch, queue
from orders.models import Job
from rulebook.records import KEYS_PER_QUERY


def _key(agreement: str) -> str:
    return f"recheck {agreement}"


def awaits_recheck(agreement: str) -> bool:
    """Until then a check may be stale, and a sign-off would put the order out of the recheck's reach."""
    return Job.objects.filter(key=_key(agreement)).exists()


def queue_rechecks(*, subjects: Sequence[str], actor: str, **kwargs: Any) -> None:
    """Runs in the change's own transaction, so that a crash after the commit leaves a job to be swept up."""
    ids = []
    agreements = touched_agreements(subjects)
    for at in range(0, len(agreements), KEYS_PER_QUERY):
        ids += queue.enqueue(
            [
                Job(key=_key(agreement), kind=Job.Kind.RECHECK, agreement=agreement, actor=actor)
                for agreement in agreements[at : at + KEYS_PER_QUERY]
            ]
        )
    if ids:
        transaction.on_commit(lambda: dispatch.deliver(ids))
