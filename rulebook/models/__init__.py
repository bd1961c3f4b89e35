from rulebook.models.clauses import ApprovedException, Clauses
from rulebook.models.limits import HouseLimits
from rulebook.models.price_books import ContractedPrice, PriceBookEntry, Tier
from rulebook.models.records import Entitlement, Price, PriceSchedule, Provisioning, Record, Subscription, Term
from rulebook.models.trail import Event, Evidence, Head, StampedEvidence, Verification

__all__ = [
    "ApprovedException",
    "Clauses",
    "ContractedPrice",
    "Entitlement",
    "Event",
    "Evidence",
    "Head",
    "HouseLimits",
    "Price",
    "PriceBookEntry",
    "PriceSchedule",
    "Provisioning",
    "Record",
    "StampedEvidence",
    "Subscription",
    "Term",
    "Tier",
    "Verification",
]
