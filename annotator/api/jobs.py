"""Background work."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Router, Schema

from annotator.jobs import steering
from annotator.jobs.models import Job
from annotator.teams.access import Request, open_project
from annotator.teams.models import Role

router = Router(tags=["jobs"])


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


@router.get("/projects/{int:project_id}/jobs", response=list[JobState])
def list_jobs(request: Request, project_id: int) -> list[Job]:
    """Up to 50 each of those that have stopped, those under way and the latest long ones that are done."""
    return steering.listed(open_project(request, project_id, Role.LEAD).jobs.all())


@router.post("/projects/{int:project_id}/jobs/{int:job_id}/{action}", response=JobState)
def change_job(request: Request, project_id: int, job_id: int, action: steering.Action) -> Job:
    job = get_object_or_404(open_project(request, project_id, Role.LEAD).jobs, pk=job_id)
    open_project(request, project_id, steering.role_needed(job))
    return steering.act_on(job, action, request.user)
