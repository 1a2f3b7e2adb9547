"""Spot checks become rows, and labels get a format of their own. What cannot be read stays as it is."""

import io
import json
from contextlib import suppress
from typing import Any
from zipfile import BadZipFile

import numpy as np
from django.db import migrations, models
from scipy import sparse

DAMAGE = BadZipFile, EOFError, LookupError, TypeError, ValueError


def fields_of(content: bytes) -> dict[str, Any]:
    """Of a dataclass as the releases stored one: a description in JSON, and the arrays that it names."""
    with np.lib.npyio.NpzFile(io.BytesIO(content)) as arrays:

        def build(node: Any) -> Any:
            if not isinstance(node, dict):
                return node
            if "array" in node:
                return arrays[node["array"]]
            *parts, shape = map(build, node["sparse"])
            return sparse.csr_array(tuple(parts), tuple(shape))

        return {name: build(node) for name, node in json.loads(arrays["layout"].tobytes())["fields"].items()}


def in_format_1(content: bytes) -> bytes:
    old, file = fields_of(content), io.BytesIO()
    labels = old["labels"]
    labels.eliminate_zeros()
    ids = {name: old[name] for name in ("document_ids", "label_ids")}
    np.savez(file, **ids, bounds=labels.indptr, columns=labels.indices)
    return file.getvalue()


def checks_in(content: bytes) -> list[dict[str, Any]]:
    old = fields_of(content)
    columns = (old[name].tolist() for name in ("document_ids", "chances", "places"))
    return [
        {"document_id": document, "chance": chance, "place": place, "answered": old["answered"]}
        for document, chance, place in zip(*columns, strict=True)
    ]


def convert(apps: Any, schema_editor: Any) -> None:
    for name in "Baseline", "Delivery":
        rows = apps.get_model("training", name).objects.filter(version=0)
        for pk in list(rows.values_list("pk", flat=True)):  # One at a time, as each may take megabytes.
            with suppress(*DAMAGE):
                rows.filter(pk=pk).update(labels=in_format_1(rows.get(pk=pk).labels), version=1)
    spot_check = apps.get_model("training", "SpotCheck")
    for row in list(apps.get_model("training", "UnreadJournal").objects.all()):
        try:
            checks = checks_in(row.journal)
        except DAMAGE:
            continue
        spot_check.objects.bulk_create([spot_check(project_id=row.pk, **check) for check in checks], 1000)
        row.delete()


class Migration(migrations.Migration):
    dependencies = [("training", "0006_lists")]

    operations = [
        migrations.AddField("baseline", "version", models.PositiveSmallIntegerField(default=0), False),
        migrations.AddField("delivery", "version", models.PositiveSmallIntegerField(default=0), False),
        migrations.RenameModel("SpotChecks", "UnreadJournal"),
        migrations.CreateModel(
            "SpotCheck",
            [
                (
                    "project",
                    models.ForeignKey(
                        "corpus.project", models.CASCADE, related_name="spot_checks", db_constraint=False
                    ),
                ),
                (
                    "document",
                    models.OneToOneField(
                        "corpus.document",
                        models.CASCADE,
                        primary_key=True,
                        serialize=False,
                        related_name="+",
                        db_constraint=False,
                    ),
                ),
                ("chance", models.FloatField()),
                ("place", models.IntegerField()),
                ("answered", models.PositiveIntegerField()),
            ],
        ),
        migrations.RunPython(convert),
    ]
