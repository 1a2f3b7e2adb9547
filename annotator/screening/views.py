"""A screening project's dashboard and report, at the addresses where other projects have theirs."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from annotator.quality.dashboard import curves
from annotator.quality.dashboard.views import live_update
from annotator.review.rulings import disputes
from annotator.screening.drawing import finds_chart, without_bands
from annotator.screening.report import Report
from annotator.screening.standing import percent, progress_of, verdict
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.figures import read_figures
from annotator.wording import duration
from corpus.errors import version_of
from corpus.models import Project
from corpus.reviews import SECOND_REVIEW

View = Callable[..., Any]


def by_purpose(usual: View, screening: View) -> View:
    """Each of the two checks access for itself."""

    @wraps(usual)
    def view(request: Request, project_id: int) -> Any:
        screens = Project.objects.filter(pk=project_id, purpose=Project.Purpose.FIND).exists()
        return (screening if screens else usual)(request, project_id=project_id)

    return view


@project_page(Role.LEAD)
def dashboard(request: Request, project: Project) -> HttpResponse:
    context = overview(project)
    return render(request, "screening/dashboard.html", context | details(context))


@project_page(Role.LEAD)
def figures(request: Request, project: Project) -> HttpResponse:
    return live_update(request, "screening/update.html", overview(project), details)


def overview(project: Project) -> dict[str, Any]:
    found = read_figures(project)
    progress = progress_of(project, found)
    shown = {
        "verdict": verdict(project, progress),
        "disputed": disputes(project).count(),
        "maybe": project.skips.filter(document__needs_second_review=False)
        .values("document")
        .distinct()
        .count(),
        "awaiting_second": project.assignments.filter(batch=SECOND_REVIEW).count(),
        "flagged": project.flags.values("document").distinct().count(),
    }
    version = version_of(found.taken_at, shown)
    return {"project": project, "figures": found, "progress": progress, "version": version, **shown}


def details(context: dict[str, Any]) -> dict[str, Any]:
    project, found, progress = context["project"], context["figures"], context["progress"]
    if not progress:
        return {}
    hours_each = (found.seconds_each or 0) * (1 + project.double_review_share) / 3600
    total = progress.reviewed + progress.unread + project.example_count
    stops = [
        {
            "recall": percent(stop.recall),
            "is_target": stop.recall == progress.recall,
            "reviews": stop.reviews,
            "time": duration(stop.reviews * hours_each) if hours_each else "",
            "unread": progress.unread - stop.reviews,
        }
        for stop in progress.stops
    ]
    return {
        "recall": percent(progress.recall),
        "total": total,
        "screened": total - progress.unread + progress.undecided,
        "stops": stops,
        "finds_chart": finds_chart(progress),
        "f_chart": without_bands(curves.f_chart(found, ahead=False)),
        "reduction_chart": curves.reduction_chart(found),
    }


@project_page(Role.LEAD)
def report(request: Request, project: Project) -> HttpResponse:
    made = Report(project)
    if "download" in request.GET:
        return made.response(request.GET["download"] or "html")
    return render(request, "screening/report.html", {"project": project, "report": made})
