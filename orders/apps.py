from django.apps import AppConfig
from django.core import checks
from django.db.models.signals import post_migrate


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        from orders.auditing.cap_check import check_cap
        from orders.jobs.rechecks import queue_rechecks
        from orders.state.rebuilding import rebuild_after_migrate
        from rulebook.records import records_changed

        checks.register(check_cap)
        post_migrate.connect(rebuild_after_migrate, sender=self)
        records_changed.connect(queue_rechecks)
