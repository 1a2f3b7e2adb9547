"""The dashboard. It reads one stored snapshot, and the project's own counts."""

import math
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from annotator.quality.dashboard import curves
from annotator.quality.planner.advice import advise, latest_audit
from annotator.quality.planner.goals import goal_of, plan_for, state_of
from annotator.quality.planner.headline import headlines
from annotator.quality.planner.wording import describe_goal
from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.training.figures import Figures, read_figures
from annotator.training.models import ranking_of
from corpus.errors import version_of
from corpus.models import Project

LABELS_SHOWN = 15
MARGINS = (0.05, 0.03, 0.02, 0.01)


@project_page(Role.LEAD)
def dashboard(request: Request, project: Project) -> HttpResponse:
    context = overview(project)
    return render(request, "quality/dashboard/dashboard.html", context | details(context))


@project_page(Role.LEAD)
def figures(request: Request, project: Project) -> HttpResponse:
    return live_update(request, "quality/dashboard/update.html", overview(project), details)


def live_update(
    request: Request,
    template: str,
    context: dict[str, Any],
    details_of: Callable[[dict[str, Any]], dict[str, Any]],
) -> HttpResponse:
    """The live parts, or nothing if the page already shows their version."""
    if request.GET.get("version") == context["version"]:
        return HttpResponse(status=204)
    response = render(request, template, context | details_of(context))
    return trigger_client_event(response, "figures-changed")


@project_page(Role.LEAD)
def labels(request: Request, project: Project) -> HttpResponse:
    return render(
        request, "quality/dashboard/labels.html", {"project": project, "figures": read_figures(project)}
    )


def overview(project: Project) -> dict[str, Any]:
    found, goal = read_figures(project), goal_of(project)
    advice = advise(project, found, goal)
    flagged = project.flags.values("document").distinct().count()
    counts = (project.revision, project.document_count, project.reviewed_count, project.corrected_count)
    return {
        "project": project,
        "figures": found,
        "goal": goal,
        "goal_words": goal and describe_goal(goal, found),
        "goal_seen": state_of(goal),
        "advice": advice,
        "flagged": flagged,
        "version": version_of(found.taken_at, advice, state_of(goal), flagged, counts),
    }


def details(context: dict[str, Any]) -> dict[str, Any]:
    project, found, goal = context["project"], context["figures"], context["goal"]
    return {
        "f_chart": curves.f_chart(found, goal, goal and plan_for(project, found, goal)),
        "reduction_chart": curves.reduction_chart(found),
        "error_chart": curves.error_chart(found),
        "profit_note": ranking_of(project).note,
        "headlines": headlines(project, found),
        "audit": latest_audit(project),
        "margins": sorted(
            {*MARGINS, *([goal.amount] if goal and goal.kind == "margin" else [])}, reverse=True
        ),
        "labels": found.labels[:LABELS_SHOWN],
        "next_target": next_target(found),
    }


def next_target(found: Figures) -> float:
    """A round figure to start the planner with, that removes at least a third of today's error."""
    return min(0.99, math.ceil((1 - (1 - found.f.value) * 2 / 3) * 20) / 20) if found.f else 0.9
