"""The list of audits with the form for a new one, and each audit's own page."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotator.quality.audit import services
from annotator.quality.audit.models import Audit, audits_of, counts_of
from annotator.quality.effort import seconds_each
from annotator.review.assignments import kept
from annotator.teams.access import Request
from annotator.training.figures import read_figures
from annotator.wording import duration
from corpus.exporting import finished_import, finished_imports
from corpus.models import Import, Project


class AuditForm(forms.Form):
    size = forms.IntegerField(
        label="Or choose the size yourself", min_value=1, max_value=services.LARGEST_SIZE
    )


def chosen_file(request: Request, project: Project) -> Import | None:
    return finished_import(project, number) if (number := request.GET.get("import")) else None


def machine_only(request: Request, project: Project, upload: Import | None) -> bool:
    """As the address says, unless there is nothing to choose."""
    wanted = {"machine": True, "all": False}.get(request.GET.get("of", ""))
    return services.is_machine_only(project, wanted if counts_of(project, upload).waiting else None, upload)


def audits(request: Request, project: Project) -> HttpResponse:
    upload = chosen_file(request, project)
    form, scope = AuditForm(request.POST or None), machine_only(request, project, upload)
    if form.is_valid():
        choices: dict[str, Any] = {"machine_only": scope, "upload": upload, "seen": request.POST.get("seen")}
        started = services.start_audit(project, request.user, form.cleaned_data["size"], **choices)
        return redirect("audit", project.pk, started.number)
    context = {
        "project": project,
        "form": form,
        "audits": audits_of(project).reverse(),
        "obstacle": services.why_not_now(project, upload),
        "files": finished_imports(project).only("project", "file_name"),
        "upload": upload,
        "counts": counts_of(project, upload),
        "scope": "machine" if scope else "all",
        "seen": services.starting_state(project),
    }
    return render(request, "quality/audit/list.html", context)


def sizes(request: Request, project: Project) -> HttpResponse:
    if services.why_not_now(project, upload := chosen_file(request, project)):
        return HttpResponseClientRefresh()
    proposed = services.proposed_sizes(project, machine_only(request, project, upload), upload)
    figures = read_figures(project)
    if upload:
        figures = replace(figures, f=None)  # The project's estimate says nothing of one file.
    pace = seconds_each(project, alone=True)
    rows = [
        {
            **row,
            "proves": figures.f and max(0, figures.f.value - row["below"]),
            "time": pace and duration(pace * row["size"] / 3600),
        }
        for row in proposed or ()
    ]
    context = {"project": project, "sizes": rows, "figures": figures}
    return render(request, "quality/audit/sizes.html", context)


def audit(request: Request, project: Project, number: int) -> HttpResponse:
    found = services.find_audit(project, number)
    return render(request, "quality/audit/audit.html", describe(project, found))


def progress(request: Request, project: Project, number: int) -> HttpResponse:
    found = services.find_audit(project, number)
    if found.state != request.GET.get("state"):
        return HttpResponseClientRefresh()
    return render(request, "quality/audit/progress.html", describe(project, found))


def describe(project: Project, audit: Audit) -> dict[str, Any]:
    return {"project": project, "audit": audit, "kept_from_reviewers": kept(project, audit.batch).count()}


def export(request: Request, project: Project, number: int) -> HttpResponseBase:
    return services.frozen_export(services.find_audit(project, number))


def abandon(request: Request, project: Project, number: int) -> HttpResponse:
    services.abandon_audit(project, request.user, number)
    return redirect("audit", project.pk, number)


def open_to_everyone(request: Request, project: Project, number: int) -> HttpResponse:
    services.open_to_everyone(project, request.user, number)
    return redirect("audit", project.pk, number)
