from django.db import models
from django.utils import timezone

from annotator.jobs.kinds import KINDS
from corpus.models import Project


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(max_length=10)
    # Of the jobs with one key, only one runs at a time.
    key = models.CharField(max_length=200)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0.0)
    error = models.TextField(blank=True)
    worker = models.CharField(max_length=200, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=models.Q(state="running"), name="one_running_a_key"
            )
        ]
        indexes = [
            models.Index(fields=["state", "lane"], name="jobs_by_state"),
            models.Index(fields=["project", "state"], name="jobs_by_project"),
        ]

    @property
    def title(self) -> str:
        return KINDS[self.kind].title if self.kind in KINDS else self.kind  # Until a worker has tidied up.

    @property
    def seconds(self) -> float | None:
        start, end = self.started_at, self.finished_at
        return (end - start).total_seconds() if start and end else None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)


class Worker(models.Model):
    """A worker's heartbeat, which also stands for the jobs that it runs."""

    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()
    has_broker = models.BooleanField(default=True)
