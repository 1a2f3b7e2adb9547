"""The files that documents came in, and went out in."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone

from corpus.models.projects import Project

if TYPE_CHECKING:
    from corpus.models.documents import Document


class Import(models.Model):
    """One uploaded file. Its documents count only once it is done, so nobody sees half an import."""

    class State(models.TextChoices):
        PREVIEW = "preview"
        RUNNING = "running"
        DONE = "done"
        UNDOING = "undoing"
        UNDONE = "undone"  # Listed nowhere. It only keeps the reviewed documents that were withdrawn.

    class RowsAre(models.TextChoices):
        MORE = "more"
        CORRECTION = "correction"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)  # From then on the project's counts include its documents.
    is_stream = models.BooleanField(default=False)  # Not a file: all the rows that were sent to the API.
    file_name = models.TextField()
    file = models.FileField(max_length=300)
    checksum = models.CharField(max_length=64, blank=True)
    layout = models.JSONField(default=dict)
    choices = models.JSONField(
        default=dict
    )  # The layout's fields that the admin chose. The rest are guesses.
    id_prefix = models.TextField(blank=True)
    hides_answer_key = models.BooleanField(default=False)
    rows_are = models.CharField(max_length=10, choices=RowsAre, blank=True)  # Blank: its overlap decides.
    # Group name to single choice or not, as the admin confirmed it. Other groups are guessed.
    single_choice = models.JSONField(default=dict)
    # Group name to [single_choice, confirmed] as they were before that, for an undo.
    earlier_choices = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    document_count = models.PositiveIntegerField(default=0)
    example_count = models.PositiveIntegerField(default=0)
    changed_count = models.PositiveIntegerField(default=0)  # Rows that changed a document.
    known_count = models.PositiveIntegerField(default=0)  # Rows that the project already had as they are.
    clash_count = models.PositiveIntegerField(default=0)  # Bad rows whose id the project already had.
    bad_row_count = models.PositiveIntegerField(default=0)
    bad_rows = models.JSONField(default=list)  # The first ones, each {"line", "cause"}.
    notes = models.JSONField(default=list)
    metadata_columns = models.JSONField(default=list)
    newest_label = models.BigIntegerField(default=0)  # Its examples say nothing of later labels.

    @property
    def held_documents(self) -> "models.QuerySet[Document]":
        """Those that it has a row for. `documents` leaves out any that an earlier file had."""
        return self.documents.model.objects.filter(pk__in=self.rows.values("document"))


class Export(models.Model):
    """What an export held, so that a person's changes to it can be told from suggestions that are stale."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    created_at = models.DateTimeField(default=timezone.now)
    changes = models.BinaryField()  # The rows that differ from the exports before: see `corpus.exported`.
