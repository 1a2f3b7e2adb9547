"""Suggestions move to a table of named sources, and each import gains a row for each of its documents."""

import hashlib
import re
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import corpus.fields
from corpus.formats.citations import doi_of

AT_ONCE = 1_000
RENAMED = re.compile(r"Renamed the label “(.+)” to “(.+)”")


def convert(apps: Any, editor: Any) -> None:
    Import = apps.get_model("corpus", "Import")
    Import.objects.filter(state__in=["done", "undoing"], document_count__gt=0).update(
        finished_at=models.F("created_at")
    )
    Import.objects.filter(state="done").update(finished_at=models.F("created_at"))
    for upload in Import.objects.order_by("pk"):
        fields = ("pk", "key", "text", "metadata", "imported_suggestions")
        documents, after = upload.documents.order_by("pk").values_list(*fields), 0
        while batch := list(documents.filter(pk__gt=after)[:AT_ONCE]):
            after = batch[-1][0]
            describe_documents(editor, upload, batch)
            move_suggestions(apps, upload, {row[0]: row[-1] for row in batch if row[-1] is not None})
    # An undo that was under way would have lowered the counts only at its end.
    for project in apps.get_model("corpus", "Project").objects.filter(imports__state="undoing"):
        counted = apps.get_model("corpus", "Document").objects.filter(
            project=project, upload__finished_at__isnull=False
        )
        project.document_count = counted.count()
        project.example_count = counted.exclude(example_labels=None).count()
        project.save()
    recall_former_names(apps)
    editor.connection.check_constraints()  # PostgreSQL alters no table while checks are pending.


def describe_documents(editor: Any, upload: Any, batch: list[Any]) -> None:
    facts = []
    for pk, key, text, metadata, _ in batch:
        digest = hashlib.sha256(text.encode()).digest()
        has_id = key.partition("-")[0] != digest.hex()[:16]
        facts.append((has_id, int.from_bytes(digest[:8], signed=True), doi_of(metadata, text) or "", pk))
    with editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE corpus_document SET has_id = %s, text_hash = %s, doi = %s WHERE id = %s", facts
        )
        cursor.executemany(
            "INSERT INTO corpus_importedrow (upload_id, document_id, lines) VALUES (%s, %s, '')",
            [(upload.pk, row[0]) for row in batch],
        )


def move_suggestions(apps: Any, upload: Any, given: dict[int, Any]) -> None:
    if not given:
        return
    SourceAnswer = apps.get_model("corpus", "SourceAnswer")
    source, _ = apps.get_model("corpus", "SuggestionSource").objects.get_or_create(
        project_id=upload.project_id, name=upload.layout.get("suggestion_column") or "suggestions"
    )
    answers = []
    for pk, said in given.items():
        chances = said if isinstance(said, dict) else None
        chosen = chances is None or bool(upload.layout.get("confidence_column"))
        labels = [int(label) for label in said if chosen or said[label] >= 0.5]
        answers.append(
            SourceAnswer(document_id=pk, source=source, labels=labels, chances=chances, chosen=chosen)
        )
    SourceAnswer.objects.bulk_create(answers)


def recall_former_names(apps: Any) -> None:
    """The log has every rename. It is read backwards from today's names."""
    entries = apps.get_model("corpus", "LogEntry").objects.filter(change__startswith="Renamed the label")
    for project_id in set(entries.values_list("project", flat=True)):
        labels = apps.get_model("corpus", "Label").objects.filter(project=project_id).select_related("group")
        named = {"/".join(filter(None, (label.group.name, label.name))): label for label in labels}
        for change in entries.filter(project=project_id).order_by("-pk").values_list("change", flat=True):
            if (names := RENAMED.fullmatch(change)) and (label := named.pop(names[2], None)):
                named[names[1]] = label
                label.former_names.insert(0, names[1])
                label.save(update_fields=["former_names"])


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lines", models.TextField(blank=True)),
                ("content", models.JSONField(null=True)),
                ("text", models.TextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SourceAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("labels", corpus.fields.LabelIdsField()),
                ("chances", models.JSONField(null=True)),
                ("chosen", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="SuggestionSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="doi",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="document",
            name="example_newest_label",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="document",
            name="has_id",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="document",
            name="text_hash",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="changed_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="earlier_choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="finished_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="is_stream",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="replaces_texts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="label",
            name="former_names",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="document",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpus.project",
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="hides_answer_key",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="import",
            name="state",
            field=models.CharField(
                choices=[
                    ("preview", "Preview"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("undoing", "Undoing"),
                    ("undone", "Undone"),
                ],
                default="preview",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="reviews",
                to="corpus.project",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["text_hash"], name="documents_by_text"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(condition=models.Q(("doi__gt", "")), fields=["doi"], name="documents_by_doi"),
        ),
        migrations.AddField(
            model_name="importedrow",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="corpus.document"
            ),
        ),
        migrations.AddField(
            model_name="importedrow",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="corpus.import"
            ),
        ),
        migrations.AddField(
            model_name="sourceanswer",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="source_answers",
                to="corpus.document",
            ),
        ),
        migrations.AddField(
            model_name="suggestionsource",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="corpus.project"
            ),
        ),
        migrations.AddField(
            model_name="sourceanswer",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="corpus.suggestionsource",
            ),
        ),
        migrations.AddConstraint(
            model_name="suggestionsource",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_source_a_name"),
        ),
        migrations.AddConstraint(
            model_name="sourceanswer",
            constraint=models.UniqueConstraint(fields=("document", "source"), name="one_answer_a_source"),
        ),
        migrations.RunPython(convert, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="document",
            name="imported_suggestions",
        ),
    ]
