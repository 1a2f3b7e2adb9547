"""The page of proposed themes."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotator.documents.themes import deciding, llm_names
from annotator.documents.themes.forms import DecisionForm, NamingForm, SearchForm
from annotator.documents.themes.models import Proposal, Theme
from annotator.documents.themes.typical import typical_texts
from annotator.forms import cleaned
from annotator.jobs.kinds import FIND_THEMES
from annotator.jobs.models import ACTIVE
from annotator.llm.endpoint import configured
from annotator.purposes.lookup import purpose_of
from annotator.teams.access import Request
from annotator.wording import counted
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Project
from ranking.themes import FEWEST_TEXTS


def themes(request: Request, project: Project) -> HttpResponse:
    purpose_of(project).require("themes")
    job = deciding.jobs_of(project).filter(state__in=ACTIVE).first()
    if request.htmx:
        context = {"project": project, "job": job}
        return render(request, "documents/themes/job.html", context) if job else HttpResponseClientRefresh()
    sent: dict[str, Any] = {"names": {}, "seen": {}, "ticked": set()}
    if request.method == "POST":
        sent = cleaned(DecisionForm(request.POST))
        try:
            return decide(request, project, sent)
        except Refusal as refusal:  # The page comes back as it was sent, so that nothing typed is lost.
            messages.error(request, str(refusal))
    is_finding = bool(job and job.kind == FIND_THEMES.name)
    found = [] if is_finding else list(deciding.themes_in(project))
    offered = [theme for theme in found if theme.state == Theme.State.OPEN]
    typical, typed = typical_texts(project, offered), retyped(sent)
    page = {
        "project": project,
        "job": job,
        "proposal": None if is_finding else Proposal.objects.filter(project=project).first(),
        "cards": [(each, typed.get(each.pk, each.name), typical[each.pk]) for each in offered],
        "merged": set(Theme.objects.filter(proposal=project.pk).values_list("part_of", flat=True)),
        "ticked": sent["ticked"],
        "dropped": [theme for theme in found if theme.state == Theme.State.DROPPED],
        "accepted": sum(theme.state == Theme.State.ACCEPTED for theme in found),
        "has_labels": bool(Catalog(project).labels),
        "fewest": FEWEST_TEXTS,
        "form": SearchForm(initial={"seen": deciding.version(project)}),
        "endpoint": configured(),
    }
    return render(request, "documents/themes/themes.html", page)


def retyped(sent: dict[str, Any]) -> dict[int, str]:
    names, seen = sent["names"], sent["seen"]
    return {pk: name for pk, name in names.items() if Theme(name=name).name_version != seen[pk]}


def decide(request: Request, project: Project, sent: dict[str, Any]) -> HttpResponse:
    """Whatever the button, the names that were typed are saved first."""
    action, seen = sent["action"], dict(sent["seen"])
    for pk, name in retyped(sent).items():
        seen[pk] = deciding.edit(project, pk, seen[pk], name=name).name_version
    address = reverse("themes", args=[project.pk])
    if action in ("accept", "accept-all"):
        ids = sent["ticked" if action == "accept" else "shown"]
        labels = deciding.accept(project, request.user, ids, seen)
        messages.success(request, f"Added {counted(len(labels), 'label')}.")
    elif action == "merge":
        address += f"#theme-{deciding.merge(project, sent['ticked']).pk}"
    elif action == "drop":
        deciding.set_dropped(project, sent["ticked"], dropped=True)
    elif sent["split"]:
        deciding.split(project, sent["split"])
    elif sent["restore"]:
        deciding.set_dropped(project, [sent["restore"]], dropped=False)
        address += f"#theme-{sent['restore']}"
    elif "ask" in request.POST:
        address = reverse("name-themes", args=[project.pk])
    return redirect(address)


def propose(request: Request, project: Project) -> HttpResponse:
    fields = cleaned(SearchForm(request.POST))
    deciding.request_themes(project, unfitted_only=fields.pop("among") != "all", **fields)
    return redirect("themes", project.pk)


def stop(request: Request, project: Project) -> HttpResponse:
    deciding.stop(project)
    return redirect("themes", project.pk)


def name_themes(request: Request, project: Project) -> HttpResponse:
    """Shows where the texts would go, and the prompt."""
    if request.method == "POST":
        fields = cleaned(NamingForm(request.POST))
        llm_names.request_names(project, request.user, fields["themes"], fields["endpoint"])
        return redirect("themes", project.pk)
    waiting = list(llm_names.unnamed(project))
    context = {
        "project": project,
        "endpoint": configured(),
        "ids": [theme.pk for theme in waiting],
        "prompt": waiting and llm_names.prompt_for(project, waiting[0]),
    }
    return render(request, "documents/themes/naming.html", context)
