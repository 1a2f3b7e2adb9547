"""Documents, and the reviews of them."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from corpus.fields import LabelIdsField
from corpus.models.imports import Import
from corpus.models.projects import Project


class StampingDocuments(models.QuerySet["Document"]):
    def update(self, **fields: Any) -> int:
        return super().update(**fields, **{"changed_at": timezone.now()} if "labels" in fields else {})


class Document(models.Model):
    class Source(models.TextChoices):
        """Where the final labels come from."""

        EXAMPLE = "example"
        REVIEW = "review"
        BULK = "bulk"  # A lead gave them to many documents at once.
        SUGGESTION = "suggestion"

    # Null, as on its reviews, while it is withdrawn: it was reviewed, and no imported file holds it any more.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", db_index=False)
    upload = models.ForeignKey(Import, models.CASCADE, related_name="documents")  # The oldest that holds it.
    key = models.TextField()  # The id in the user's file.
    # That id, where several documents have it and this one's key has gained a suffix.
    shared_id = models.TextField(null=True)  # noqa: DJ001
    has_id = models.BooleanField(default=True)  # Otherwise the key was made up.

    # The trusted labels as they stand, null if there are none: the life cycle keeps these in step.
    source = models.CharField(max_length=10, choices=Source, default=Source.SUGGESTION)
    labels = LabelIdsField(null=True)
    # The newest label that existed when a review gave them. Later labels were not asked about.
    newest_label = models.BigIntegerField(null=True)
    retired_labels = LabelIdsField(null=True)  # Nor were those that were retired at the time.
    answered_at = models.DateTimeField(null=True)
    # When what an export shows of it last changed, suggestions apart. Null if not since its import.
    changed_at = models.DateTimeField(null=True)
    corrected = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    needs_second_review = models.BooleanField(default=False)

    # A duplicate takes the review of the document that stands for it, unless a person set it apart.
    original = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="copies", db_index=False)
    set_apart = models.BooleanField(default=False)

    example_labels = LabelIdsField(null=True)
    answer_key = LabelIdsField(null=True)
    # The newest label that existed when the example's labels came, if that is not its import's.
    example_newest_label = models.BigIntegerField(null=True)
    doi = models.TextField(blank=True)
    text_hash = models.BigIntegerField(default=0)  # Finds the document for a row that has no id.
    metadata = models.JSONField(default=dict)
    text = models.TextField()

    objects = StampingDocuments.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_document_an_id")]
        indexes = [
            models.Index(fields=["project", "source", "id"], name="documents_by_source"),
            models.Index(fields=["original"], condition=models.Q(original__isnull=False), name="duplicates"),
            models.Index(fields=["project"], condition=models.Q(disputed=True), name="disputed_documents"),
            models.Index(fields=["text_hash"], name="documents_by_text"),
            models.Index(
                fields=["shared_id"], condition=models.Q(shared_id__isnull=False), name="shared_ids"
            ),
            models.Index(fields=["doi"], condition=models.Q(doi__gt=""), name="documents_by_doi"),
        ]

    @property
    def is_example(self) -> bool:
        return self.example_labels is not None

    @property
    def is_unread(self) -> bool:
        """Whether no person's reading stands behind its labels."""
        return self.source in (self.Source.SUGGESTION, self.Source.BULK)


class Review(models.Model):
    """One person's answer on one document, with what they saw. Appended, never overwritten."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        AUDIT = "audit"
        RULING = "ruling"  # A lead's last word: only another ruling changes it.
        SIMULATED = "simulated"  # Copied from a practice project's answer key.

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="reviews")
    document = models.ForeignKey(Document, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REVIEW)
    batch = models.CharField(max_length=40, blank=True)  # What asked for it, such as "audit:3".
    labels = LabelIdsField()
    newest_label = models.BigIntegerField()
    retired_labels = LabelIdsField(null=True)
    note = models.TextField(blank=True)
    reason = models.TextField(blank=True)  # Why it was excluded. Neither learnt nor scored.
    breaks_guess = models.BooleanField(default=False)  # Several labels, or none, in a guessed single choice.
    copy_of = models.BigIntegerField(null=True)  # The document that stood for this one until then.
    text_read = models.TextField(null=True)  # noqa: DJ001  Kept once an import replaces the document's text.

    suggestion = LabelIdsField(null=True)
    run_id = models.BigIntegerField(null=True)
    blind = models.BooleanField(default=False)  # Outside an audit, `suggestion` is the one that was hidden.
    seconds = models.FloatField(null=True)

    request_key = models.UUIDField(null=True, unique=True)  # Lets a browser send a save twice.
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["reviewer", "project", "id"], name="reviews_by_reviewer"),
            models.Index(
                fields=["project"], condition=models.Q(breaks_guess=True), name="reviews_against_guess"
            ),
        ]

    @property
    def is_ruling(self) -> bool:
        return self.kind == self.Kind.RULING

    @property
    def answers_audit(self) -> bool:
        return self.blind and self.suggestion is None
