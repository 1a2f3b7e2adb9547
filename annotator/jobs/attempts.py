"""One go at a job: claiming it, running it, and recording how it ended."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job
from annotator.server.outages import DATABASE_AWAY, FILES_AWAY, FilesAway, describe_outage
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
PROGRESS_SECONDS = 0.5
WAIT_FOR_FILES = timedelta(seconds=10)
# A worker whose whole machine is paused must not keep the project's lock for good.
LET_GO = "SET LOCAL idle_in_transaction_session_timeout = '60s'"


class Superseded(Exception):
    """The job was cancelled, or given to another worker."""


class Attempt:
    """What a handler gets. Its writes count only while the job is still this attempt's."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    @property
    def project(self) -> Project:
        assert self.job.project, "This kind of job belongs to a project."
        return self.job.project

    @property
    def row(self) -> QuerySet[Job]:
        job = self.job
        return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, started_at=job.started_at)

    def report(self, progress: float) -> None:
        if time.monotonic() - self._reported_at > PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            if not self.row.update(progress=progress):
                raise Superseded

    @contextmanager
    def writing(self) -> Iterator[Project]:
        """The project's lock, for a step on the way."""
        with locked(self.project.pk) as project:
            if connection.vendor == "postgresql":
                connection.cursor().execute(LET_GO)
            if not self.row.select_for_update().exists():
                raise Superseded
            yield project

    @contextmanager
    def finishing(self) -> Iterator[Project]:
        """The project's lock, for the result: it is stored if and only if the job is marked as done."""
        with self.writing() as project:
            self.end(Job.State.DONE)
            yield project

    def postpone(self, seconds: float) -> None:
        """Gives up the job's place. It starts again after that long, and this attempt does not count."""
        due_at = timezone.now() + timedelta(seconds=seconds)
        self.row.update(state=Job.State.QUEUED, attempt=0, error="", due_at=due_at)

    def end(self, state: Job.State, error: str = "") -> None:
        progress = 1.0 if state == Job.State.DONE else F("progress")
        self.row.update(state=state, error=error, progress=progress, finished_at=timezone.now())


def claim(job_id: int, worker: str) -> Attempt | None:
    """None if another worker was first, or a job with the same key is running."""
    try:
        with transaction.atomic():
            won = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
                state=Job.State.RUNNING,
                attempt=F("attempt") + 1,
                worker=worker,
                started_at=timezone.now(),
            )
            return Attempt(Job.objects.get(pk=job_id)) if won else None
    except IntegrityError:
        return None


def execute(attempt: Attempt) -> None:
    job = attempt.job
    try:
        import_string(KINDS[job.kind].handler)(attempt, **job.arguments)
    except (Superseded, Project.DoesNotExist):
        attempt.end(Job.State.CANCELLED)
    except Refusal as refusal:
        attempt.end(Job.State.FAILED, str(refusal))
    except FilesAway as error:
        # However long the outage lasts, it is not the job's fault, and uses up none of its attempts.
        if job.error != FILES_AWAY:
            logger.warning("Job %s (%s) waits: %s", job.pk, job.kind, error)
        due_at = timezone.now() + WAIT_FOR_FILES
        attempt.row.update(state=Job.State.QUEUED, attempt=F("attempt") - 1, error=FILES_AWAY, due_at=due_at)
    except Exception as error:
        if describe_outage(error) == DATABASE_AWAY:
            logger.warning("Job %s (%s) was cut off: %s", job.pk, job.kind, error)
            recover(attempt.row, DATABASE_AWAY)
        else:
            logger.exception("Job %s (%s) failed", job.pk, job.kind)
            attempt.end(Job.State.FAILED, describe(error))
    else:
        attempt.end(Job.State.DONE)


def describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    return describe_outage(error) or f"{type(error).__name__}: {error}"[:500].replace("\0", "")


def recover(interrupted: QuerySet[Job], cause: str) -> None:
    """Queue these running jobs again, unless they have had all their attempts."""
    # Row by row, so that this never holds one job while it waits for another.
    for pk, attempt in interrupted.values_list("pk", "attempt"):
        job, now = interrupted.filter(pk=pk, attempt=attempt), timezone.now()
        if attempt < MOST_ATTEMPTS:
            job.update(state=Job.State.QUEUED, error=cause, due_at=now)
        else:
            job.update(
                state=Job.State.FAILED, error=f"{cause} It was tried {attempt} times.", finished_at=now
            )
