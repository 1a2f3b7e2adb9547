"""Counting the matches of a search, and giving them labels at once."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.documents.forms import BulkForm, FilterForm, PlaceForm, ticked_labels
from annotator.documents.searching import Filters, find_documents
from annotator.forms import cleaned
from annotator.review import bulk_acts
from annotator.teams.access import Request
from annotator.wording import counted
from corpus.errors import Refusal
from corpus.models import Project


def count_matches(request: Request, project: Project) -> HttpResponse:
    """One step of the count. The page keeps the ids, so that "all matches" is those that were counted."""
    form, place = FilterForm(request.GET, project), cleaned(PlaceForm(request.GET))
    form.is_valid()  # The table has said which filters it left out.
    filters, before = Filters(**form.cleaned_data), place["counted"] or 0
    found = find_documents(project, filters, place["after"] or 0, bulk_acts.MOST_AT_ONCE)
    count, after = before + len(found.ids), found.after
    if filters == Filters() and count >= bulk_acts.MOST_AT_ONCE:
        count, after = project.document_count, None
    context = {
        "project": project,
        "ids": " ".join(map(str, found.ids[: max(bulk_acts.MOST_AT_ONCE - before, 0)])),
        "count": count,
        "after": after,
        "most": bulk_acts.MOST_AT_ONCE,
        "can_label": project.labels.filter(retired=False).exists(),
    }
    return render(request, "documents/matches.html", context)


def give_labels(request: Request, project: Project) -> HttpResponse:
    fields = cleaned(BulkForm(request.POST))
    ids, labels = fields["matched"] if fields["all"] else fields["ticked"], ticked_labels(request.POST)
    try:
        act, left = bulk_acts.give_labels(project, request.user, ids, labels, fields["seen"])
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        others = f" Left {counted(left, 'document')} alone: {bulk_acts.LEFT_ALONE}." if left else ""
        messages.success(request, f"Gave {bulk_acts.describe(project, act)}.{others}")
    return back_to_search(request, project)


def undo(request: Request, project: Project, act_id: int) -> HttpResponse:
    act = bulk_acts.undo_act(project, request.user, act_id)
    messages.success(request, f"Undid giving {bulk_acts.describe(project, act)}.")
    return back_to_search(request, project)


def back_to_search(request: Request, project: Project) -> HttpResponse:
    return redirect(reverse("documents", args=[project.pk], query=request.GET))
