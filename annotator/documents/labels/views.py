"""The Labels pages. Each change is made on a page that first shows how many documents it affects."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotator.documents.labels import editing, usage
from annotator.documents.labels.forms import GroupForm, LabelForm, MergeForm, NewLabelsForm
from annotator.documents.labels.naming import parse_lines
from annotator.documents.themes import deciding
from annotator.forms import cleaned, saves
from annotator.purposes.lookup import purpose_of
from annotator.review.cards import scheme
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Label, LabelGroup, Project
from ranking.themes import FEWEST_TEXTS


def labels(request: Request, project: Project) -> HttpResponse:
    form = NewLabelsForm(request.POST or None)
    if form.is_valid():
        try:
            added = editing.add_labels(project, request.user, parse_lines(form.cleaned_data["labels"]))
        except Refusal as refusal:
            form.add_error("labels", str(refusal))  # Beside the list, which may have taken long to type.
        else:
            messages.success(request, f"Added {len(added):,} label{'s' * (len(added) > 1)}.")
            return redirect("labels", project.pk)
    counts = usage.counts_by_label(project)
    groups: dict[LabelGroup, list[tuple[Label, int]]] = {}
    retired: list[tuple[Label, int]] = []
    for label in sorted(editing.editable_labels(project), key=lambda each: each.name.casefold()):
        (retired if label.retired else groups.setdefault(label.group, [])).append((label, counts[label.pk]))
    context = {
        "groups": sorted(groups.items(), key=lambda item: item[0].pk),
        "retired": retired,
        "has_themes": deciding.themes_in(project).exists() or deciding.is_working(project),
        "themes_version": deciding.version(project),
        "can_propose": project.document_count >= FEWEST_TEXTS
        and "themes" not in purpose_of(project).refusals,
        "fewest": FEWEST_TEXTS,
    }
    return render(request, "documents/labels/labels.html", {"project": project, "form": form, **context})


def label(request: Request, project: Project, label_id: int) -> HttpResponse:
    label = editing.find_label(project, label_id)
    form = LabelForm(request.POST or None, initial=editing.wording_of(label))
    if saves(form, partial(editing.edit_label, project, request.user, label_id)):
        messages.success(request, "The label is saved.")
        return redirect("labels", project.pk)
    others = editing.editable_labels(project).filter(retired=False).exclude(pk=label_id)
    context = {
        "label": label,
        "form": form,
        "usage": usage.usage_of(project, label),
        "others": sorted(others, key=lambda each: each.full_name.casefold()),
        "merged": project.labels.filter(merged_into=label).select_related("group"),
    }
    return render(request, "documents/labels/label.html", {"project": project, **context})


def merge(request: Request, project: Project, label_id: int) -> HttpResponse:
    label = editing.find_label(project, label_id)
    heir = editing.find_label(project, cleaned(MergeForm(request.POST or request.GET))["into"])
    if request.method == "POST":
        editing.merge_label(project, request.user, label.pk, heir.pk)
        messages.success(request, f"“{label.full_name}” is merged into “{heir.full_name}”.")
        return redirect("labels", project.pk)
    editing.check_merge(label, heir)
    context = {"label": label, "heir": heir, "effect": usage.merge_effect(project, label, heir)}
    return render(request, "documents/labels/merge.html", {"project": project, **context})


def retire(request: Request, project: Project, label_id: int, retired: bool) -> HttpResponse:
    label = editing.set_retired(project, request.user, label_id, retired=retired)
    messages.success(request, f"“{label.full_name}” is {'retired' if retired else 'back in use'}.")
    return redirect("labels", project.pk)


def group(request: Request, project: Project) -> HttpResponse:
    fields = cleaned(GroupForm(request.POST))
    editing.set_single_choice(
        project, request.user, fields["group"], single=fields["single"], seen=fields["seen"]
    )
    return redirect("labels", project.pk)


def add_label(request: Request, project: Project) -> HttpResponse:
    """From the review screen. A bare name joins the only group, where it would otherwise start a second."""
    name, catalog = request.POST.get("name", "").replace("\0", ""), Catalog(project)
    groups = {catalog.groups[label.group_id].name for label in catalog.labels.values()}
    if len(groups) == 1 and (group := groups.pop()) and name.strip() and "/" not in name:
        name = f"{group}/{name}"
    try:
        (label,) = editing.add_labels(project, request.user, [(name, "")])
    except Refusal as refusal:
        return JsonResponse({"detail": str(refusal)}, status=422)
    return JsonResponse({"id": label.pk, "scheme": scheme(project, Catalog(project))})
