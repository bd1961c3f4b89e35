from evaluations.models.labels import GoldLabel

__all__ = ["GoldLabel"]
