"""The jobs worth showing, and what a person may do with one."""

from typing import Literal, get_args

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.jobs import queue
from annotator.jobs.kinds import Lane
from annotator.jobs.models import ACTIVE, Job
from annotator.teams.models import Role
from corpus.errors import Refusal
from corpus.projects import locked, log_change

Action = Literal["retry", "cancel"]
SHOWN_OF_EACH = 50
# The series of jobs that only an admin may start.
ADMINS_ONLY = "import"


def listed(jobs: QuerySet[Job]) -> list[Job]:
    """What needs a person first, then what is under way, then the latest long work that is done."""
    jobs = jobs.select_related("project")
    parts = [
        jobs.filter(state__in=queue.STOPPED).order_by("-pk"),
        jobs.filter(state__in=ACTIVE).order_by("-state", "pk"),
        jobs.filter(state=Job.State.DONE, lane__in=[Lane.LONG, Lane.LLM]).order_by("-pk"),
    ]
    return list({job.pk: job for part in parts for job in part[:SHOWN_OF_EACH]}.values())


def role_needed(job: Job) -> Role:
    return Role.ADMIN if job.key.endswith(f":{ADMINS_ONLY}") else Role.LEAD


def act_on(job: Job, action: str, actor: User) -> Job:
    if action not in get_args(Action):
        raise Refusal("A job can be retried or cancelled.")
    change, verb = (queue.retry, "Retried") if action == "retry" else (queue.cancel, "Cancelled")
    with locked(job.project_id) if job.project_id else transaction.atomic() as project:
        if not change(Job.objects.filter(pk=job.pk)):
            raise Refusal(f"That job cannot be {verb.lower()}, as it is {job.state}.")
        if project:
            log_change(project, actor, f"{verb} the job “{job.title}”")
        job.refresh_from_db()
    return job
