"""The export page and its downloads."""

from importlib.util import find_spec

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.review.blindness import visible_reviews
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.transfers.exports import export_response, history_response
from corpus.exporting import SCOPES, metadata_columns, row_counts
from corpus.formats import TABLE_FORMATS, WRITERS
from corpus.models import Project

USES = {
    "csv": "Opens anywhere",
    "xlsx": "Keeps ids such as 007 as they are",
    "jsonl": "For programs",
    "parquet": "For data frames",
    "ris": "For reference managers",
    "label-studio": "Tasks with annotations and predictions",
}


@project_page(Role.LEAD)
def export(request: Request, project: Project) -> HttpResponse:
    counts = row_counts(project)
    review_count = visible_reviews(project).count()
    context = {
        "project": project,
        "scopes": [(name, title, counts[name]) for name, (title, _) in SCOPES.items()],
        "formats": [(name, WRITERS[name].title, use) for name, use in USES.items()],
        "lacks_parquet": find_spec("pyarrow") is None,
        "columns": metadata_columns(project),
        "history_formats": [(name, WRITERS[name].title) for name in TABLE_FORMATS],
        "review_count": review_count,
        "withheld_count": project.reviews.count() - review_count,
    }
    return render(request, "transfers/export.html", context)


@project_page(Role.LEAD)
def documents(request: Request, project: Project) -> HttpResponseBase:
    return export_response(project, request.GET.get("format", "jsonl"), request.GET.get("scope", "all"))


@project_page(Role.LEAD)
def history(request: Request, project: Project) -> HttpResponseBase:
    return history_response(project, request.GET.get("format", "csv"))
