"""What each file, and each other model, said of a document."""

from django.db import models

from corpus.fields import LabelIdsField
from corpus.models.documents import Document
from corpus.models.imports import Import
from corpus.models.projects import Project


class ImportedRow(models.Model):
    """One import's hold on one document. A document's imported fields follow from its rows, oldest first."""

    upload = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    document = models.ForeignKey(Document, models.CASCADE, related_name="rows")
    lines = models.TextField(blank=True)  # Where it is in the file: numbers with spaces between them.
    # Each is null while it equals what the document holds, so that most rows store nothing twice.
    content = models.JSONField(null=True)  # A `corpus.importing.content.Content`, without its text.
    text = models.TextField(null=True)  # noqa: DJ001
    correction = LabelIdsField(null=True)  # What a person put in place of the labels in an export of ours.


class SuggestionSource(models.Model):
    """A named model whose suggestions were imported or asked for."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_source_a_name")]


class SourceAnswer(models.Model):
    """A source's latest answer on a document."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="source_answers", db_index=False)
    source = models.ForeignKey(SuggestionSource, models.CASCADE, related_name="answers")
    labels = LabelIdsField()
    chances = models.JSONField(null=True)  # {label id: probability}, if it gave any.
    # The model chose `labels`, whatever its confidence. Otherwise they are those of at least even chances.
    chosen = models.BooleanField(default=True)
    paid = models.BooleanField(default=False)  # It repeats a `PaidAnswer`, and no file holds it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "source"], name="one_answer_a_source")]


class PaidAnswer(models.Model):
    """What an LLM said of a text when asked. It outlives the document, so that no text is paid for twice."""

    source = models.ForeignKey(SuggestionSource, models.CASCADE, related_name="paid_answers", db_index=False)
    text_hash = models.BigIntegerField()
    labels = LabelIdsField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "text_hash"], name="one_paid_answer_a_text")]
