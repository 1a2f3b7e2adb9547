"""The strip on every project page that shows background work and names its problems."""

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from annotator.teams.access import Request
from annotator.training.status import project_status, retry_failures
from corpus.models import Project


def status(request: Request, project: Project) -> HttpResponse:
    return render(request, "training/status.html", {"project": project, "status": project_status(project)})


def retry(request: Request, project: Project) -> HttpResponse:
    retry_failures(project)
    return HttpResponseClientRefresh()
