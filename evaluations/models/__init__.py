from evaluations.models.exemplars import PromotedExemplar
from evaluations.models.labels import GoldLabel
from evaluations.models.runs import Run, RunCase, RunReply, RunResult, View

__all__ = ["GoldLabel", "PromotedExemplar", "Run", "RunCase", "RunReply", "RunResult", "View"]
