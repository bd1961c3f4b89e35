from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        from orders.rechecking import recheck_after_records_change
        from rulebook.records import records_changed

        records_changed.connect(recheck_after_records_change)
