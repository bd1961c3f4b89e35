"""A seeded generator of order forms, their records and their gold labels."""

from evaluations.corpus.files import differences, write_corpus
from evaluations.corpus.plan import SAMPLE, SAMPLE_MIX, Family, Plan
from evaluations.corpus.planting import PlantedOrder, generate

__all__ = ["SAMPLE", "SAMPLE_MIX", "Family", "Plan", "PlantedOrder", "differences", "generate", "write_corpus"]
