"""The queue of documents on which people disagree."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.documents.forms import PlaceForm, RulingForm, label_choices, ticked_labels
from annotator.forms import cleaned
from annotator.review import rulings
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.models import Project, Review


def next_dispute(request: Request, project: Project) -> HttpResponse:
    place, queue, catalog = cleaned(PlaceForm(request.GET)), rulings.disputes(project), Catalog(project)
    own_rulings = project.reviews.filter(reviewer=request.user, kind=Review.Kind.RULING, withdrawn_at=None)
    context = {
        "project": project,
        "count": queue.count(),
        "ruled": own_rulings.filter(pk=place["ruled"] or 0).values("pk", "document__key").first(),
    }
    if document := queue.filter(pk__gt=place["after"] or 0).defer("answer_key", "metadata").first():
        dispute = rulings.dispute_over(document, catalog)
        context |= {
            "dispute": dispute,
            "version": rulings.version(document),
            "catalog": catalog,
            "choices": label_choices(catalog, {*dispute.contested, *dispute.agreed}),
            "ticked": dispute.agreed,
            "agreed": catalog.names(dispute.agreed),
        }
    return render(request, "documents/disputes.html", context)


def rule(request: Request, project: Project, document_id: int) -> HttpResponse:
    fields = cleaned(RulingForm(request.POST))
    ruling = rulings.rule(project, request.user, document_id, ticked_labels(request.POST), **fields)
    return redirect(reverse("disputes", args=[project.pk], query={"after": document_id, "ruled": ruling.pk}))


def undo(request: Request, project: Project, review_id: int) -> HttpResponse:
    ruling = rulings.undo(project, request.user, review_id)
    return redirect(reverse("disputes", args=[project.pk], query={"after": ruling.document_id - 1}))
