"""How a project's background work stands, for pages and the API."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone
from django.utils.timesince import timeuntil

from annotator.jobs.kinds import EMBED, FEATURIZE, LOAD_ENCODER, REFRESH, SCORE, Lane
from annotator.jobs.models import Job
from annotator.jobs.presence import missing_service
from annotator.jobs.queue import STOPPED, retry, unfinished_jobs
from annotator.server.outages import FILES_AWAY, is_disk_full
from annotator.training.encoders import asked_for, is_choice_due
from annotator.training.models import Ranking, ranking_of
from annotator.training.requests import request_refresh
from corpus.models import Project
from corpus.projects import current, locked

JOBS_WAIT = "so imports, training and figures wait. Reviews are still saved."
WITHOUT = {
    "worker": f"No worker is running, {JOBS_WAIT}",
    "redis": f"Redis cannot be reached, {JOBS_WAIT}",
    "files": f"The store that holds the server's files cannot be used, {JOBS_WAIT}",
    "disk": "The server's disk is full, so nothing more can be saved until space is freed.",
}


@dataclass(frozen=True)
class Activity:
    title: str
    progress: float | None
    time_left: str = ""


@dataclass(frozen=True)
class Status:
    state: str  # "empty", "importing", "needs-labels", "training", "ready" or "failed"
    serves: bool  # True also while more documents are being added to a ready project.
    is_current: bool  # False while the published figures predate a change of documents, labels or method.
    is_idle: bool
    activities: list[Activity]
    failures: list[Job]
    missing_service: str | None
    embedding_problem: str

    @property
    def problems(self) -> list[str]:
        found = [
            f"{job.title} failed. {job.error}" if job.error else f"{job.title} was cancelled."
            for job in self.failures
        ]
        if self.missing_service:
            found.append(WITHOUT[self.missing_service])
        if self.embedding_problem:
            found.append(f"{self.embedding_problem.rstrip('.')}. It will be tried again.")
        return list(dict.fromkeys(found))


def project_status(project: Project) -> Status:
    # Jobs first: one that ends in between has by then published its result.
    jobs = unfinished_jobs(project)
    project = current(project.pk)
    ranking = ranking_of(project)
    # Trying an encoder again and again is no work that anyone waits for.
    retries = LOAD_ENCODER.name if ranking.embedding_problem and not is_choice_due(project, ranking) else ""
    active = [job for job in jobs if job.is_active and job.kind != retries]
    failures = [job for job in jobs if job.state in STOPPED and not is_called_off(job)]
    serves = ranking.run_id is not None and project.document_count > 0
    up_to_date = ranking.is_current(project)
    lacks_files = any(job.error == FILES_AWAY and job.state == Job.State.QUEUED for job in active)
    if any(job.key.endswith(":import") for job in active):
        state = "importing"
    elif serves and (up_to_date or not active):
        state = "ready"
    elif failures and not active:
        state = "failed"
    elif not project.document_count:
        state = "empty"
    else:
        state = "training" if project.labels.filter(retired=False).exists() else "needs-labels"
    return Status(
        state=state,
        serves=serves,
        is_current=up_to_date,
        is_idle=not active,
        activities=activities(project, active, ranking.seconds_a_vector, serves=serves),
        failures=failures,
        missing_service="disk" if is_disk_full() else "files" if lacks_files else missing_service(),
        embedding_problem=ranking.embedding_problem if asked_for(project) is not None else "",
    )


def is_called_off(job: Job) -> bool:
    """Nothing waits for an LLM, and "Try again" must not send texts that a lead has held back."""
    return (job.lane, job.state) == (Lane.LLM, Job.State.CANCELLED)


def activities(
    project: Project, active: list[Job], seconds_a_vector: float, *, serves: bool
) -> list[Activity]:
    """One line a kind of job. Refreshes of an open queue come and go too fast to be worth one."""
    found, shards = [], project.shards.filter(retired=False)
    for kind in dict.fromkeys(job.kind for job in active if not (serves and job.kind == REFRESH.name)):
        jobs, seconds = [job for job in active if job.kind == kind], 0.0
        if kind == EMBED.name:
            sums = shards.aggregate(done=Sum("embedded"), size=Sum("size"))
            progress = (sums["done"] or 0) / (sums["size"] or 1)
            seconds = (1 - progress) * (sums["size"] or 0) * seconds_a_vector
        elif kind in (FEATURIZE.name, SCORE.name):
            progress = 1 - sum(1 - job.progress for job in jobs) / max(shards.count(), len(jobs))
        else:
            progress = jobs[0].progress
        found.append(Activity(jobs[0].title, progress or None, in_words(seconds) if seconds else ""))
    return found


def in_words(seconds: float) -> str:
    now = timezone.now()
    return f"about {timeuntil(now + timedelta(seconds=max(seconds + 30, 60)), now)} left"


def encoder_in_use(project: Project) -> str:
    return Ranking.objects.filter(project=project).values_list("run__encoder", flat=True).first() or ""


def retry_failures(project: Project) -> None:
    with locked(project.pk):
        retry(project.jobs.exclude(lane=Lane.LLM, state=Job.State.CANCELLED))
        Ranking.objects.filter(project=project).update(asked_for=None)
        request_refresh(project)
