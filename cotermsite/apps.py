import gc

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class CotermSiteConfig(AppConfig):
    name = "cotermsite"

    def ready(self) -> None:
        from cotermsite.access import events, roles

        # An import keeps a batch of small objects alive, and Python would walk them all after every 700 more.
        gc.set_threshold(20_000)
        events.connect()
        post_migrate.connect(roles.create_roles, sender=apps.get_app_config("auth"))
