"""Adding jobs, and asking how they stand."""

import json
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.kinds import Kind
from annotator.jobs.models import ACTIVE, Job
from corpus import sql
from corpus.models import Project

STOPPED = (Job.State.FAILED, Job.State.CANCELLED)
# In SQL, as each save asks the first, each page's strip the second, and each worker the third all the time.
HOLD_WAITING = "UPDATE jobs_job SET due_at = due_at WHERE state = 'queued' AND key = %s"
UNFINISHED = """SELECT * FROM jobs_job
    WHERE project_id = %s AND state IN ('queued', 'running', 'failed', 'cancelled') ORDER BY id"""
NEXT_OF_EACH_PROJECT = """
    SELECT MIN(id), lane FROM jobs_job
    WHERE due_at <= %s
        AND id IN (SELECT MIN(id) FROM jobs_job WHERE state = 'queued' GROUP BY key)
        AND key NOT IN (SELECT key FROM jobs_job WHERE state = 'running')
    GROUP BY lane, project_id ORDER BY 1
"""


def enqueue(kind: Kind, project: Project | None, *, delay: float = 0, **arguments: Any) -> Job:
    """Add the job unless the same one is already waiting. Call this in the transaction that causes it."""
    key = job_key(kind, project, arguments)
    due_at = timezone.now() + timedelta(seconds=delay)
    waiting = Job.objects.filter(state=Job.State.QUEUED, key=key, kind=kind.name)
    for job in waiting:
        # The update holds the row until this transaction ends, so the job cannot start too early to see it.
        if job.arguments == arguments and waiting.filter(pk=job.pk).update(due_at=min(job.due_at, due_at)):
            return job
    return Job.objects.create(
        project=project, kind=kind.name, arguments=arguments, lane=kind.lane, key=key, due_at=due_at
    )


def is_waiting(kind: Kind, project: Project) -> bool:
    """For a kind without arguments. If so, it cannot start before this transaction has ended."""
    return sql.execute(HOLD_WAITING, job_key(kind, project, {})) > 0


def next_of_each_project() -> list[tuple[int, str]]:
    """The id and lane of each project's oldest job in each lane, of those that can start now."""
    return sql.rows(NEXT_OF_EACH_PROJECT, sql.moment(timezone.now()))


def ensure(kind: Kind, project: Project, **arguments: Any) -> None:
    """Add the job unless it is under way, or has stopped and waits for a person to retry it."""
    ensure_each(kind, project, [arguments])


def ensure_each(kind: Kind, project: Project, argument_sets: Iterable[dict[str, Any]]) -> None:
    known = {job.key for job in unfinished_jobs(project) if job.kind == kind.name}
    for arguments in argument_sets:
        if job_key(kind, project, arguments) not in known:
            enqueue(kind, project, **arguments)


def job_key(kind: Kind, project: Project | None, arguments: dict[str, Any]) -> str:
    return f"{project and project.pk}:{kind.series or kind.name + json.dumps(arguments, sort_keys=True)}"


def unfinished_jobs(project: Project) -> list[Job]:
    return list(Job.objects.raw(UNFINISHED, [project.pk]))


def retry(jobs: QuerySet[Job]) -> int:
    stopped = jobs.filter(state__in=STOPPED)
    return stopped.update(
        state=Job.State.QUEUED, attempt=0, error="", progress=0, due_at=timezone.now(), finished_at=None
    )


def cancel(jobs: QuerySet[Job]) -> int:
    return jobs.filter(state__in=ACTIVE).update(
        state=Job.State.CANCELLED, error="", finished_at=timezone.now()
    )
