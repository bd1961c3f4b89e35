from orders.models.checks import Check, LineCheck
from orders.models.revisions import Correction, Line, Revision, order_subject
from orders.models.state import FINISHED, OrderState, Status

__all__ = [
    "FINISHED",
    "Check",
    "Correction",
    "Line",
    "LineCheck",
    "OrderState",
    "Revision",
    "Status",
    "order_subject",
]
