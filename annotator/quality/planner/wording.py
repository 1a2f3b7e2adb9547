"""Figures in words."""

import math

from annotator.quality.planner.goals import GoalPlan, margin_of
from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures
from annotator.wording import counted, duration
from ranking.ranges import Estimate


def score(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f} to {estimate.high:.3f})"


def between(interval: Estimate) -> str:
    return f"between {interval.low:.3f} and {interval.high:.3f}"


def under(figure: float, target: Goal) -> str:
    """Rounding never lifts it to the target."""
    return f"{figure - 0.0005 * (round(figure, 3) >= target.amount):.3f}"


def in_100(margin: float) -> str:
    return f"{math.ceil(round(margin * 1000, 6)) / 10:g} in 100"


def known_to(figures: Figures, kind: str, margin: float) -> str:
    scores = "Each score" if len(figures.models) > 1 else "The score"
    return f"{'Each share' if kind == Goal.Kind.SHARES else scores} is known to within {in_100(margin)}"


def measure_of(goal: Goal, figures: Figures) -> str:
    return "recall" if goal.kind == Goal.Kind.RECALL else figures.name


def describe_goal(goal: Goal, figures: Figures) -> str:
    if goal.is_target:
        return f"{measure_of(goal, figures)} of {goal.amount:g}"
    if goal.is_margin:
        what = "shares" if goal.kind == Goal.Kind.SHARES else "scores"
        return f"{what} known to within {goal.amount * 100:g} in 100"
    return counted(goal.amount, "review") if goal.kind == Goal.Kind.REVIEWS else duration(goal.amount)


def work(plan: GoalPlan) -> str:
    """Such as "about 420 more reviews (310 to 600), 2.1 hours at this team's pace"."""
    reviews = plan.reviews
    words = counted(reviews.value, "more review")
    if reviews.width:
        words = f"about {words} ({reviews.low:,.0f} to {reviews.high:,.0f})"
    return f"{words}, {duration(plan.hours.value)} at this team’s pace" if plan.hours else words


def answer(goal: Goal, plan: GoalPlan | None, figures: Figures) -> str:
    """The planner's reply to a question."""
    if not plan:
        lacking = (
            "The team’s pace is not known"
            if figures.forecast and goal.is_budget
            else "There is too little evidence for a forecast"
        )
        return f"{lacking} yet. Review a few more documents."
    if goal.is_margin:
        now = known_to(figures, goal.kind, margin_of(figures, goal.kind) or 0)
        return f"{now} now. That takes {work(plan)}." if plan.reviews.high else f"{now} already."
    if goal.is_budget:
        expected = f"a quality score of {score(plan.f)} and recall of {score(plan.recall)}"
        if plan.margin is not None:
            expected = f"to know the score to within about {in_100(plan.margin)}"
        return f"After {work(plan)}, expect {expected}.{where_it_stops(plan)}"
    if not plan.reviews.high:
        now = f"{measure_of(goal, figures)} is {score(getattr(plan, goal.kind))}"
        return f"That is very likely reached already: {now}."
    if not plan.reviews.value:
        sure = f"up to {counted(plan.reviews.high, 'more review')} would make it very likely"
        return f"That may be reached already: {sure}."
    return f"Reaching {goal.amount:g} takes {work(plan)}.{where_it_stops(plan)}"


def where_it_stops(plan: GoalPlan) -> str:
    """A sentence to append, if the queue closes before the goal."""
    if plan.stops_after is None:
        return ""
    return (
        f" By your costs the queue stops after {counted(plan.stops_after, 'more review')}: "
        "to go further, let it serve everything, under Costs."
    )
