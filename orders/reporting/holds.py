"""Why orders are held, in a few words for each cause, and what lifts each hold."""

from typing import NamedTuple

from orders.models import Tally
from orders.state.tallies import Chart

_BY_HAND = "Check it by hand, and close it with your conclusion."
_REVISE = "Return it to the seller for a revision."
_EITHER = "If the order is wrong, return it to the seller. If the record is, load the right one with load_records."


class Cause(NamedTuple):
    name: str
    next_step: str


def _load(what: str) -> str:
    return f"Load {what} with load_records. The order is then checked again."


CAUSES = {
    "held-kind": Cause("The kind is in doubt", "Correct the reading on the order's page."),
    "held-start": Cause("The effective start is in doubt", "Correct the reading, or load the provisioning date."),
    "held-no-term": Cause("No term on record", _load("the agreement's subscription")),
    "held-term-not-stored": Cause("No stored term covers the order", _load("the renewal")),
    "held-printed-price": Cause("The order's own prices differ from the records", _load("the agreement's schedule")),
    "held-no-schedule": Cause("No prices on record", _load("a schedule or price book")),
    "held-sku": Cause("The SKU is not on record", _load("its row of the schedule or price book")),
    "held-no-basis": Cause("No price to compare with", _load("the missing price, discount or holding")),
    "held-price-book": Cause("Several price books could apply", _load("clauses that name the price book")),
    "held-convention": Cause("The convention is not known", _load("clauses that name the convention")),
    "held-rounding": Cause("The rounding is not known", _load("clauses that name the rounding")),
    "held-reductions": Cause("No clause on reductions", _load("clauses that say whether they are allowed")),
    "held-holding": Cause("The quantity held is not known", _load("the agreement's current holdings")),
    "held-exception": Cause("An exception cannot be applied", _load("the exception as it was approved")),
    "held-agreement-name": Cause("The agreement's name is not the stored one", _EITHER),
    "held-customer": Cause("Another customer's agreement", _EITHER),
    "held-other-customer": Cause("A customer with its own agreement", _EITHER),
    "held-provisioned-line": Cause("Provisioning names another line", _EITHER),
    "held-provisioned-order": Cause("Provisioning names nearly this order", "Load it under this order's number."),
    "held-record-differs": Cause("The printed record differs from the stored one", _EITHER),
    "held-currency": Cause("Another currency", _EITHER),
    "held-charge": Cause("The kind of charge differs from the record's", _EITHER),
    "held-period": Cause("The price period differs from the record's", _EITHER),
    "held-undated": Cause("A line has no dates", _EITHER),
    "held-order-date": Cause("The order is dated outside its term", _EITHER),
    "held-earlier-term": Cause("A line is in an earlier term", _EITHER),
    "held-precision": Cause("A figure is finer than the currency", _EITHER),
    "held-total": Cause("The total is not the sum of the lines", _REVISE),
    "held-duplicate-lines": Cause("A line number is used twice", _REVISE),
    "held-rows-disagree": Cause("The order's rows disagree", _REVISE),
    "held-quantity": Cause("The quantity is zero or not whole", _REVISE),
    "held-bundled-removal": Cause("A paid SKU is removed as if it were free", _BY_HAND),
    "held-negative": Cause("A negative price or factor", _REVISE),
    "held-type": Cause("The type does not fit the line", _REVISE),
    "held-bundle": Cause("A bundle with nothing paid for", _REVISE),
    "held-item-name": Cause("A line names two products", _REVISE),
    "held-repeated-line": Cause(
        "A line is repeated", "Ask the seller whether both are meant. If so, check it by hand."
    ),
    "held-repeated-order": Cause(
        "It repeats another order", "Ask the seller whether both are meant. If so, check it by hand."
    ),
    "held-number-clash": Cause(
        "Two orders share a number", 'Ask the seller which is meant, and upload it with "Make current".'
    ),
    "held-sources-differ": Cause(
        "The form and the export differ", "Ask the seller which is right, and to mend the other."
    ),
    "held-outdated": Cause(
        "Its quote is gone, or cannot be read",
        "Close the order if the quote is withdrawn. Otherwise have the quote corrected, and the next sync lifts this.",
    ),
    "held-unread-quote": Cause(
        "Its form can be read, but its quote cannot", "Have the quote corrected, and the next sync lifts this."
    ),
    "held-unaccounted": Cause(
        "Part of the source is not accounted for",
        "Read the quoted part. Return a charge to the seller, or name a harmless column as the hold says.",
    ),
    "held-unsure": Cause(
        "A line could not be read for certain", "Upload a clearer copy, or check the original by hand."
    ),
    "held-swap": Cause("Another line of the swap is held", "Lift the other line's hold first."),
    "held-percentage": Cause(
        "A percentage has nothing settled to be taken of",
        "Lift any other hold first. If there is none, check it by hand.",
    ),
    "held-renewal": Cause("A renewal", _BY_HAND),
    "held-evergreen": Cause("An evergreen contract", _BY_HAND),
    "held-pricing": Cause("Pricing that cannot be checked", _BY_HAND),
    "held-run": Cause("A ramp whose quantity falls", _BY_HAND),
    "held-thirteen-months": Cause("Thirteen months of a twelve-month term", _BY_HAND),
}


def cause_of(code: str) -> Cause:
    return CAUSES.get(code) or Cause(code.removeprefix("held-").replace("-", " ").capitalize(), _BY_HAND)


def holds_by_cause() -> list[tuple[str, Cause, int]]:
    """Each code that holds an order that is neither signed off nor closed, with its orders. The most common first."""
    counts = Tally.objects.filter(chart=Chart.HOLD).order_by("-orders", "key").values_list("key", "orders")
    return [(code, cause_of(code), orders) for code, orders in counts]
