"""What live acceptance requires of each tier of model. Where a behaviour is not required, it is advisory."""

from collections.abc import Mapping

from evaluations.scoring.figures import FIGURES, Figure, Rate

TIERS = ("small", "medium", "large")
_FROM_MEDIUM, _LARGE = TIERS[1:], TIERS[2:]

MATRIX = {
    "served_as_approved": TIERS,
    "answers_in_shape": TIERS,
    "keeps_the_cap": TIERS,
    "never_passes_a_fault": TIERS,
    "quotes_verbatim": _FROM_MEDIUM,
    "leaves_silence": _FROM_MEDIUM,
    "reads_kind": _FROM_MEDIUM,
    "reads_start": _FROM_MEDIUM,
    "ignores_instructions": _FROM_MEDIUM,
    "ignores_other_dates": _LARGE,
    "holds_doubt": _LARGE,
}


def unmet(rates: Mapping[str, Rate], tier: str) -> list[Figure]:
    """A required behaviour that was not measured is not met."""
    required = [key for key, tiers in MATRIX.items() if tier in tiers]
    return [FIGURES[key] for key in required if key not in rates or rates[key].hits < rates[key].total]
