"""The table of documents, and each document's page."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from annotator.documents.forms import (
    DoubtfulForm,
    FilterForm,
    PlaceForm,
    RulingForm,
    label_choices,
    labels_by_group,
    ticked_labels,
)
from annotator.documents.listing import Listed, list_documents, story_of
from annotator.documents.query import Query
from annotator.documents.searching import PAGE, Filters, find_documents
from annotator.forms import cleaned
from annotator.purposes.lookup import purpose_of
from annotator.review import bulk_acts, doubtful, rulings
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.formats.values import readable
from corpus.models import Project
from corpus.projects import documents_of

ACTS_LISTED = 100


def table(request: Request, project: Project) -> HttpResponse:
    form, place = FilterForm(request.GET, project), cleaned(PlaceForm(request.GET))
    for name in (
        () if request.htmx else form.errors
    ):  # Such as a saved link to a label that has since been retired.
        messages.warning(request, f"The filter “{form[name].label}” no longer applies, and was left out.")
    form.errors.clear()
    latest_act = bulk_acts.latest_act(project)  # Before the rows, which it must not be newer than.
    filters, count = Filters(**form.cleaned_data), place["count"] or PAGE
    found, query = find_documents(project, filters, place["after"] or 0, count), Query(filters.search)
    context = {
        "project": project,
        "form": form,
        "rows": [(each, query.excerpt(each.text)) for each in list_documents(project, found.ids)],
        "found": found,
        "lacking": count - len(found.ids),
        "has_shown": bool(found.ids or request.GET.get("shown")),
        "givable": [] if "bulk" in purpose_of(project).refusals else labels_by_group(Catalog(project)),
    }
    if request.htmx:
        return render(request, "documents/rows.html", context)
    named = documents_of(project).filter(key=filters.search).values_list("pk", flat=True).first()
    file = project.imports.filter(pk=filters.upload or 0).values_list("file_name", flat=True).first()
    acts = bulk_acts.recent_acts(project).filter(undone_at=None)[:ACTS_LISTED]
    context |= {
        "named": named,
        "filters": filters,
        "file": file,
        "disputed": rulings.disputes(project).count(),
        "latest_act": latest_act,
        "acts": [(act, bulk_acts.describe(project, act)) for act in acts],
    }
    return render(request, "documents/table.html", context)


def find_listed(project: Project, document_id: int) -> Listed:
    if not documents_of(project).filter(pk=document_id).exists():
        raise Http404("The project has no such document.")
    return list_documents(project, [document_id])[0]


def document(request: Request, project: Project, document_id: int) -> HttpResponse:
    listed = find_listed(project, document_id)
    if request.method == "POST":
        fields = cleaned(RulingForm(request.POST))
        rulings.rule(project, request.user, document_id, ticked_labels(request.POST), **fields)
        messages.success(request, "The labels are saved.")
        return redirect("document", project.pk, document_id)
    catalog, ticked, story = Catalog(project), listed.label_ids or (), story_of(project, listed)
    context = {
        "project": project,
        "document": listed,
        "story": story,
        "version": story.version,
        "merged_rows": purpose_of(project).duplicates.merged_rows(document_id),
        # Columns that were joined into the text are kept for export, and need not be shown twice.
        "metadata": [
            (name, readable(value))
            for name, value in listed.metadata.items()
            if value not in (None, "") and not (len(str(value)) > 30 and str(value).strip() in listed.text)
        ],
        "catalog": catalog,
        "choices": label_choices(catalog, ticked),
        "ticked": ticked,
    }
    return render(request, "documents/document.html", context)


def resolve_flags(request: Request, project: Project, document_id: int) -> HttpResponse:
    rulings.resolve_flags(project, request.user, document_id, request.POST.get("seen"))
    messages.success(request, "The flags are resolved. The log keeps their notes.")
    return redirect("document", project.pk, document_id)


def separate(request: Request, project: Project, document_id: int) -> HttpResponse:
    rulings.separate_duplicates(project, request.user, document_id)
    messages.success(request, "These documents will now be read one by one.")
    return redirect("document", project.pk, document_id)


def doubtful_examples(request: Request, project: Project) -> HttpResponse:
    form = DoubtfulForm(request.POST or None)
    if form.is_valid():
        doubtful.request_doubtful(project, request.user, form.cleaned_data["count"])
        return redirect("doubtful", project.pk)
    context = {"project": project, "form": form, "progress": doubtful.doubtful_progress(project)}
    return render(request, "documents/doubtful.html", context)


def cancel_doubtful(request: Request, project: Project) -> HttpResponse:
    doubtful.cancel_doubtful(project, request.user)
    return redirect("doubtful", project.pk)
