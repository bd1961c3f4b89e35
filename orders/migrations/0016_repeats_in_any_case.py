from typing import Any

from django.db import migrations


def ask_for_a_rebuild(apps: Any, schema_editor: Any) -> None:
    """The digest by which a repeat is found now leaves out a narrative's case. An empty index is rebuilt afterwards."""
    apps.get_model("orders", "OrderKey").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0015_source_statements"),
    ]

    operations = [migrations.RunPython(ask_for_a_rebuild, migrations.RunPython.noop)]
