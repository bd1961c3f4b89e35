from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0011_sources"),
    ]

    operations = [
        migrations.AddField(
            model_name="waitingnotice",
            name="return_seq",
            field=models.BigIntegerField(null=True),
        ),
    ]
