"""The strip on every project page that shows background work and names its problems."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.status import project_status, retry_failures
from corpus.models import Project


@project_page(Role.ANNOTATOR)
def status(request: Request, project: Project) -> HttpResponse:
    return render(request, "training/status.html", {"project": project, "status": project_status(project)})


@project_page(Role.LEAD)
@require_POST
def retry(request: Request, project: Project) -> HttpResponse:
    retry_failures(project)
    return HttpResponseClientRefresh()
