"""An amount in a note holds the order, whatever its sentence's tone, unless its clause says whose it is."""

import pytest

from tests.orders.intake.sources import outcomes
from tests.orders.intake.test_contradictions import a_form, in_column

PLACES = {
    "a narrative": lambda text: in_column("narrative", text),
    "a column of notes": lambda text: in_column("Notes", text),
    "a form's notes": lambda text: ("a.txt", a_form(notes=text)),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "Minimum order charge $1,500 applies.",
        "Dana said they could have them for $175 each.",
        "They were told $150 per user on the call.",
        "If they go live, rollout is $500.",
        "We can take $100 off for the delay.",
        "The customer had us throw in a kit, $300.",
        "ARR goes to $22,000, and we shook on $180 a head.",
        "Went live late, so they get $200 back.",
        "Prices are capped at $190 for this account.",
        "Includes a $400 visit by our engineer.",
        "Should have come to about $600 when we did the sums.",
    ],
)
def test_an_amount_that_is_not_explained_holds(place, text):
    assert outcomes(*PLACES[place](text)) == {"A-101": "held"}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "Dana said they could have them for $200 each.",
        "ARR goes to $22,000, and we shook on $200 a head.",
        "Their budget is $5,000 for the year.",
        "Last year they were told $150 per user.",
        "Storage beyond the plan is $0.04 per GB.",
        "Plans start from $29.",
        "1 × Platform (Tier 1 at $1,200.00 / year)",
    ],
)
def test_one_that_is_the_orders_own_or_is_explained_passes(place, text):
    assert outcomes(*PLACES[place](text)) == {"A-101": "PASS"}
