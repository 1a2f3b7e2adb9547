"""The list of audits with the form for a new one, and each audit's own page."""

from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.quality.audit import services
from annotator.quality.audit.models import Audit
from annotator.review.assignments import kept
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.figures import read_figures
from annotator.wording import duration
from corpus.models import Project


class AuditForm(forms.Form):
    size = forms.IntegerField(
        label="Or choose the size yourself", min_value=1, max_value=services.LARGEST_SIZE
    )


def machine_only(request: Request, project: Project) -> bool:
    """As the address says, unless there is nothing to choose."""
    wanted = {"machine": True, "all": False}.get(request.GET.get("of", ""))
    return services.is_machine_only(project, wanted if project.waiting_count else None)


@project_page(Role.LEAD)
def audits(request: Request, project: Project) -> HttpResponse:
    form, scope = AuditForm(request.POST or None), machine_only(request, project)
    if form.is_valid():
        size, seen = form.cleaned_data["size"], request.POST.get("seen")
        started = services.start_audit(project, request.user, size, machine_only=scope, seen=seen)
        return redirect("audit", project.pk, started.number)
    context = {
        "project": project,
        "form": form,
        "audits": project.audits.defer("design", "sources").reverse(),
        "obstacle": services.why_not_now(project),
        "scope": "machine" if scope else "all",
        "seen": services.starting_state(project),
    }
    return render(request, "quality/audit/list.html", context)


@project_page(Role.LEAD)
def sizes(request: Request, project: Project) -> HttpResponse:
    if services.why_not_now(project):
        return HttpResponseClientRefresh()
    proposed, figures = (
        services.proposed_sizes(project, machine_only(request, project)),
        read_figures(project),
    )
    rows = [
        {
            **row,
            "proves": figures.f and max(0, figures.f.value - row["below"]),
            "time": figures.seconds_each and duration(figures.seconds_each * row["size"] / 3600),
        }
        for row in proposed or ()
    ]
    context = {"project": project, "sizes": rows, "figures": figures}
    return render(request, "quality/audit/sizes.html", context)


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
    return {"project": project, "audit": audit, "kept_from_reviewers": kept(project, audit.batch).count()}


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
