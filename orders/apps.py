from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        from orders.jobs.rechecks import queue_rechecks
        from rulebook.records import records_changed

        records_changed.connect(queue_rechecks)
