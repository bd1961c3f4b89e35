from orders.models.calls import CallClaim, DailyCalls, ModelApproval, ModelCall
from orders.models.checks import Check, LineCheck
from orders.models.connections import ApiToken, NoticeCursor, SyncedGroup, SyncState, WaitingNotice
from orders.models.jobs import Job
from orders.models.recognizers import Proposal, Ratification
from orders.models.review import Assignment, Closure, Comment, DisputeStep, Mark, SignOff
from orders.models.revisions import Correction, Line, Revision, order_subject
from orders.models.sources import LaterSource, OrderKey, Original, OriginalPart
from orders.models.state import (
    FINDINGS,
    FINISHED,
    STANDING_FINDINGS,
    TO_REVIEW,
    VERDICT_BITS,
    WITH_SELLER,
    Disposition,
    OrderState,
    Outcome,
    SearchWord,
    Status,
    Tally,
)

__all__ = [
    "FINDINGS",
    "FINISHED",
    "STANDING_FINDINGS",
    "TO_REVIEW",
    "VERDICT_BITS",
    "WITH_SELLER",
    "ApiToken",
    "Assignment",
    "CallClaim",
    "Check",
    "Closure",
    "Comment",
    "Correction",
    "DailyCalls",
    "Disposition",
    "DisputeStep",
    "Job",
    "LaterSource",
    "Line",
    "LineCheck",
    "Mark",
    "ModelApproval",
    "ModelCall",
    "NoticeCursor",
    "OrderKey",
    "OrderState",
    "Original",
    "OriginalPart",
    "Outcome",
    "Proposal",
    "Ratification",
    "Revision",
    "SearchWord",
    "SignOff",
    "Status",
    "SyncState",
    "SyncedGroup",
    "Tally",
    "WaitingNotice",
    "order_subject",
]
