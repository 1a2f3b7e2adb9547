from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.training.models import measure_name
from corpus.models import Project, Review


class Audit(models.Model):
    """Never deleted, however it ends: trying until one passes must show."""

    class State(models.TextChoices):
        DRAWING = "drawing"
        LABELLING = "labelling"
        DONE = "done"
        ABANDONED = "abandoned"

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.DRAWING)
    size = models.PositiveIntegerField()
    seed = models.PositiveBigIntegerField()
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)

    # What was frozen. `labels` has [id, name] for each column of the design, `sample` the id for each row.
    frozen_at = models.DateTimeField(null=True)
    average = models.CharField(max_length=5)
    beta = models.FloatField()
    labels = models.JSONField(default=list)
    document_count = models.PositiveIntegerField(default=0)
    pool_count = models.PositiveIntegerField(default=0)
    answered_count = models.PositiveIntegerField(default=0)  # Of the pool, those that had a person's labels.
    sample = models.JSONField(default=list)
    design = models.BinaryField(default=b"")
    export = models.FileField(max_length=300, blank=True)  # JSON Lines, gzipped.
    checksum = models.CharField(max_length=64, blank=True)  # SHA-256 of the export as it is downloaded.

    ended_at = models.DateTimeField(null=True)
    result = models.JSONField(null=True)
    why_abandoned = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_audit_a_number")]

    @property
    def batch(self) -> str:
        return f"audit:{self.number}"

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def name(self) -> str:
        return measure_name(self.average, self.beta, len(self.labels))

    @property
    def answers(self) -> models.QuerySet[Review]:
        return Review.objects.filter(document__in=self.sample, batch=self.batch, withdrawn_at=None)

    @property
    def labelled(self) -> int:
        return self.size if self.state == self.State.DONE else self.answers.count()


OPEN = (Audit.State.DRAWING, Audit.State.LABELLING)


class Proposal(models.Model):
    """Sizes for the precisions on offer, as the project stood when they were worked out."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveIntegerField()
    reviewed_count = models.PositiveIntegerField()
    sizes = models.JSONField()  # [{"margin", "size", "below"}], smallest size first
