import gc

from django.apps import AppConfig, apps
from django.core import checks
from django.db.models.signals import post_migrate


class CotermSiteConfig(AppConfig):
    name = "cotermsite"

    def ready(self) -> None:
        from cotermsite.access import events, roles
        from orders.api.schemas import check_replies

        # An import keeps a batch of small objects alive, and Python would walk them all after every 700 more.
        gc.set_threshold(20_000)
        checks.register(check_replies)
        events.connect()
        post_migrate.connect(roles.create_roles, sender=apps.get_app_config("auth"))
