"""Shards become ranges of ids, in new files. What is published stays until the next training replaces it."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def forget_derived(apps: Any, schema_editor: Any) -> None:
    runs, rankings = apps.get_model("training", "Run").objects, apps.get_model("training", "Ranking").objects
    for ranking in rankings.exclude(run=None).select_related("run"):
        shards = apps.get_model("training", "StoredShard").objects.filter(pk__in=ranking.run.shard_ids)
        ranking.document_count = sum(shards.values_list("size", flat=True))
        ranking.save()
        if ranking.run.with_embeddings and shards:
            runs.filter(pk=ranking.run_id).update(embedding_model=shards[0].embedding_model or "built-in")
    runs.exclude(pk__in=rankings.exclude(run=None).values("run")).delete()
    runs.update(fitted_on=None, shard_ids=[], scored_shard_ids=[])
    apps.get_model("training", "StoredShard").objects.all().delete()
    if schema_editor.connection.vendor == "postgresql":
        # Checks that are left pending would refuse a later change of these tables in this transaction.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("training", "0001_initial")]

    operations = [
        migrations.RenameModel("Shard", "StoredShard"),
        migrations.RemoveField("storedshard", "upload"),
        migrations.AddField("storedshard", "retired", models.BooleanField(default=False)),
        migrations.AddField("run", "embedding_model", models.TextField(blank=True)),
        migrations.AddField("run", "source_ids", models.JSONField(default=list)),
        migrations.AddField("run", "document_count", models.PositiveIntegerField(default=0)),
        migrations.AddField("run", "example_count", models.PositiveIntegerField(default=0)),
        migrations.AddField("ranking", "document_count", models.PositiveIntegerField(default=0)),
        migrations.CreateModel(
            "SpotChecks",
            [
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.project",
                    ),
                ),
                ("journal", models.BinaryField()),
            ],
        ),
        migrations.RunPython(forget_derived),
        migrations.RemoveField("run", "with_embeddings"),
    ]
