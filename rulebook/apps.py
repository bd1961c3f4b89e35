from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RulebookConfig(AppConfig):
    name = "rulebook"
    verbose_name = "Agreements and rules"

    def ready(self) -> None:
        from rulebook.trail.guards import install_after_migrate

        post_migrate.connect(install_after_migrate, sender=self)
