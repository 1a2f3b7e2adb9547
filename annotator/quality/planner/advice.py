"""The one sentence that says where a project stands and what to do next."""

from dataclasses import dataclass
from typing import Literal

from annotator.quality.audit.models import Audit
from annotator.quality.planner import wording
from annotator.quality.planner.goals import budget_left, plan_for, worth_reviewing
from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures
from corpus.models import Project

Step = Literal["import", "wait", "review", "plan", "audit", "report"]


@dataclass(frozen=True)
class Advice:
    sentence: str
    step: Step


def advise(project: Project, figures: Figures, goal: Goal | None) -> Advice:
    audit = project.audits.exclude(state=Audit.State.ABANDONED).defer("design").last()
    if audit and audit.is_open:
        done = f"{audit.labelled:,} of its {audit.size:,} documents labelled"
        return Advice(f"Audit {audit.number} is under way, with {done}: review to finish it.", "review")
    if not project.pool_count:
        return Advice("There is nothing to review yet: import documents that need labels.", "import")
    if not figures.taken_at:
        return Advice("The first figures will appear once the project has labels and is ranked.", "wait")
    if audit and (certified := after_audit(project, figures, goal, audit)):
        return certified
    if not figures.f:
        return Advice("There is too little evidence for an estimate yet: review more documents.", "review")
    if not project.waiting_count:
        return Advice("Every document is reviewed: an audit can measure what people got wrong.", "audit")
    now = f"Estimated {figures.name} is {wording.score(figures.f)}"
    worth = worth_reviewing(project)
    if worth == 0:
        return Advice(f"{now}, and no review is worth its cost: stop, and audit to certify it.", "audit")
    if worth and not goal:
        return Advice(f"{now}: review on for as long as it is worth the cost.", "review")
    if not goal:
        return Advice(f"{now}: set a target or a budget to see when to stop.", "plan")
    return (towards_target if goal.is_target else within_budget)(project, figures, goal)


def after_audit(project: Project, figures: Figures, goal: Goal | None, audit: Audit) -> Advice | None:
    """None if the audit no longer speaks for the project, or the team has moved on without its blessing."""
    if audit.pool_count != project.pool_count or audit.name != figures.name:
        return None
    target = goal if goal and goal.is_target else None
    name = wording.measure_of(target, figures) if target else figures.name
    interval = audit.result[target.kind if target else "f"]
    found = f"Audit {audit.number} puts {name} between {interval['low']:.3f} and {interval['high']:.3f}"
    if target and interval["low"] >= target.amount:
        return Advice(f"{found}, which meets the target: print the report and export its labels.", "report")
    if project.pool_count - project.waiting_count > audit.answered_count + audit.size:
        return None
    if not target:
        return Advice(f"{found}: print the report, or review on.", "report")
    aim = f"the target of {target.amount:g}"
    if interval["value"] >= target.amount or not project.waiting_count:
        return Advice(f"{found}, which does not prove {aim}: a larger audit would say more.", "audit")
    return Advice(f"{found}, with its best guess under {aim}: review on.", "review")


def towards_target(project: Project, figures: Figures, goal: Goal) -> Advice:
    plan = plan_for(project, figures, goal)
    assert plan, "There is a forecast wherever there is an estimate."
    now = f"Estimated {wording.measure_of(goal, figures)} is {getattr(figures, goal.kind).value:.3f}"
    aim = f"the target of {goal.amount:g}"
    if not plan.reviews.high:
        return Advice(f"{now}, so {aim} is very likely reached: stop, and audit to certify it.", "audit")
    if not plan.reviews.value:
        return Advice(f"{now}, so {aim} may be reached: {wording.to_be_sure(plan)}.", "review")
    return Advice(f"{now}, and {aim} takes {wording.work(plan)}.{wording.where_it_stops(plan)}", "review")


def within_budget(project: Project, figures: Figures, goal: Goal) -> Advice:
    assert figures.f, "Without an estimate, the advice is to get one."
    budget, plan = f"budget of {wording.describe_goal(goal, figures)}", plan_for(project, figures, goal)
    if not budget_left(project, figures, goal) or (plan and not plan.reviews.value):
        now = f"{figures.name} estimated at {wording.score(figures.f)}"
        return Advice(f"The {budget} is spent, with {now}: stop, and audit to certify it.", "audit")
    if not plan:
        return Advice(f"What the {budget} buys depends on the pace: review to measure it.", "review")
    gain = f"{figures.name} from {figures.f.value:.3f} to {wording.score(plan.f)}"
    outlook = f"The {budget} leaves {wording.work(plan)}, which should take {gain}."
    return Advice(outlook + wording.where_it_stops(plan), "review")
