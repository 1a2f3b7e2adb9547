"""A file is more rows or a correction, exports are remembered, and a review keeps a text that is replaced."""

from itertools import pairwise
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import corpus.fields


def upgrade(apps: Any, _: Any) -> None:
    apps.get_model("corpus", "Import").objects.filter(replaces_texts=True).update(rows_are="correction")
    rows = apps.get_model("corpus", "ImportedRow").objects.filter(upload__state="done")
    reviews = apps.get_model("corpus", "Review").objects.filter(text_read=None)
    for pk in set(rows.exclude(text=None).values_list("document", flat=True)):
        versions = rows.filter(document=pk).order_by("pk").values_list("text", "upload__finished_at")
        for (text, _), (_, replaced_at) in pairwise(versions):
            reviews.filter(document=pk, created_at__lt=replaced_at).update(text_read=text)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0010_blind_cards"),
    ]

    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changes", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="shared_id",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="rows_are",
            field=models.CharField(
                blank=True, choices=[("more", "More"), ("correction", "Correction")], max_length=10
            ),
        ),
        migrations.AddField(
            model_name="importedrow",
            name="correction",
            field=corpus.fields.LabelIdsField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="text_read",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("shared_id__isnull", False)), fields=["shared_id"], name="shared_ids"
            ),
        ),
        migrations.AddField(
            model_name="export",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="exports", to="corpus.project"
            ),
        ),
        migrations.RunPython(upgrade, migrations.RunPython.noop),
        migrations.RemoveField(model_name="import", name="replaces_texts"),
    ]
