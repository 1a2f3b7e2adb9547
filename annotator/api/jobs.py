"""Background work."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.jobs import steering
from annotator.jobs.models import Job
from annotator.teams.access import Request, open_project

router = ProjectRouter(tags=["jobs"])


class JobState(Schema):
    id: int
    title: str
    state: Job.State
    progress: float
    attempt: int
    error: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@router.get("/jobs", response=list[JobState])
def list_jobs(request: Request, project: AsLead) -> list[Job]:
    """Up to 50 each of those that have stopped, those under way and the latest long ones that are done."""
    return steering.listed(project.jobs.all())


@router.post("/jobs/{int:job_id}/{action}", response=JobState)
def change_job(request: Request, project: AsLead, job_id: int, action: steering.Action) -> Job:
    job = get_object_or_404(project.jobs, pk=job_id)
    open_project(request, project.pk, steering.role_needed(job))
    return steering.act_on(job, action, request.user)
