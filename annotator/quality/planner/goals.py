"""Setting a goal, and working out what it takes or what it buys."""

import math
from dataclasses import dataclass

from django.contrib.auth.models import User

from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures, read_figures
from annotator.training.models import ranking_of
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked, log_change
from ranking.ranges import Estimate

LARGEST_BUDGET = 10**8


@dataclass(frozen=True)
class Plan:
    """A goal's further reviews, their hours (None until the pace is known), and the quality after them."""

    reviews: Estimate
    hours: Estimate | None
    f: Estimate
    recall: Estimate
    stops_after: int | None  # The reviews left in a profit queue that closes before the goal.


def new_goal(project: Project, figures: Figures, kind: str, amount: float) -> Goal:
    """Checked, and not saved."""
    goal = Goal(project=project, kind=kind, amount=amount)
    if goal.is_target and not 0 < amount <= 1:
        raise Refusal(f"A target is above 0 and at most 1, such as 0.95, and not {amount:g}.")
    if not 0 < amount <= LARGEST_BUDGET:
        raise Refusal(f"A budget is above 0 and at most {LARGEST_BUDGET:,}, and not {amount:g}.")
    if kind == Goal.Kind.REVIEWS and amount % 1:
        raise Refusal(f"A number of reviews is whole, and {amount:g} is not.")
    goal.spent_before = 0 if goal.is_target else spent(project, figures, kind)
    return goal


def set_goal(project: Project, actor: User, kind: str, amount: float) -> Goal:
    goal = new_goal(project, read_figures(project), kind, amount)
    with locked(project.pk):
        goal.save()
        log_change(project, actor, f"Set the {'target' if goal.is_target else 'budget'}: {kind} {amount:g}")
    return goal


def clear_goal(project: Project, actor: User) -> None:
    with locked(project.pk):
        if Goal.objects.filter(project=project).delete()[0]:
            log_change(project, actor, "Removed the goal")


def goal_of(project: Project) -> Goal | None:
    return Goal.objects.filter(project=project).first()


def spent(project: Project, figures: Figures, kind: str) -> float:
    return project.reviewed_count if kind == Goal.Kind.REVIEWS else figures.seconds / 3600


def budget_left(project: Project, figures: Figures, goal: Goal) -> float:
    return max(0.0, goal.amount - (spent(project, figures, goal.kind) - goal.spent_before))


def worth_reviewing(project: Project) -> int | None:
    """The documents that a profit queue will still serve. None if the queue serves them all."""
    accepted = ranking_of(project).accepted_count
    return max(0, project.waiting_count - accepted) if accepted else None


def plan_for(project: Project, figures: Figures, goal: Goal) -> Plan | None:
    """None while there is too little evidence, or for a budget in hours while the pace is unknown."""
    forecast, pace = figures.forecast, figures.seconds_each
    if not forecast:
        return None
    if goal.is_target:
        reviews = forecast.needed(goal.amount, goal.kind)
    else:
        left = budget_left(project, figures, goal)
        if goal.kind == Goal.Kind.HOURS:
            if not pace:
                return None
            left = left * 3600 / pace
        count = min(math.floor(left), forecast.reviews[-1])
        reviews = Estimate(count, count, count)
    worth = worth_reviewing(project)
    stop = worth if worth is not None and worth < reviews.value else None
    if stop is not None and not goal.is_target:
        reviews = Estimate(stop, stop, stop)
    hours = Estimate(*(n * pace / 3600 for n in (reviews.low, reviews.value, reviews.high))) if pace else None
    count = int(reviews.value)
    return Plan(reviews, hours, forecast.after(count), forecast.after(count, "recall"), stop)
