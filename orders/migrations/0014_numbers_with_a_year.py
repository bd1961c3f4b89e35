from typing import Any

from django.db import migrations
from django.db.models import Q

REKEYED = r"20[2-3][0-9]{3}|(^|\s)[Nn][OoRr]"


def ask_for_a_rebuild(apps: Any, schema_editor: Any) -> None:
    """A key now parts a year from a serial, and drops any "No.". What is derived from keys is rebuilt afterwards."""
    states = apps.get_model("orders", "OrderState").objects
    if states.filter(Q(number__regex=REKEYED) | Q(agreement__regex=REKEYED)).update(disposition=""):
        apps.get_model("orders", "OrderKey").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0013_number_signs"),
    ]

    operations = [migrations.RunPython(ask_for_a_rebuild, migrations.RunPython.noop)]
