"""The jobs of one project, for its leads, and of the whole server, for its admins."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.jobs import steering
from annotator.jobs.models import Job
from annotator.jobs.presence import live_workers
from annotator.server.health import what_is_down
from annotator.teams.access import Request, open_project, project_page, require_site_admin, signed_in
from annotator.teams.models import Role
from corpus.models import Project


@project_page(Role.LEAD)
def project_jobs(request: Request, project: Project) -> HttpResponse:
    jobs = steering.listed(project.jobs.all())
    return render(request, "jobs/jobs.html", {"project": project, "jobs": jobs})


@project_page(Role.LEAD)
@require_POST
def change_project_job(request: Request, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    open_project(request, project.pk, steering.role_needed(job))
    steering.act_on(job, request.POST.get("action", ""), request.user)
    return redirect("jobs", project.pk)


@signed_in
def server_jobs(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    context = {"jobs": steering.listed(Job.objects.all()), "workers": live_workers().order_by("name")}
    return render(request, "jobs/jobs.html", {**context, "down": what_is_down()})


@signed_in
@require_POST
def change_server_job(request: Request, job_id: int) -> HttpResponse:
    require_site_admin(request.user)
    steering.act_on(get_object_or_404(Job, pk=job_id), request.POST.get("action", ""), request.user)
    return redirect("server-jobs")
