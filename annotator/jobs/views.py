"""The jobs of one project, for its leads, and of the whole server, for its admins."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.jobs import steering
from annotator.jobs.models import Job
from annotator.jobs.presence import live_workers
from annotator.server.health import what_is_down
from annotator.teams.access import Request, open_project, require_site_admin
from corpus.models import Project


def project_jobs(request: Request, project: Project) -> HttpResponse:
    jobs = steering.listed(project.jobs.all())
    return render(request, "jobs/jobs.html", {"project": project, "jobs": jobs})


def change_project_job(request: Request, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    open_project(request, project.pk, steering.role_needed(job))
    steering.act_on(job, request.POST.get("action", ""), request.user)
    return redirect("jobs", project.pk)


def server_jobs(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    context = {"jobs": steering.listed(Job.objects.all()), "workers": live_workers().order_by("name")}
    return render(request, "jobs/jobs.html", {**context, "down": what_is_down()})


def change_server_job(request: Request, job_id: int) -> HttpResponse:
    require_site_admin(request.user)
    steering.act_on(get_object_or_404(Job, pk=job_id), request.POST.get("action", ""), request.user)
    return redirect("server-jobs")
