"""The one answer to "when do I stop?". Goal, budget, costs and audits all go into it."""

import math
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q

from annotator.quality.audit.models import OPEN, Audit
from annotator.quality.planner import wording
from annotator.quality.planner.goals import budget_left, plan_for, worth_reviewing
from annotator.quality.planner.headline import margin_of
from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures
from annotator.wording import counted
from corpus.models import Project

Step = Literal["import", "wait", "review", "plan", "audit", "report", "results"]
GO_ON, STOP = "Keep reviewing", "You can stop"
PROOF = "If you need proof of the quality, an audit gives it."


@dataclass(frozen=True)
class Advice:
    verdict: str
    sentence: str
    step: Step

    @property
    def may_stop(self) -> bool:
        return self.verdict == STOP


def go_on(sentence: str) -> Advice:
    return Advice(GO_ON, sentence, "review")


def stop(reason: str) -> Advice:
    return Advice(STOP, f"{reason} {PROOF}", "audit")


def latest_audit(project: Project) -> Audit | None:
    # One file's result does not speak for the project.
    audits = project.audits.filter(Q(state__in=OPEN) | Q(state=Audit.State.DONE, file_name=""))
    return audits.defer("design", "sources").last()


def advise(project: Project, figures: Figures, goal: Goal | None) -> Advice:
    audit = latest_audit(project)
    if audit and audit.is_open:
        done = f"{audit.labelled:,} of its {audit.size:,} documents labelled"
        return Advice("Finish the audit", f"Audit {audit.number} is under way, with {done}.", "review")
    if not project.pool_count and figures.models:
        return Advice(STOP, "Every document came with its right labels, so the scores are exact.", "results")
    if not project.pool_count:
        return Advice("Nothing to review yet", "Import documents that need labels.", "import")
    budget = goal if goal and goal.is_budget else None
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
        return stop(f"The {spent}.")
    if not figures.taken_at:
        return Advice("Not ready yet", "Figures appear once the project has labels and is ranked.", "wait")
    if project.bulk_count and (not project.waiting_count or 2 * project.bulk_count > project.pool_count):
        given = f"Nobody has read the {counted(project.bulk_count, 'document')} labelled in bulk"
        return Advice("Audit to know the quality", f"{given}, so no estimate covers them.", "audit")
    if not figures.f:
        return go_on("There is too little evidence for an estimate yet. It takes up to 50 reviews.")
    if not project.waiting_count:
        check = "An audit labelled by someone else can measure what people got wrong."
        return Advice(STOP, f"Every document is reviewed. {check}", "audit")
    worth = worth_reviewing(project)
    if worth == 0:
        return stop("By your costs, no review is worth its cost any more.")
    if worth and not goal:
        return go_on(f"By your costs, about {counted(worth, 'more review')} will pay.")
    if not goal:
        return Advice("Choose when to stop", "Set a target or a budget, or say what errors cost.", "plan")
    if goal.is_target:
        return towards_target(project, figures, goal)
    if not budget:
        return towards_margin(figures, goal)
    words = f"budget of {wording.describe_goal(goal, figures)}"
    if not plan:
        return go_on(f"What the {words} buys depends on the pace, which a few reviews will show.")
    gain = f"the quality score from {figures.f.value:.3f} to {wording.score(plan.f)}"
    outlook = f"The {words} leaves {wording.work(plan)}, which should take {gain}."
    return go_on(outlook + wording.where_it_stops(plan))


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
        return Advice(STOP, f"{found}, which meets the target.", "report")
    latest = project.reviews.exclude(batch=audit.batch).order_by("-pk").only("created_at").first()
    if latest and audit.ended_at and latest.created_at > audit.ended_at:
        return None
    if spent:
        return Advice(STOP, f"{found}, and the {spent}.", "report")
    if not goal:
        return Advice("Stop if this is good enough", f"{found}.", "report")
    if not target:
        return None
    aim = f"the target of {target.amount:g}"
    if interval["value"] >= target.amount or not project.waiting_count:
        larger = f"{found}, which does not prove {aim}: a larger audit would say more."
        return Advice("Not proved yet", larger, "audit")
    return go_on(f"{found}, with its best guess under {aim}.")


def towards_target(project: Project, figures: Figures, goal: Goal) -> Advice:
    plan = plan_for(project, figures, goal)
    assert plan, "There is a forecast wherever there is an estimate."
    if not plan.reviews.high:
        return stop("Your target is very likely reached.")
    if not plan.reviews.value:
        return go_on(f"Your target may be reached: {wording.to_be_sure(plan)}.")
    return go_on(f"Your target takes {wording.work(plan)}.{wording.where_it_stops(plan)}")


def towards_margin(figures: Figures, goal: Goal) -> Advice:
    if (margin := margin_of(figures)) is None:
        return go_on("The next review will show how well the score is known.")
    known = f"known to within {math.ceil(margin * 1000) / 10:g} in 100"
    now = f"Each score is {known}" if len(figures.models) > 1 else f"The score is {known}"
    if margin <= goal.amount:
        return stop(f"{now}, which meets your goal.")
    return go_on(f"{now}, and your goal is {goal.amount * 100:g} in 100.")
