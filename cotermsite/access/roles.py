"""The ready-made groups. Each can read every page of the desk; none can manage users."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import connection

DESK_APPS = ("rulebook", "orders", "evaluations")
ROLES = {
    "importer": ("import_orders",),
    "reviewer": ("review_orders",),
    "lead": ("import_orders", "review_orders", "lead_desk", "export_pack"),
    "auditor": ("export_pack",),
}


def create_roles(**kwargs: Any) -> None:
    """Runs after each migration, and only ever adds to a group."""
    if Group._meta.db_table not in connection.introspection.table_names():
        return
    for label in DESK_APPS:
        create_permissions(apps.get_app_config(label), verbosity=0)
    permissions = list(Permission.objects.filter(content_type__app_label__in=DESK_APPS))
    grant = Group.permissions.through
    for name, extras in ROLES.items():
        group, _ = Group.objects.get_or_create(name=name)
        # In bulk, which sends no signal: a new database must have an empty trail, to be restored into.
        grant.objects.bulk_create(
            [
                grant(group=group, permission=permission)
                for permission in permissions
                if permission.codename.startswith("view_") or permission.codename in extras
            ],
            ignore_conflicts=True,
        )
