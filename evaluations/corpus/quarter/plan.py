"""What a quarter holds, and how it is written."""

from dataclasses import dataclass
from enum import StrEnum

from rulebook.engine.conventions import ACTUAL_DAYS, CONVENTIONS, WHOLE_MONTHS
from rulebook.engine.money import ROUNDINGS

# The other two take every price as buying the same stretch, so they cannot price a monthly SKU or a ramp.
QUARTER_CONVENTIONS = tuple(name for name in CONVENTIONS if name not in (ACTUAL_DAYS, WHOLE_MONTHS))


class Style(StrEnum):
    CPQ_REPORTS = "cpq-reports"
    CPQ_API_NAMES = "cpq-api-names"
    OWN_TABLES = "own-tables"
    FIXTURE = "fixture"

    @property
    def is_cpq(self) -> bool:
        return self in (Style.CPQ_REPORTS, Style.CPQ_API_NAMES)


@dataclass(frozen=True, kw_only=True)
class QuarterPlan:
    style: Style = Style.CPQ_REPORTS
    orders: int = 35  # each deal that CPQ can export, once
    seed: int = 2026
    convention: str = "months-plus-days-365-12"
    rounding: str = "unit-half-up"

    def __post_init__(self) -> None:
        if self.orders < 1:
            raise ValueError("A quarter needs at least one order.")
        if self.convention not in QUARTER_CONVENTIONS:
            raise ValueError(f"The convention must be one of: {', '.join(QUARTER_CONVENTIONS)}.")
        if self.rounding not in ROUNDINGS:
            raise ValueError(f"The rounding must be one of: {', '.join(ROUNDINGS)}.")


SAMPLE_QUARTER = QuarterPlan()
