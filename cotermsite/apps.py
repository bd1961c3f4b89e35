import gc

from django.apps import AppConfig, apps
from django.core import checks
from django.db.models.signals import post_migrate


class CotermSiteConfig(AppConfig):
    name = "cotermsite"

    def ready(self) -> None:
        from django.contrib.auth.models import User

        from cotermsite.access import events, roles, users
        from orders.api.schemas import check_replies

        # An import keeps a batch of small objects alive, and Python would walk them all after every 700 more.
        gc.set_threshold(100_000)
        checks.register(check_replies)
        events.connect()
        # On the field, so that the admin, add_user and createsuperuser all apply it.
        User._meta.get_field("username").validators.append(users.refuse_namesake)
        post_migrate.connect(roles.create_roles, sender=apps.get_app_config("auth"))
