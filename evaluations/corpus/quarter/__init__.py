"""A seeded generator of a whole quarter: every kind of deal, with its records, as a desk would export them."""

from evaluations.corpus.quarter.files import write_quarter
from evaluations.corpus.quarter.plan import SAMPLE_QUARTER, QuarterPlan, Style
from evaluations.corpus.quarter.planting import PlantedDeal, generate_quarter

__all__ = ["SAMPLE_QUARTER", "PlantedDeal", "QuarterPlan", "Style", "generate_quarter", "write_quarter"]
