"""The export page and its downloads."""

from importlib.util import find_spec

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.review.blindness import visible_reviews
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.predicting import model_response
from annotator.transfers.exports import export_response, history_response, own_file_response, row_counts
from corpus.errors import Refusal
from corpus.exporting import SCOPES, finished_imports, metadata_columns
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
    context = {
        "project": project,
        "scopes": [(name, title, counts[name]) for name, title in SCOPES.items()],
        "formats": [(name, WRITERS[name].title, use) for name, use in USES.items()],
        "lacks_parquet": find_spec("pyarrow") is None,
        "columns": metadata_columns(project),
        "history_formats": [(name, WRITERS[name].title) for name in TABLE_FORMATS],
        "counts": counts,
        "held_review_count": project.reviews.count() - visible_reviews(project).count(),
        "uploads": finished_imports(project).only("project", "file_name", "created_at").reverse(),
    }
    return render(request, "transfers/export.html", context)


@project_page(Role.LEAD)
def documents(request: Request, project: Project) -> HttpResponseBase:
    return export_response(project, request.GET.get("format", "jsonl"), request.GET.get("scope", "all"))


@project_page(Role.LEAD)
def history(request: Request, project: Project) -> HttpResponseBase:
    return history_response(project, request.GET.get("format", "csv"))


@project_page(Role.LEAD)
def own_file(request: Request, project: Project) -> HttpResponseBase:
    uploads = finished_imports(project)
    if number := request.GET.get("import"):
        uploads = uploads.filter(pk=number[:18] if number.isdecimal() else 0)
    if not (upload := uploads.last()):
        raise Refusal("That file is not imported, or its import has been undone.")
    return own_file_response(upload, request.GET.get("format", "xlsx"), with_flags="flags" in request.GET)


@project_page(Role.LEAD)
def model(request: Request, project: Project) -> HttpResponseBase:
    return model_response(project)
