"""The strip on every project page that shows background work and names its problems."""

from django.core.cache import cache
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.status import project_status, retry_failures
from corpus.models import Project

SHARED_SECONDS = 1


@project_page(Role.ANNOTATOR)
def status(request: Request, project: Project) -> HttpResponse:
    def strip() -> str:
        context = {"project": project, "status": project_status(project)}
        return render_to_string("training/status.html", context, request)

    if request.role != Role.ANNOTATOR:
        return HttpResponse(strip())
    # Annotators are many, and all see the same, with nothing to press. A restored database reuses ids.
    key = f"status:{project.pk}:{project.created_at.timestamp()}"
    return HttpResponse(cache.get_or_set(key, strip, SHARED_SECONDS))


@project_page(Role.LEAD)
@require_POST
def retry(request: Request, project: Project) -> HttpResponse:
    retry_failures(project)
    return HttpResponseClientRefresh()
