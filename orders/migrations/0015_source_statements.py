from django.db import migrations

import rulebook.fields


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0014_numbers_with_a_year"),
    ]

    operations = [
        migrations.AddField(
            model_name="latersource",
            name="statements",
            field=rulebook.fields.JSONTextField(null=True),
        ),
    ]
