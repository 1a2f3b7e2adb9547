"""A project, its labels, its costs and its log."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Project(models.Model):
    class Purpose(models.TextChoices):
        LABEL = "label", "Label documents"
        CHECK = "check", "Check a model"
        FIND = "find", "Find the relevant documents"

    name = models.CharField(max_length=200)
    purpose = models.CharField(max_length=5, choices=Purpose, default=Purpose.LABEL)
    created_at = models.DateTimeField(default=timezone.now)
    guidelines = models.TextField(blank=True)
    keywords = models.TextField(blank=True)
    shown_columns = models.JSONField(default=list)  # Of the documents' metadata, beside the text.

    # Of a screening project: the share of the relevant documents to find, and the reasons to exclude one.
    recall = models.FloatField(default=0.95)
    exclusion_reasons = models.JSONField(default=list)

    average = models.CharField(max_length=5, default="macro")
    beta = models.FloatField(default=1.0)
    learner = models.CharField(max_length=20, default="auto")
    order = models.CharField(max_length=20, default="auto")
    uses_embeddings = models.BooleanField(default=True)
    encoder = models.TextField(blank=True)  # Empty for the one that suits the texts.
    evidence_columns = models.JSONField(default=list)  # Of the metadata, which the model reads too.
    double_review_share = models.FloatField(default=0.0)
    blind_share = models.FloatField(null=True)  # Of the cards. Null for the one that suits the purpose.

    is_practice = models.BooleanField(default=False)  # Some documents have a hidden answer key.
    is_synthetic = models.BooleanField(default=False)
    is_deleted = models.BooleanField(default=False)  # Out of everyone's reach while a job removes it.

    # Raised by every change that outdates a trained model: of documents, labels or method.
    revision = models.PositiveIntegerField(default=0)

    # For exports of changes: when a label last changed its name or meaning, and documents last went.
    relabelled_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)

    # Kept in step under the project's lock, so that no page has to count a corpus.
    document_count = models.PositiveIntegerField(default=0)
    example_count = models.PositiveIntegerField(default=0)
    reviewed_count = models.PositiveIntegerField(default=0)  # Read by a person; examples never count.
    copied_count = models.PositiveIntegerField(default=0)  # Duplicates that took their original's review.
    corrected_count = models.PositiveIntegerField(default=0)  # Reviewed, and not as suggested.
    bulk_count = models.PositiveIntegerField(default=0)  # Labelled in bulk, with their duplicates.

    @property
    def pool_count(self) -> int:
        return self.document_count - self.example_count

    @property
    def unread_count(self) -> int:
        return self.pool_count - self.reviewed_count - self.copied_count

    @property
    def waiting_count(self) -> int:
        return self.unread_count - self.bulk_count


class LabelGroup(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="groups")
    name = models.TextField(blank=True)
    single_choice = models.BooleanField(default=False)
    # Until a lead or admin confirms it, single choice is a guess, and any other answer is accepted too.
    confirmed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_group_a_name")]

    @property
    def kind(self) -> str:
        if not self.single_choice:
            return "Any number"
        return "Exactly one" if self.confirmed else "Exactly one, as guessed"


class Label(models.Model):
    """Answers hold label ids and are never rewritten: `Catalog` follows merges as it reads them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    group = models.ForeignKey(LabelGroup, models.CASCADE, related_name="labels")
    name = models.TextField()
    description = models.TextField(blank=True)
    former_names = models.JSONField(default=list)  # With their groups. A file may still use them.
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # The import that brought it. The label is held back as retired until that import is done.
    upload = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="labels")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "name"], name="one_label_a_name")]

    @property
    def full_name(self) -> str:
        return f"{self.group.name}/{self.name}" if self.group.name else self.name

    def ids_with_merged(self) -> list[int]:
        """Every id that stands for this label in a stored answer."""
        return [self.pk, *self.project.labels.filter(merged_into=self).values_list("pk", flat=True)]


class Pricing(models.Model):
    """What a project's labels are worth and what review costs."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="pricing")
    figures = (
        models.JSONField()
    )  # As in a costs file, with ids for label names so that they survive a rename.
    optimises_profit = models.BooleanField(default=True)
    version = models.PositiveIntegerField(default=0)  # Counts changes, to tell a plan that predates one.


class LogEntry(models.Model):
    """Who changed what, and when. Reviews are their own record."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="log")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    change = models.TextField()
