from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class CotermSiteConfig(AppConfig):
    name = "cotermsite"

    def ready(self) -> None:
        from cotermsite.access import events, roles

        events.connect()
        post_migrate.connect(roles.create_roles, sender=apps.get_app_config("auth"))
