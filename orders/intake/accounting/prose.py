"""All that a text says of an order's terms, whatever its lines are. Most text repeats, so each is read once."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.accounting.claims import monthly_prices
from orders.intake.accounting.fees import Fee, fees_in
from orders.intake.accounting.instalments import Instalments, instalments_in
from orders.intake.accounting.mentions import is_mere_prose
from orders.intake.accounting.spelled import total_in_words
from orders.intake.accounting.stamps import calls_off_a_part
from orders.intake.accounting.steps import Step, step_in
from orders.intake.accounting.terms import changes_in, ends_in, minimum_in, spells_out_a_fee

_MAY_BE_SPELLED = re.compile(r"ollar|uro|ounds")


class Prose(NamedTuple):
    changes: tuple[str, ...]  # each holds the order
    calls_off_a_part: bool
    monthly_prices: set[Decimal | None]
    spells_out_a_fee: bool
    total_in_words: int | None
    minimum: Decimal | None
    step: Step | None
    fees: tuple[Fee, ...]
    ends: tuple[set[date], ...]
    instalments: tuple[Instalments, ...]


@lru_cache(maxsize=4096)
def prose_of(text: str) -> Prose | None:
    """None if it says nothing."""
    is_spelled = "undred" in text or "housand" in text
    prose = Prose(
        tuple(changes_in(text)),
        calls_off_a_part(text),
        monthly_prices(text),
        bool(_MAY_BE_SPELLED.search(text)) and spells_out_a_fee(text),
        total_in_words(text) if is_spelled else None,
        minimum_in(text),
        step_in(text),
        fees_in(text),
        tuple(ends_in(text)),
        () if is_mere_prose(text) else tuple(instalments_in(text)),
    )
    return prose if any(prose) else None
