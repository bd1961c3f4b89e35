import django.db.models.deletion
from django.db import migrations, models

import rulebook.fields


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0010_review_results"),
    ]

    operations = [
        migrations.CreateModel(
            name="Original",
            fields=[
                ("id", models.BigIntegerField(editable=False, primary_key=True, serialize=False)),
                ("event_seq", models.BigIntegerField(db_index=True, editable=False)),
                ("digest", models.TextField(unique=True)),
                ("size", models.BigIntegerField()),
            ],
            options={
                "abstract": False,
                "default_permissions": ("view",),
            },
        ),
        migrations.AddField(
            model_name="revision",
            name="page_marks",
            field=rulebook.fields.JSONTextField(null=True),
        ),
        migrations.CreateModel(
            name="LaterSource",
            fields=[
                ("id", models.BigIntegerField(editable=False, primary_key=True, serialize=False)),
                ("event_seq", models.BigIntegerField(db_index=True, editable=False)),
                ("recorded_at", models.DateTimeField(editable=False)),
                ("recorded_by", models.TextField(editable=False)),
                ("order", models.TextField(db_index=True)),
                ("role", models.TextField(choices=[("form", "Form"), ("export", "Export"), ("clash", "Clash")])),
                ("order_json", models.TextField()),
                ("content_digest", models.TextField()),
                ("telling_words", rulebook.fields.JSONTextField(null=True)),
                ("source_name", models.TextField()),
                ("source_text", models.TextField()),
                ("source_digest", models.TextField()),
                ("page_marks", rulebook.fields.JSONTextField(null=True)),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="later_sources", to="orders.revision"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "abstract": False,
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="OrderKey",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("number", models.TextField()),
                ("key", models.TextField()),
                ("lines_digest", models.TextField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["key"], name="order_by_key"),
                    models.Index(fields=["lines_digest", "id"], name="order_by_lines"),
                ],
            },
        ),
        migrations.CreateModel(
            name="OriginalPart",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("digest", models.TextField()),
                ("data", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["digest", "id"], name="part_by_original")],
            },
        ),
    ]
