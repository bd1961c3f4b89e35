from typing import Any

from django.db import migrations
from django.db.models import Q

SIGNED = r"[#№]|^\s*[Nn][OoRr]\."


def ask_for_a_rebuild(apps: Any, schema_editor: Any) -> None:
    """A number's key no longer has its sign. What is derived from the keys is rebuilt after the last migration."""
    states = apps.get_model("orders", "OrderState").objects
    if states.filter(Q(number__regex=SIGNED) | Q(agreement__regex=SIGNED)).update(disposition=""):
        apps.get_model("orders", "OrderKey").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0012_refused_notes"),
    ]

    operations = [migrations.RunPython(ask_for_a_rebuild, migrations.RunPython.noop)]
