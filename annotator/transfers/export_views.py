"""The export page and its downloads."""

from importlib.util import find_spec

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.forms import cleaned
from annotator.purposes.lookup import purpose_of
from annotator.teams.access import Request
from annotator.training.predicting import model_response
from annotator.transfers.exports import export_response, history_response, own_file_response, row_counts
from annotator.transfers.waves import delivery_of, set_delivered, version_of_delivery
from annotator.visibility import metadata_columns, visible_reviews
from corpus.exporting import finished_import, finished_imports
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


class SinceForm(forms.Form):
    since = forms.DateTimeField(label="Changed since", required=False)


def export(request: Request, project: Project) -> HttpResponse:
    exporter, counts = purpose_of(project).exporter, row_counts(project)
    uploads = finished_imports(project).only("project", "file_name", "created_at").reverse()
    context = {
        "project": project,
        "scopes": [(name, title, counts[name]) for name, title in exporter.scopes.items()],
        "usual_scope": "included" if counts.get("included") else "all",
        "usual_format": exporter.usual_format,
        "formats": [(name, WRITERS[name].title, use) for name, use in USES.items()],
        "lacks_parquet": find_spec("pyarrow") is None,
        "columns": metadata_columns(project),
        "history_formats": [(name, WRITERS[name].title) for name in TABLE_FORMATS],
        "counts": counts,
        "held_review_count": project.reviews.count() - visible_reviews(project).count(),
        "uploads": uploads,
        "deliveries": [(each, mark := delivery_of(each), version_of_delivery(mark)) for each in uploads],
    }
    return render(request, "transfers/export.html", context)


def documents(request: Request, project: Project) -> HttpResponseBase:
    query = request.GET
    upload = finished_import(project, query["import"]) if query.get("import") else None
    since = cleaned(SinceForm(query))["since"]
    return export_response(project, query.get("format", "jsonl"), query.get("scope", "all"), upload, since)


def delivery(request: Request, project: Project) -> HttpResponse:
    number, seen = finished_import(project, request.POST.get("import", "")).pk, request.POST.get("seen")
    set_delivered(project, request.user, number, delivered="delivered" in request.POST, seen=seen)
    return redirect(f"{reverse('export', args=[project.pk])}#deliveries")


def history(request: Request, project: Project) -> HttpResponseBase:
    return history_response(project, request.GET.get("format", "csv"))


def own_file(request: Request, project: Project) -> HttpResponseBase:
    latest = finished_imports(project).values_list("pk", flat=True).last()
    upload = finished_import(project, request.GET.get("import") or latest or "")
    return own_file_response(upload, request.GET.get("format", "xlsx"), with_flags="flags" in request.GET)


def model(request: Request, project: Project) -> HttpResponseBase:
    return model_response(project)
