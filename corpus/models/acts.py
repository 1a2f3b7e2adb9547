"""Labels given to many documents at once. Nobody read them, so they are kept apart from the reviews."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from corpus.fields import LabelIdsField
from corpus.models.documents import Document
from corpus.models.projects import Project


class BulkAct(models.Model):
    """Like a review, it is never rewritten: it stands, or it has been undone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="bulk_acts")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    labels = LabelIdsField()
    replaces = LabelIdsField()  # Their rivals in a single choice, which an earlier act may have given.
    newest_label = models.BigIntegerField()
    retired_labels = LabelIdsField(null=True)
    document_count = models.PositiveIntegerField()  # Duplicates included.
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class BulkMark(models.Model):
    """One document of an act. Its duplicates follow it."""

    act = models.ForeignKey(BulkAct, models.CASCADE, related_name="marks")
    document = models.ForeignKey(Document, models.CASCADE, related_name="bulk_marks")
