from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.db import models
from django.db.models import Count, Q
from django.utils import timezone

from annotator.jobs.queue import unfinished_jobs
from annotator.training.models import Delivery, measure_name
from corpus.catalog import Catalog
from corpus.models import Import, Pricing, Project, Review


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
    machine_only = models.BooleanField(default=False)  # People's answers are taken as they stand.
    # The one file that it covers, if not the whole project. The name stays if that import is undone.
    upload = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    file_name = models.TextField(blank=True)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)

    # What was frozen. `labels` has [id, name] for each column of the design, `sample` the id for each row.
    frozen_at = models.DateTimeField(null=True)
    basis = models.CharField(max_length=40, blank=True)  # As `basis_of` gave it.
    average = models.CharField(max_length=5)
    beta = models.FloatField()
    labels = models.JSONField(default=list)
    document_count = models.PositiveIntegerField(default=0)
    pool_count = models.PositiveIntegerField(default=0)
    answered_count = models.PositiveIntegerField(default=0)  # Of the pool, those that had a person's labels.
    sample = models.JSONField(default=list)
    design = models.BinaryField(default=b"")
    sources = models.BinaryField(default=b"")  # A `FrozenSources`, if the project had any.
    export = models.FileField(max_length=300, blank=True)  # JSON Lines, gzipped.
    checksum = models.CharField(max_length=64, blank=True)  # SHA-256 of the export as it is downloaded.

    ended_at = models.DateTimeField(null=True)
    result = models.JSONField(null=True)
    # The results that corrected answers have replaced, oldest first, each with its "ended_at".
    earlier_results = models.JSONField(default=list)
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
    def proviso(self) -> str:
        """Why the result is no check of people's answers, if it covers some and is none."""
        if self.machine_only and self.answered_count:
            return "It takes people’s answers as they stand, and is no check of them."
        if self.result and self.result["seen_before"]:
            return "People re-read their own answers and may repeat their slips, so it is no check of them."
        return ""

    @cached_property
    def outdated(self) -> str:
        """Why the result does not speak for the project as it is now, if it does not."""
        project = self.project
        if not self.result:
            return ""
        if any(job.arguments.get("batch") == self.batch for job in unfinished_jobs(project)):
            return "A blind answer has been corrected, and the result is being worked out again."
        if {pk for pk, _ in self.labels} != Catalog(project).labels.keys():
            return "Labels have been added, merged or retired since. It holds for the frozen labels only."
        then = (self.document_count, self.pool_count, self.average, self.beta)
        now = (*counts_of(project, self.upload)[:2], project.average, project.beta)
        if then != now or self.basis != basis_of(project, self.upload):
            return "Documents, labels, costs or method changed since. It holds for the frozen labels only."
        return ""

    @property
    def labelled(self) -> int:
        if self.state == self.State.DONE:
            return self.size
        answers = Review.objects.filter(document__in=self.sample, batch=self.batch, withdrawn_at=None)
        return answers.values("document").distinct().count()


OPEN = (Audit.State.DRAWING, Audit.State.LABELLING)


def audits_of(project: Project) -> models.QuerySet[Audit]:
    """Without their arrays, which only a job needs."""
    return project.audits.defer("design", "sources")


class Coverage(NamedTuple):
    documents: int
    pool: int
    waiting: int  # Those labelled in bulk too: nobody has read them.


def counts_of(project: Project, upload: Import | None) -> Coverage:
    if not upload:
        return Coverage(project.document_count, project.pool_count, project.unread_count)
    pool = Count("pk", filter=Q(example_labels=None) | Q(labels=None))
    unread = Count("pk", filter=Q(labels=None) | Q(source="bulk"))
    return Coverage(**upload.held_documents.aggregate(documents=Count("pk"), pool=pool, waiting=unread))


def basis_of(project: Project, upload: Import | None = None) -> str:
    """Changes with anything but reviews that changes the suggestions, of the file if one is given."""
    if delivery := upload and Delivery.objects.filter(upload=upload).values_list("pk", flat=True).first():
        return f"delivery {delivery}"
    pricing = Pricing.objects.filter(project=project, optimises_profit=True)
    return f"{project.revision}/{pricing.values_list('version', flat=True).first()}"


class Proposal(models.Model):
    """Sizes for the precisions on offer, as the project stood when they were worked out."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    upload_id = models.BigIntegerField(null=True)
    revision = models.PositiveIntegerField()
    pool_count = models.PositiveIntegerField(default=0)
    reviewed_count = models.PositiveIntegerField()
    sizes = models.JSONField()  # [{"machine_only", "margin", "size", "below", "exact"}], smallest size first
