"""The one sentence that says where a project stands and what to do next."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Q

from annotator.quality.audit.models import OPEN, Audit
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
    # One file's result does not speak for the project.
    audits = project.audits.filter(Q(state__in=OPEN) | Q(state=Audit.State.DONE, file_name=""))
    audit = audits.defer("design", "sources").last()
    if audit and audit.is_open:
        done = f"{audit.labelled:,} of its {audit.size:,} documents labelled"
        return Advice(f"Audit {audit.number} is under way, with {done}: review to finish it.", "review")
    if not project.pool_count:
        return Advice("There is nothing to review yet: import documents that need labels.", "import")
    budget = goal if goal and not goal.is_target else None
    plan = budget and plan_for(project, figures, budget)
    spent = ""
    if budget and (
        not budget_left(budget)
        or (plan and not plan.reviews.value and plan.stops_after is None and project.waiting_count)
    ):
        spent = f"budget of {wording.describe_goal(budget, figures)} is spent"
    if audit and (certified := after_audit(project, figures, goal, audit, spent)):
        return certified
    if spent:
        now = f"{figures.name} estimated at {wording.score(figures.f)}" if figures.f else "no estimate yet"
        return Advice(f"The {spent}, with {now}: stop, and audit to certify it.", "audit")
    if not figures.taken_at:
        return Advice("The first figures will appear once the project has labels and is ranked.", "wait")
    if not figures.f:
        return Advice("There is too little evidence for an estimate yet: review more documents.", "review")
    if not project.waiting_count:
        check = "an audit labelled by someone else can measure what people got wrong"
        return Advice(f"Every document is reviewed: {check}.", "audit")
    now = f"Estimated {figures.name} is {wording.score(figures.f)}"
    worth = worth_reviewing(project)
    if worth == 0:
        return Advice(f"{now}, and no review is worth its cost: stop, and audit to certify it.", "audit")
    if worth and not goal:
        return Advice(f"{now}: review on for as long as it is worth the cost.", "review")
    if not goal:
        return Advice(f"{now}: set a target or a budget to see when to stop.", "plan")
    if goal.is_target:
        return towards_target(project, figures, goal)
    words = f"budget of {wording.describe_goal(goal, figures)}"
    if not plan:
        return Advice(f"What the {words} buys depends on the pace: review to measure it.", "review")
    gain = f"{figures.name} from {figures.f.value:.3f} to {wording.score(plan.f)}"
    outlook = f"The {words} leaves {wording.work(plan)}, which should take {gain}."
    return Advice(outlook + wording.where_it_stops(plan), "review")


def after_audit(
    project: Project, figures: Figures, goal: Goal | None, audit: Audit, spent: str
) -> Advice | None:
    """None if the audit no longer speaks for the project, or the team has moved on without its blessing."""
    if audit.outdated:
        return None
    target = goal if goal and goal.is_target else None
    name, measure = (wording.measure_of(target, figures), target.kind) if target else (audit.name, "f")
    interval = audit.result[measure]
    found = f"Audit {audit.number} puts {name} between {interval['low']:.3f} and {interval['high']:.3f}"
    found += ", if people’s answers are right" * bool(audit.proviso)
    # An answer corrected after the result was no longer blind, so it cannot be what proves the target.
    proved = min(result[measure]["low"] for result in (audit.result, *audit.earlier_results))
    if target and proved >= target.amount:
        return Advice(f"{found}, which meets the target: print the report and export its labels.", "report")
    latest = project.reviews.exclude(batch=audit.batch).order_by("-pk").only("created_at").first()
    if latest and audit.ended_at and latest.created_at > audit.ended_at:
        return None
    if spent:
        return Advice(f"{found}, and the {spent}: print the report.", "report")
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
