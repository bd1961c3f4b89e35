from rulebook.models.limits import HouseLimits
from rulebook.models.records import Entitlement, Price, PriceSchedule, Provisioning, Record, Subscription, Term
from rulebook.models.trail import Event, Evidence, Head, StampedEvidence, Verification

__all__ = [
    "Entitlement",
    "Event",
    "Evidence",
    "Head",
    "HouseLimits",
    "Price",
    "PriceSchedule",
    "Provisioning",
    "Record",
    "StampedEvidence",
    "Subscription",
    "Term",
    "Verification",
]
