from orders.models.checks import Check, LineCheck
from orders.models.review import Assignment, Closure, Comment, DisputeStep, SignOff
from orders.models.revisions import Correction, Line, Revision, order_subject
from orders.models.state import (
    FINISHED,
    TO_REVIEW,
    VERDICT_BITS,
    WITH_SELLER,
    OrderState,
    Outcome,
    SearchWord,
    Status,
    Tally,
)

__all__ = [
    "FINISHED",
    "TO_REVIEW",
    "VERDICT_BITS",
    "WITH_SELLER",
    "Assignment",
    "Check",
    "Closure",
    "Comment",
    "Correction",
    "DisputeStep",
    "Line",
    "LineCheck",
    "OrderState",
    "Outcome",
    "Revision",
    "SearchWord",
    "SignOff",
    "Status",
    "Tally",
    "order_subject",
]
