"""The verdicts, in one table. Each version of the rulebook says when a line gets one."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    TERM_NOT_COTERMINOUS = "TERM-NOT-COTERMINOUS"
    ADDON_OUTSIDE_TERM = "ADDON-OUTSIDE-TERM"
    UNIT_PRICE_NOT_CONTRACTED = "UNIT-PRICE-NOT-CONTRACTED"
    PRORATION_MISCOMPUTED = "PRORATION-MISCOMPUTED"
    EXTENDED_AMOUNT_WRONG = "EXTENDED-AMOUNT-WRONG"
    REDUCTION_NOT_PERMITTED = "REDUCTION-NOT-PERMITTED"
    TIES = "TIES"


class Failure(NamedTuple):
    rule: str
    term: str  # of the agreement
    name: str  # for lists and charts
    bit: int  # stored in the order list, so never reused
    in_full: bool = False  # the line's whole amount is at issue


FAILURES = {
    Verdict.TERM_NOT_COTERMINOUS: Failure("C-2", "coterm-clause", "Not coterminous", 1, in_full=True),
    Verdict.ADDON_OUTSIDE_TERM: Failure("C-3", "term-record", "Outside the term", 2, in_full=True),
    Verdict.UNIT_PRICE_NOT_CONTRACTED: Failure("C-4", "price-basis", "Unit price", 4),
    Verdict.PRORATION_MISCOMPUTED: Failure("C-5", "proration-method", "Proration", 8),
    Verdict.EXTENDED_AMOUNT_WRONG: Failure("C-6", "line-arithmetic", "Extended amount", 16),
    Verdict.REDUCTION_NOT_PERMITTED: Failure("C-11", "reduction-clause", "Reduction", 32, in_full=True),
}
AGREEMENT_TERMS = {verdict: failure.term for verdict, failure in FAILURES.items()} | {Verdict.TIES: "none"}
AT_ISSUE_IN_FULL = frozenset(verdict for verdict, failure in FAILURES.items() if failure.in_full)
