from evaluations.models.exemplars import PromotedExemplar
from evaluations.models.labels import GoldLabel

__all__ = ["GoldLabel", "PromotedExemplar"]
