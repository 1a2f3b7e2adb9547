"""Setting a goal, and working out what it takes or what it buys."""

import math
from bisect import bisect_left
from dataclasses import astuple, dataclass

from django.contrib.auth.models import User
from django.db.models import Max

from annotator.purposes.lookup import purpose_of
from annotator.quality import effort
from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures
from annotator.training.models import PublishedPlan, ranking_of
from annotator.training.requests import request_refresh
from corpus.errors import Refusal, require_current, version_of
from corpus.models import Project
from corpus.projects import current, locked, log_change
from ranking.forecast import Forecast, Narrowing
from ranking.ranges import Estimate

LARGEST_BUDGET = 10**8
CHANGED = "The goal has been changed since this page was opened."


@dataclass(frozen=True)
class GoalPlan:
    """A goal's further reviews, their hours (None until the pace is known), and the quality after them."""

    reviews: Estimate
    hours: Estimate | None
    f: Estimate
    recall: Estimate
    margin: float | None  # Of the score or the shares, where the order measures them.
    stops_after: int | None  # The reviews left in a profit queue that closes before the goal.
    readings_each: float  # Under double review a document takes more than one review.


def new_goal(project: Project, kind: str, amount: float) -> Goal:
    """Checked, and not saved."""
    purpose_of(project).require("goals")
    goal = Goal(project=project, kind=kind, amount=amount)
    if goal.is_target and not 0 < amount <= 1:
        raise Refusal(f"A target is above 0 and at most 1, such as 0.95, and not {amount:g}.")
    if goal.is_margin and not 0.01 <= amount <= 0.5:
        raise Refusal(f"A margin is from 0.01 to 0.5, such as 0.03, and not {amount:g}.")
    if not 0 < amount <= LARGEST_BUDGET:
        raise Refusal(f"A budget is above 0 and at most {LARGEST_BUDGET:,}, and not {amount:g}.")
    if kind == Goal.Kind.REVIEWS and amount % 1:
        raise Refusal(f"A number of reviews is whole, and {amount:g} is not.")
    goal.after_review = project.reviews.aggregate(last=Max("pk", default=0))["last"]
    return goal


def set_goal(project: Project, actor: User, kind: str, amount: float, seen: str | None = None) -> Goal:
    goal = new_goal(project, kind, amount)
    with locked(project.pk):
        require_current(seen, state_of(goal_of(project)), CHANGED)
        goal.save()
        what = "target" if goal.is_target else "budget" if goal.is_budget else "goal"
        log_change(project, actor, f"Set the {what}: {kind} {amount:g}")
        reorder(project)
    return goal


def clear_goal(project: Project, actor: User, seen: str | None = None) -> None:
    with locked(project.pk):
        if goal := goal_of(project):
            require_current(seen, state_of(goal), CHANGED)
            goal.delete()
            log_change(project, actor, "Removed the goal")
            reorder(project)


def reorder(project: Project) -> None:
    """The goal sets the order. Until there are documents, there is none."""
    if current(project.pk).document_count:
        request_refresh(project)


def goal_of(project: Project) -> Goal | None:
    return Goal.objects.filter(project=project).first()


def state_of(goal: Goal | None) -> str:
    return version_of(goal and (goal.kind, goal.amount, goal.after_review))


def budget_left(goal: Goal) -> float:
    spent = effort.readings_since if goal.kind == Goal.Kind.REVIEWS else effort.hours_since
    return max(0.0, round(goal.amount - spent(goal.project, goal.after_review), 9))


def worth_reviewing(project: Project) -> int | None:
    """The documents that a profit queue will still serve, duplicates as one. None if it serves them all."""
    accepted = ranking_of(project).accepted_count
    hard = PublishedPlan.objects.filter(project=project).values_list("plan__hard__documents", flat=True)
    # The counts run ahead of the last refresh's plan, but count every duplicate.
    return max(0, min(project.unread_count - accepted, hard.first() or 0)) if accepted else None


def aim_of(project: Project, goal: Goal | None) -> str:
    """The goal sets the order: to correct the "labels", or to measure the "score" or the "shares"."""
    purpose = purpose_of(project)
    if not goal or goal.is_budget or "goals" in purpose.refusals:
        return purpose.aim
    return "labels" if goal.is_target else "shares" if goal.kind == Goal.Kind.SHARES else "score"


def margin_of(figures: Figures, kind: str) -> float | None:
    """The furthest that the range of any share, or else of a headline, reaches from its figure."""
    if kind == Goal.Kind.SHARES:
        return figures.share_margin
    of_models = [share for model in figures.models for share in (model.right, model.found)]
    return max((each.margin for each in of_models or (figures.right, figures.found) if each), default=None)


def plan_for(project: Project, figures: Figures, goal: Goal) -> GoalPlan | None:
    """None while there is too little evidence, and for hours while the pace is unknown."""
    forecast, narrowing, pace = figures.forecast, figures.narrowing, figures.seconds_each
    margin, measures = margin_of(figures, goal.kind), aim_of(project, goal) != "labels"
    if not forecast or (goal.kind == Goal.Kind.HOURS and not pace):
        return None
    each = 1 + project.double_review_share * (project.members.filter(user__is_active=True).count() > 1)
    if goal.is_budget:
        left = budget_left(goal) * (3600 / pace if pace and goal.kind == Goal.Kind.HOURS else 1)
        reviews = Estimate(*[math.floor(min(left, forecast.reviews[-1] * each))] * 3)
    else:
        if goal.is_target:
            documents = forecast.needed(goal.amount, goal.kind)
        elif narrowing and margin is not None:
            documents = narrowing.needed(margin, goal.amount)
        else:
            return None
        reviews = Estimate(*(math.ceil(count * each) for count in astuple(documents)))
    worth = None if measures else worth_reviewing(project)
    stop = math.ceil(worth * each) if worth is not None and worth * each < reviews.value else None
    if stop is not None and not goal.is_target:
        reviews = Estimate(stop, stop, stop)
    hours = Estimate(*(count * pace / 3600 for count in astuple(reviews))) if pace else None
    read, forecast = int(reviews.value / each), at_random(forecast) if measures else forecast
    margin = margin_after(narrowing, margin, read) if measures and narrowing and margin is not None else None
    return GoalPlan(reviews, hours, forecast.after(read), forecast.after(read, "recall"), margin, stop, each)


def until_sure(target: Goal, plan: GoalPlan, now: Estimate, figures: Figures) -> Estimate:
    """The reviews until the low end meets the target, if the range shrinks in step with the error."""
    assert figures.forecast, "A plan comes from one."
    beyond = 1 - (1 - target.amount) * (1 - now.value) / (1 - now.low)
    usual = math.ceil(figures.forecast.needed(beyond, target.kind).value * plan.readings_each)
    return Estimate(plan.reviews.low, max(min(usual, plan.reviews.high), 1), plan.reviews.high)


def at_random(forecast: Forecast) -> Forecast:
    """An order that measures removes the errors only about in step with the documents read."""
    f, recall = ([[line[0], line[-1]] for line in band] for band in (forecast.f, forecast.recall))
    return Forecast([0, forecast.reviews[-1]], f, recall)


def margin_after(narrowing: Narrowing, margin: float, reviews: int) -> float:
    """To a thousandth."""
    thousandths = range(math.ceil(margin * 1000))
    return (
        bisect_left(thousandths, True, key=lambda n: narrowing.needed(margin, n / 1000).value <= reviews)
        / 1000
    )
