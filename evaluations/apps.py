from typing import Any

from django.apps import AppConfig

from orders.jobs.signals import sweeping


class EvaluationsConfig(AppConfig):
    name = "evaluations"
    verbose_name = "Evaluations"

    def ready(self) -> None:
        sweeping.connect(_watch_the_board)


def _watch_the_board(**kwargs: Any) -> None:
    from evaluations.board.events import record_changes  # only now, since most commands never sweep

    record_changes()
