"""What a purpose's dashboard shows. It reads one stored snapshot, and the project's own counts."""

import math
from typing import Any

from annotator.quality.dashboard import curves
from annotator.quality.planner.advice import advise, latest_audit
from annotator.quality.planner.goals import aim_of, goal_of, plan_for, state_of
from annotator.quality.planner.headline import headlines
from annotator.quality.planner.models import Goal
from annotator.quality.planner.wording import describe_goal
from annotator.review.concerns import open_concerns
from annotator.training.figures import Figures, read_figures
from annotator.training.models import ranking_of
from corpus.errors import version_of
from corpus.models import Project

LABELS_SHOWN = 15
MARGINS = (0.05, 0.03, 0.02, 0.01)


class Dashboard:
    live_parts: tuple[str, ...] = ("answer", "progress", "detail")  # Templates, and their elements' ids.
    offers_margin = False  # On the score, as a goal.

    def overview(self, project: Project) -> dict[str, Any]:
        """Cheap enough for every poll. Its "version" changes whenever the page should."""
        found, goal = read_figures(project), goal_of(project)
        advice = advise(project, found, goal)
        flagged = project.flags.values("document").distinct().count()
        concerns = open_concerns(project, found)
        counts = (project.revision, project.document_count, project.reviewed_count, project.corrected_count)
        return {
            "project": project,
            "figures": found,
            "goal": goal,
            "goal_words": goal and describe_goal(goal, found),
            "goal_seen": state_of(goal),
            "advice": advice,
            "flagged": flagged,
            "concerns": concerns,
            "version": version_of(found.taken_at, advice, state_of(goal), flagged, concerns, counts),
        }

    def details(self, context: dict[str, Any]) -> dict[str, Any]:
        """The rest of the page, from the overview."""
        project, found, goal = context["project"], context["figures"], context["goal"]
        corrects = aim_of(project, goal) == "labels"  # The forecast is of that order.
        plan = plan_for(project, found, goal) if goal and corrects else None
        return {
            "f_chart": curves.f_chart(found, goal, plan, ahead=corrects),
            "corrects": corrects,
            "reduction_chart": curves.reduction_chart(found),
            "error_chart": curves.error_chart(found),
            "profit_note": ranking_of(project).note,
            "headlines": headlines(project, found),
            "audit": latest_audit(project),
            "margins": sorted({*MARGINS, goal.amount}, reverse=True) if goal and goal.is_margin else MARGINS,
            "offers_margin": self.offers_margin or (goal and goal.kind == Goal.Kind.MARGIN),
            "labels": found.labels[:LABELS_SHOWN],
            "next_target": next_target(found),
        }


def next_target(found: Figures) -> float:
    """A round figure to start the planner with, that removes at least a third of today's error."""
    return min(0.99, math.ceil((1 - (1 - found.f.value) * 2 / 3) * 20) / 20) if found.f else 0.9
