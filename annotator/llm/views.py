"""The page on which a lead sees what would be sent and where, tries a few documents, and asks."""

from typing import Any

from django import forms
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotator.forms import saves
from annotator.llm import errands
from annotator.llm.client import Messages
from annotator.llm.endpoint import agreed
from annotator.llm.models import Errand, Question
from annotator.llm.prompts import EXAMPLES, Prompt
from annotator.teams.access import Request
from annotator.training.models import Neighbours
from annotator.visibility import visible_documents
from corpus.catalog import Catalog
from corpus.errors import Refusal, Stale
from corpus.models import Document, Project, SourceAnswer

SHOWN, SHOWN_CHARACTERS = 10, 400
SENT = f"the guidelines, the labels, the documents asked about and up to {EXAMPLES} labelled ones like each"


class AskForm(forms.Form):
    documents = forms.IntegerField(
        label="The most documents to ask about", min_value=1, max_value=errands.MOST_DOCUMENTS
    )
    endpoint = forms.CharField()
    seen = forms.CharField()


def ask(request: Request, project: Project) -> HttpResponse:
    data = request.POST.dict() | ({"documents": str(errands.TRIAL)} if "trial" in request.POST else {})
    form = AskForm(data or None, initial={"documents": -(-project.waiting_count // 3)})
    if form.is_bound and saves(form, lambda **fields: errands.start_errand(project, request.user, **fields)):
        return redirect("llm", project.pk)
    history = list(project.errands.select_related("asked_by").order_by("-pk")[:SHOWN])
    context = {"project": project, "form": form, "history": history, "trial": errands.TRIAL, "sent": SENT}
    try:
        endpoint, prompt = agreed(None), errands.prompt_for(project)
        context |= {"endpoint": endpoint, "seen": errands.version(prompt), "prompt": specimen(prompt)}
    except Refusal as refusal:
        context["obstacle"] = str(refusal)
    return render(request, "llm/ask.html", context | (describe(history[0]) if history else {}))


def progress(request: Request, project: Project) -> HttpResponse:
    """The page changes throughout once the job has ended."""
    errand = project.errands.order_by("pk").last()
    if not errand or not (context := describe(errand))["is_active"]:
        return HttpResponseClientRefresh()
    return render(request, "llm/errand.html", context | {"project": project})


def steer(request: Request, project: Project) -> HttpResponse:
    errand = project.errands.order_by("pk").last()
    if not errand or request.POST.get("errand") != str(errand.pk):
        raise Stale("The LLM has been asked again since. Nothing was changed: look at it again first.")
    (errands.resume if "resume" in request.POST else errands.stop)(errand, request.user)
    return redirect("llm", project.pk)


def specimen(prompt: Prompt) -> Messages:
    """The prompt for a document near the head of the queue, whose similar ones are known already."""
    project = prompt.project
    waiting = visible_documents(project).filter(source=Document.Source.SUGGESTION).only("text").order_by("pk")
    head = list(project.queue.order_by("rank").values_list("pk", flat=True)[:SHOWN])
    if not (document := waiting.filter(pk__in=head).first() or waiting.first()):
        return prompt.messages("", [])
    similar = Neighbours.objects.filter(document=document).values_list("document_ids", flat=True).first()
    return prompt.messages(document.text, similar or [])


def describe(errand: Errand) -> dict[str, Any]:
    job = errands.job_of(errand)
    is_active = bool(job and job.is_active)
    return {"errand": errand, "job": job, "is_active": is_active, "answers": latest_answers(errand)}


def latest_answers(errand: Errand) -> list[dict[str, Any]]:
    project, catalog = errand.project, Catalog(errand.project)
    answered = errand.questions.filter(state=Question.State.ANSWERED).order_by("-pk")[:SHOWN]
    before = dict(answered.values_list("document", "before"))
    texts = visible_documents(project).filter(pk__in=before).values_list("pk", Left("text", SHOWN_CHARACTERS))
    answers = SourceAnswer.objects.filter(document__in=before, source__name=errand.model)
    said = dict(answers.values_list("document", "labels"))
    return [
        {"pk": pk, "text": text, "ours": catalog.names(before[pk]), "theirs": catalog.names(said[pk])}
        for pk, text in texts
        if pk in said
    ]
