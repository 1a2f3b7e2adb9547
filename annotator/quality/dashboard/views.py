"""The dashboard and the report, as the project's purpose has them."""

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from annotator.purposes.lookup import part, purpose_of
from annotator.teams.access import Request
from annotator.training.figures import read_figures
from corpus.models import Project


def dashboard(request: Request, project: Project) -> HttpResponse:
    purpose = purpose_of(project)
    context = purpose.dashboard.overview(project)
    return render(request, part(purpose, "dashboard"), context | purpose.dashboard.details(context))


def figures(request: Request, project: Project) -> HttpResponse:
    """The live parts, or nothing if the page already shows their version."""
    dashboard = purpose_of(project).dashboard
    context = dashboard.overview(project)
    if request.GET.get("version") == context["version"]:
        return HttpResponse(status=204)
    response = render(request, "quality/dashboard/update.html", context | dashboard.details(context))
    return trigger_client_event(response, "figures-changed")


def labels(request: Request, project: Project) -> HttpResponse:
    context = {"project": project, "figures": read_figures(project)}
    return render(request, "quality/dashboard/labels.html", context)


def report(request: Request, project: Project) -> HttpResponse:
    return purpose_of(project).report(request, project, request.GET.get("download"))
