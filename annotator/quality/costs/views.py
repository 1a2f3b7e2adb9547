"""The costs page: plain terms beside the plan that follows from them."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.quality.costs import terms
from annotator.quality.costs.forms import PlainTermsForm
from annotator.quality.costs.outlook import outlook
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.models import ranking_of
from annotator.training.pricing import terms_of
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Project

SAVED = "The costs are saved."


def saves(request: Request, form: forms.Form, save: Callable[[], None]) -> bool:
    """A refusal is shown on the form, so that what was typed is not lost."""
    if not form.is_valid():
        return False
    try:
        save()
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return False
    messages.success(request, SAVED)
    return True


@project_page(Role.LEAD)
def costs(request: Request, project: Project) -> HttpResponse:
    current = terms_of(project, Catalog(project))
    form = PlainTermsForm(request.POST or None, initial=PlainTermsForm.initial_for(current))
    if saves(request, form, lambda: terms.set_plain_terms(project, request.user, **form.cleaned_data)):
        return redirect("costs", project.pk)
    return render(
        request, "quality/costs/costs.html", {**plan_context(project), "form": form, "terms": current}
    )


@project_page(Role.LEAD)
def plan(request: Request, project: Project) -> HttpResponse:
    """The page asks with the refresh that it shows, and is left alone until there is a newer one."""
    if request.GET.get("shown") == str(refreshes(project)):
        return HttpResponse(status=204)
    return render(request, "quality/costs/plan.html", plan_context(project))


def refreshes(project: Project) -> int:
    return ranking_of(project).serial


def plan_context(project: Project) -> dict[str, object]:
    # The count is read first, so that a refresh in between is fetched again and never missed.
    return {"project": project, "shown": refreshes(project), "outlook": outlook(project)}
