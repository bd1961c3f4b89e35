from django.apps import AppConfig
from django.core import checks


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        from orders.auditing.cap_check import check_cap
        from orders.jobs.rechecks import queue_rechecks
        from rulebook.records import records_changed

        checks.register(check_cap)
        records_changed.connect(queue_rechecks)
