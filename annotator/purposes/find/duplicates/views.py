"""Two records side by side: a doubtful pair for a lead, or the one on a screener's card and its like."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Q
from django.db.models.functions import Left
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from rapidfuzz import fuzz, process, utils

from annotator.documents.searching import Filters, find_documents
from annotator.forms import cleaned
from annotator.jobs.kinds import MATCH
from annotator.jobs.queue import enqueue
from annotator.purposes.find.duplicates import judging
from annotator.purposes.find.duplicates.sides import side_by_side
from annotator.purposes.find.duplicates.warnings import warnings_of
from annotator.purposes.lookup import purpose_of
from annotator.teams.access import Request
from annotator.visibility import own_reviews
from corpus.duplicates import group_of
from corpus.models import Document, Project
from corpus.projects import documents_of, locked

REMEMBERED = 1_000  # A screener's latest decisions, among which their card's duplicate is looked for.
OFFERED = PARTED_LISTED = 8
TITLE = 200  # Characters.


def number(*, required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(required=required, min_value=0, max_value=2**62)


class PlaceForm(forms.Form):
    after, judged, other = number(), number(), number()
    search = forms.CharField(required=False, max_length=500)


class VerdictForm(forms.Form):
    one, other = number(required=True), number(required=True)
    verdict = forms.ChoiceField(choices=[(each, each) for each in ("same", "different", "undo")])
    seen = forms.CharField(required=False)


def given(request: Request, project: Project) -> int:
    """Takes the verdict that was posted. Returns its pair's number."""
    sent = cleaned(VerdictForm(request.POST))
    about = project, request.user, sent["one"], sent["other"]
    if sent["verdict"] == "undo":
        return judging.take_back(*about).pk or 1
    return judging.judge(*about, sent["verdict"] == "same", sent["seen"]).pk


def shown(request: Request, project: Project, place: dict[str, Any], ids: list[int]) -> dict[str, Any]:
    own = project.pairs.filter(pk=place["judged"] or 0, judged_by=request.user.pk)
    judged = own.values("first", "second", "first__key", "second__key", "verdict").first()
    context: dict[str, Any] = {"project": project, "judged": judged}
    if ids:
        context |= {"sides": side_by_side(*ids), "version": judging.version(judging.pair_of(project, *ids))}
    return context


def doubtful_pair(request: Request, project: Project) -> HttpResponse:
    purpose_of(project).require("pairs")
    if request.method == "POST":
        pk = given(request, project)
        query = {"after": pk - 1} if request.POST["verdict"] == "undo" else {"after": pk, "judged": pk}
        return redirect(reverse("duplicates", args=[project.pk], query=query))
    place, pairs = cleaned(PlaceForm(request.GET)), judging.doubtful_pairs(project)
    pair = pairs.filter(pk__gt=place["after"] or 0).first()
    context = shown(request, project, place, [pair.first_id, pair.second_id] if pair else [])
    parted = judging.unread_since_parted(project).annotate(start=Left("document__text", TITLE))
    context |= {"pair": pair, "warnings": warnings_of(project), "parted": parted[:PARTED_LISTED]}
    return render(request, "purposes/find/doubtful_pairs.html", context)


def check_again(request: Request, project: Project) -> HttpResponse:
    purpose_of(project).require("pairs")
    with locked(project.pk):
        enqueue(MATCH, project)
    return redirect("duplicates", project.pk)


def mark_duplicate(request: Request, project: Project, document_id: int) -> HttpResponse:
    purpose_of(project).require("pairs")
    if not (document := documents_of(project).filter(pk=document_id).first()):
        raise Http404("The project has no such document.")
    if request.method == "POST":
        pk = given(request, project)
        return redirect(request.path + f"?judged={pk}" * (request.POST["verdict"] != "undo"))
    place, further = cleaned(PlaceForm(request.GET)), None
    if place["search"]:
        found = find_documents(project, Filters(place["search"]), place["after"] or 0)
        among, further = Q(pk__in=found.ids), found.after
    else:
        latest = own_reviews(project, request.user).order_by("-pk").values_list("document", flat=True)
        doubts = judging.doubtful_pairs(project).filter(Q(first=document) | Q(second=document))
        among = Q(pk__in=[*latest[:REMEMBERED], *(pk for d in doubts for pk in (d.first_id, d.second_id))])
    offered = most_alike(project, document, among)
    other = place["other"] if place["other"] in offered else next(iter(offered), None)
    context = shown(request, project, place, [document.pk, other] if other else [])
    later = list(offered)[list(offered).index(other) + 1 :] if other else []
    context |= {"offered": offered, "search": place["search"], "further": further, "next": later[:1]}
    context["query"] = urlencode({"search": place["search"], "after": place["after"] or 0})
    return render(request, "purposes/find/mark_duplicate.html", context)


def most_alike(project: Project, document: Document, among: Q) -> dict[int, str]:
    """The titles of other papers, by their records' numbers."""
    others = documents_of(project).filter(among).alias(paper=group_of())
    starts = others.exclude(paper=document.original_id or document.pk).values_list("pk", Left("text", TITLE))
    titles = {pk: start.partition("\n\n")[0] for pk, start in starts}
    title = document.text[:TITLE].partition("\n\n")[0]
    best = process.extract(title, titles, scorer=fuzz.ratio, processor=utils.default_process, limit=OFFERED)
    return {pk: titles[pk] for _, _, pk in best}
