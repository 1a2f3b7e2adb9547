"""The costs in plain terms beside the plan that follows from them, and the paper's matrices."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotator.forms import saves
from annotator.quality.costs import repricing
from annotator.quality.costs.forms import CombinationForm, MatricesForm, PlainTermsForm
from annotator.quality.costs.outlook import outlook
from annotator.quality.costs.pricing import CostTerms, terms_of
from annotator.teams.access import Request
from annotator.training.inputs import scheme_of
from annotator.training.models import ranking_of
from corpus.catalog import Catalog
from corpus.errors import Refusal, Stale
from corpus.models import Project
from ranking.joint.tariff import Tariff

# Two grids of this size come close to the 1,000 fields that Django takes in one form.
LARGEST_GRID = 20


def change(request: Request, project: Project, edit: repricing.Edit) -> None:
    repricing.change_costs(project, request.user, edit, request.POST.get("seen"))
    messages.success(request, "The costs are saved.")


def required_terms(project: Project, catalog: Catalog) -> CostTerms:
    if terms := terms_of(project, catalog):
        return terms
    raise Refusal("This project has no costs yet. Give them in plain terms first.")


def page(request: Request, project: Project, template: str, **context: object) -> HttpResponse:
    """A form that comes back with an error still rests on what its author first saw."""
    seen = request.POST.get("seen") or repricing.state_of(project)
    return render(request, f"quality/costs/{template}.html", {"project": project, "seen": seen, **context})


def changes(request: Request, project: Project, form: forms.Form, edit: repricing.Edit) -> bool:
    """A page that is out of date comes back with today's figures, and not with what was typed."""
    return saves(form, lambda **_: change(request, project, edit), raises=(Stale,))


def costs(request: Request, project: Project) -> HttpResponse:
    current = terms_of(project, Catalog(project))
    form = PlainTermsForm(request.POST or None, initial=PlainTermsForm.initial_for(current))
    if changes(request, project, form, lambda terms: repricing.plain_terms(terms, **form.cleaned_data)):
        return redirect("costs", project.pk)
    return page(request, project, "costs", form=form, terms=current, **plan_context(project))


def plan(request: Request, project: Project) -> HttpResponse:
    """The page asks with the refresh that it shows, and is left alone until there is a newer one."""
    if request.GET.get("shown") == str(ranking_of(project).serial):
        return HttpResponse(status=204)
    return render(request, "quality/costs/plan.html", {"project": project, **plan_context(project)})


def plan_context(project: Project) -> dict[str, object]:
    # The count is read first, so that a refresh in between is fetched again and never missed.
    return {"shown": ranking_of(project).serial, "outlook": outlook(project)}


def matrices(request: Request, project: Project) -> HttpResponse:
    catalog = Catalog(project)
    if (current := terms_of(project, catalog)) is None:
        return redirect("costs", project.pk)
    costs = current.costs
    form = CombinationForm(request.POST or None, sorted(catalog.by_name))
    if changes(request, project, form, lambda terms: repricing.add_combination(terms, form.combination())):
        return redirect("matrices", project.pk)
    priced = {catalog.labels[catalog.by_name[group.labels[0]]].group_id for group in costs.groups}
    groups = [
        (group, size, size <= LARGEST_GRID, group.pk in priced)
        for group in catalog.groups.values()
        if group.single_choice and (size := len(catalog.members(group.pk))) > 1
    ]
    own_first = sorted(catalog.labels.values(), key=lambda each: (each.name not in costs.labels, each.name))
    labels = [(label, costs.matrices(label.name), label.name in costs.labels) for label in own_first]
    return page(request, project, "matrices", terms=current, labels=labels, groups=groups, form=form)


def label_matrices(request: Request, project: Project, label_id: int) -> HttpResponse:
    catalog = Catalog(project)
    if label_id not in catalog.labels:
        raise Http404("The project has no such label.")
    name, costs = catalog.labels[label_id].name, required_terms(project, catalog).costs
    form = MatricesForm(request.POST or None, costs.matrices(name))
    edit = partial(repricing.label_matrices, label=name)
    return edit_matrices(request, project, form, edit, name=name, has_own=name in costs.labels)


def group_matrices(request: Request, project: Project, group_id: int) -> HttpResponse:
    catalog = Catalog(project)
    names = [catalog.labels[pk].name for pk in catalog.members(group_id)]
    if len(names) < 2 or not catalog.groups[group_id].single_choice:
        raise Http404("The project has no such single-choice group.")
    if len(names) > LARGEST_GRID and "remove" not in request.POST:
        raise Refusal(f"A group of over {LARGEST_GRID} labels takes its matrices from a costs file.")
    costs = required_terms(project, catalog).costs
    tariff = Tariff(costs, scheme_of(catalog, list(catalog.labels)))
    form = MatricesForm(request.POST or None, tariff.group(names[0]))
    edit = partial(repricing.group_matrices, labels=names)
    name, has_own = catalog.groups[group_id].name, any(group.labels[0] in names for group in costs.groups)
    return edit_matrices(request, project, form, edit, name=name or "All labels", has_own=has_own)


def edit_matrices(
    request: Request,
    project: Project,
    form: MatricesForm,
    edit: Callable[..., repricing.Edited],
    **context: object,
) -> HttpResponse:
    if "remove" in request.POST:
        change(request, project, partial(edit, matrices=None))
    elif not changes(request, project, form, lambda terms: edit(terms, matrices=form.matrices())):
        return page(request, project, "matrix", form=form, **context)
    return redirect("matrices", project.pk)


def remove_combination(request: Request, project: Project) -> HttpResponse:
    change(request, project, partial(repricing.remove_combination, name=request.POST.get("combination", "")))
    return redirect("matrices", project.pk)


def costs_file(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":
        figures = required_terms(project, Catalog(project)).figures()
        headers = {"Content-Disposition": 'attachment; filename="costs.json"'}
        return JsonResponse(figures, json_dumps_params={"indent": 2, "ensure_ascii": False}, headers=headers)
    if not (file := request.FILES.get("file")):
        raise Refusal("Choose a costs file to import.")
    change(request, project, partial(repricing.costs_file, content=file.read(repricing.LARGEST_FILE + 1)))
    return redirect("matrices", project.pk)
