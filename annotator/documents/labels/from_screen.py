"""Adding a label from the review screen's search box, without leaving the document."""

from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from annotator.documents.labels.editing import add_labels
from annotator.review.cards import scheme
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Project


@project_page(Role.LEAD)
@require_POST
def add_label(request: Request, project: Project) -> HttpResponse:
    """A bare name joins the project's only group, where it would otherwise start a second."""
    name, catalog = request.POST.get("name", "").replace("\0", ""), Catalog(project)
    groups = {catalog.groups[label.group_id].name for label in catalog.labels.values()}
    if len(groups) == 1 and (group := groups.pop()) and name.strip() and "/" not in name:
        name = f"{group}/{name}"
    try:
        (label,) = add_labels(project, request.user, [(name, "")])
    except Refusal as refusal:
        return JsonResponse({"detail": str(refusal)}, status=422)
    return JsonResponse({"id": label.pk, "scheme": scheme(project, Catalog(project))})
