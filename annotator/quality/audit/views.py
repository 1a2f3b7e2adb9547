"""The list of audits with the form for a new one, and each audit's own page."""

from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.quality.audit import services
from annotator.quality.audit.models import Audit
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.figures import read_figures
from annotator.wording import duration
from corpus.models import Project


class AuditForm(forms.Form):
    size = forms.IntegerField(
        label="Or choose the size yourself", min_value=1, max_value=services.LARGEST_SIZE
    )


@project_page(Role.LEAD)
def audits(request: Request, project: Project) -> HttpResponse:
    form = AuditForm(request.POST or None)
    if form.is_valid():
        return redirect(
            "audit", project.pk, services.start_audit(project, request.user, **form.cleaned_data).number
        )
    record = project.audits.defer("design").reverse()
    context = {"project": project, "form": form, "audits": record, "obstacle": services.why_not_now(project)}
    return render(request, "quality/audit/list.html", context)


@project_page(Role.LEAD)
def sizes(request: Request, project: Project) -> HttpResponse:
    if services.why_not_now(project):
        return HttpResponseClientRefresh()
    proposed, figures = services.proposed_sizes(project), read_figures(project)
    rows = [
        {
            **row,
            "proves": figures.f and max(0, figures.f.value - row["below"]),
            "time": figures.seconds_each and duration(figures.seconds_each * row["size"] / 3600),
        }
        for row in proposed or ()
    ]
    return render(
        request, "quality/audit/sizes.html", {"project": project, "sizes": rows, "figures": figures}
    )


@project_page(Role.LEAD)
def audit(request: Request, project: Project, number: int) -> HttpResponse:
    return render(
        request, "quality/audit/audit.html", describe(project, services.find_audit(project, number))
    )


@project_page(Role.LEAD)
def progress(request: Request, project: Project, number: int) -> HttpResponse:
    found = services.find_audit(project, number)
    if found.state != request.GET.get("state"):
        return HttpResponseClientRefresh()
    return render(request, "quality/audit/progress.html", describe(project, found))


def describe(project: Project, audit: Audit) -> dict[str, Any]:
    kept = project.assignments.filter(batch=audit.batch, not_for__isnull=False)
    return {"project": project, "audit": audit, "kept_from_reviewers": kept.count()}


@project_page(Role.LEAD)
def export(request: Request, project: Project, number: int) -> HttpResponseBase:
    return services.frozen_export(services.find_audit(project, number))


@project_page(Role.LEAD)
@require_POST
def abandon(request: Request, project: Project, number: int) -> HttpResponse:
    services.abandon_audit(project, request.user, number)
    return redirect("audit", project.pk, number)


@project_page(Role.LEAD)
@require_POST
def open_to_everyone(request: Request, project: Project, number: int) -> HttpResponse:
    services.open_to_everyone(project, request.user, number)
    return redirect("audit", project.pk, number)
