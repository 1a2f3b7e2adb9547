"""The paper's matrices: editing, importing and exporting them."""

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.quality.costs import terms
from annotator.quality.costs.forms import CombinationForm, GroupForm, LabelForm
from annotator.quality.costs.views import SAVED, saves
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.inputs import scheme_of
from annotator.training.pricing import terms_of
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Project
from ranking.joint.tariff import Tariff

# Two grids of this size come close to the 1,000 fields that Django takes in one form.
LARGEST_GRID = 20


@project_page(Role.LEAD)
def matrices(request: Request, project: Project) -> HttpResponse:
    catalog = Catalog(project)
    if (current := terms_of(project, catalog)) is None:
        return redirect("costs", project.pk)
    costs = current.costs
    form = CombinationForm(request.POST or None, sorted(catalog.by_name))
    if saves(request, form, lambda: terms.add_combination(project, request.user, form.combination())):
        return redirect("matrices", project.pk)
    priced = {catalog.labels[catalog.by_name[group.labels[0]]].group_id for group in costs.groups}
    groups = [
        (group, size, size <= LARGEST_GRID, group.pk in priced)
        for group in catalog.groups.values()
        if group.single_choice and (size := len(catalog.members(group.pk))) > 1
    ]
    labels = [
        (label, costs.matrices(label.name), label.name in costs.labels)
        for label in sorted(
            catalog.labels.values(), key=lambda label: (label.name not in costs.labels, label.name)
        )
    ]
    context = {"project": project, "terms": current, "labels": labels, "groups": groups, "form": form}
    return render(request, "quality/costs/matrices.html", context)


@project_page(Role.LEAD)
def label_matrices(request: Request, project: Project, label_id: int) -> HttpResponse:
    catalog = Catalog(project)
    if label_id not in catalog.labels:
        raise Http404("The project has no such label.")
    name, costs = catalog.labels[label_id].name, terms.required(terms_of(project, catalog)).costs
    form = LabelForm(request.POST or None, costs.matrices(name))
    if "remove" in request.POST:
        terms.set_label_matrices(project, request.user, name, None)
    elif not saves(
        request, form, lambda: terms.set_label_matrices(project, request.user, name, form.matrices())
    ):
        context = {"project": project, "name": name, "form": form, "has_own": name in costs.labels}
        return render(request, "quality/costs/matrix.html", context)
    return redirect("matrices", project.pk)


@project_page(Role.LEAD)
def group_matrices(request: Request, project: Project, group_id: int) -> HttpResponse:
    catalog = Catalog(project)
    names = [catalog.labels[pk].name for pk in catalog.members(group_id)]
    if len(names) < 2 or not catalog.groups[group_id].single_choice:
        raise Http404("The project has no such single-choice group.")
    if "remove" in request.POST:
        terms.set_group_matrices(project, request.user, names, None)
        return redirect("matrices", project.pk)
    if len(names) > LARGEST_GRID:
        raise Refusal(f"A group of over {LARGEST_GRID} labels takes its matrices from a costs file.")
    costs = terms.required(terms_of(project, catalog)).costs
    form = GroupForm(
        request.POST or None, Tariff(costs, scheme_of(catalog, list(catalog.labels))).group(names[0])
    )
    if saves(request, form, lambda: terms.set_group_matrices(project, request.user, names, form.matrices())):
        return redirect("matrices", project.pk)
    has_own = any(group.labels[0] in names for group in costs.groups)
    context = {"project": project, "name": catalog.groups[group_id].name or "All labels", "form": form}
    return render(request, "quality/costs/matrix.html", context | {"has_own": has_own})


@project_page(Role.LEAD)
@require_POST
def remove_combination(request: Request, project: Project) -> HttpResponse:
    terms.remove_combination(project, request.user, request.POST.get("combination", ""))
    return redirect("matrices", project.pk)


@project_page(Role.LEAD)
def costs_file(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":
        figures = terms.required(terms_of(project, Catalog(project))).figures()
        headers = {"Content-Disposition": 'attachment; filename="costs.json"'}
        return JsonResponse(figures, json_dumps_params={"indent": 2, "ensure_ascii": False}, headers=headers)
    if not (file := request.FILES.get("file")):
        raise Refusal("Choose a costs file to import.")
    terms.import_terms(project, request.user, file.read(terms.LARGEST_FILE + 1))
    messages.success(request, SAVED)
    return redirect("matrices", project.pk)
