"""The one answer to "when do I stop?". Goal, budget, costs and audits all go into it."""

from dataclasses import astuple, dataclass, replace
from typing import Literal

from django.db.models import Q

from annotator.quality.audit.models import OPEN, Audit
from annotator.quality.audit.weighing import outweighs, standing_audits
from annotator.quality.planner import wording
from annotator.quality.planner.goals import (
    GoalPlan,
    aim_of,
    budget_left,
    goal_of,
    margin_of,
    plan_for,
    state_of,
    until_sure,
    worth_reviewing,
)
from annotator.quality.planner.models import Goal
from annotator.review import concerns
from annotator.training.figures import Figures, StandingAudit, is_overtaken, read_figures
from annotator.wording import counted
from corpus.models import Project
from ranking.ranges import Estimate

Step = Literal["import", "wait", "review", "plan", "audit", "report", "results"]
GO_ON, STOP = "Keep reviewing", "You can stop"
NOT_READY, NOT_PROVED, UP_TO_YOU = "Not ready yet", "Not proved yet", "Stop if this is good enough"
PROOF = "If you need proof of the quality, an audit gives it."
IN_DOUBT = "More blind cards must first show whether the suggestions that were accepted were read."
# Figures move a little at every refresh. So a stop stays until the best guess is under its target, its
# margin is this many times the goal, or more than these few reviews pay again.
HELD_MARGIN, HELD_REVIEWS = 1.25, 5


@dataclass(frozen=True)
class Advice:
    verdict: str
    sentence: str
    step: Step
    reviews_left: Estimate | None = None  # To the goal, where there is a forecast.

    @property
    def may_stop(self) -> bool:
        return self.verdict == STOP

    @property
    def is_ending(self) -> bool:
        return self.verdict in (STOP, UP_TO_YOU, NOT_PROVED)


def go_on(sentence: str, plan: GoalPlan | None = None) -> Advice:
    if not plan:
        return Advice(GO_ON, sentence, "review")
    left = Estimate(*(max(count, 1) for count in astuple(plan.reviews)))
    return Advice(GO_ON, sentence + wording.where_it_stops(plan), "review", left)


def stop(sentence: str, step: Step = "audit") -> Advice:
    return Advice(STOP, sentence, step, Estimate(0, 0, 0))


def latest_audit(project: Project) -> Audit | None:
    # One file's result proves nothing of the project.
    audits = project.audits.filter(Q(state__in=OPEN) | Q(state=Audit.State.DONE, file_name=""))
    return audits.defer("design", "sources").last()


def advise(project: Project, figures: Figures, goal: Goal | None) -> Advice:
    """No stop may rest on suggestions that people accepted unread."""
    advice = by_the_answers(project, figures, goal)
    named = [concern for concern in concerns.open_concerns(project, figures) if concern.accepted]
    is_budget = bool(goal and goal.is_budget)
    is_in_doubt = advice.may_stop and not is_budget and concerns.is_in_doubt(project, figures)
    if not (named or is_in_doubt) or (advice.may_stop and is_proved_of_people(project, goal)):
        return advice
    if advice.may_stop and is_surely_met(figures, goal):
        named = [concern for concern in named if not concern.is_allowed_for]
    if not named:
        return go_on(IN_DOUBT) if is_in_doubt else advice
    unread = " ".join(map(concerns.in_words, named))
    if not advice.is_ending:
        return replace(advice, sentence=f"{advice.sentence} {unread}")
    return go_on(unread) if any(concern.queued for concern in named) else Advice(NOT_PROVED, unread, "wait")


def is_proved_of_people(project: Project, goal: Goal | None) -> bool:
    audits = standing_audits(project) if goal and goal.is_target else []
    return any(goal and proves(audit, goal) and not audit.proviso for audit in audits)


def is_surely_met(figures: Figures, goal: Goal | None) -> bool:
    """By today's figures alone, as a stop that is being held may have come from inflated ones."""
    if not (goal and figures.f) or goal.is_budget:
        return False
    if goal.is_target:
        return bool(getattr(figures, goal.kind).low >= goal.amount)
    return (margin := margin_of(figures, goal.kind)) is not None and margin <= goal.amount


def by_the_answers(project: Project, figures: Figures, goal: Goal | None) -> Advice:
    audit = latest_audit(project)
    if audit and audit.is_open:
        done = f"{audit.labelled:,} of its {audit.size:,} documents labelled"
        return Advice("Finish the audit", f"Audit {audit.number} is under way, with {done}.", "review")
    if not project.pool_count and not figures.models:
        return Advice("Nothing to review yet", "Import documents that need labels.", "import")
    audit = audit if audit and not audit.outdated else None
    if goal and goal.is_budget and is_spent(project, figures, goal):
        spent = f"budget of {wording.describe_goal(goal, figures)} is spent"
        found = weightiest(audit, figures)
        return stop(f"{found}, and the {spent}.", "report") if found else stop(f"The {spent}. {PROOF}")
    if not figures.taken_at:
        return Advice(NOT_READY, "Figures appear once the project has labels and is ranked.", "wait")

    # The first of these that has something to say decides.
    advice = by_the_audits(project, figures, goal) or by_the_estimate(project, figures, goal)
    advice = in_the_light_of_audits(advice, audit, figures, goal)
    if advice.is_ending and is_overtaken(project, figures):
        return Advice(NOT_READY, "The project has changed, and its figures are being renewed.", "wait")
    return advice


def stop_to_hold(project: Project) -> str:
    """For the next `Figures.held_for`."""
    goal = goal_of(project)
    return state_of(goal) if advise(project, read_figures(project), goal).may_stop else ""


def is_spent(project: Project, figures: Figures, budget: Goal) -> bool:
    plan = plan_for(project, figures, budget)
    buys_none = plan and not plan.reviews.value and plan.stops_after is None and project.unread_count
    return bool(buys_none or not budget_left(budget))


def found_by(audit: Audit, measure: str = "f") -> str:
    name, interval = audit.name if measure == "f" else measure, Estimate(**audit.result[measure])
    proviso = ", if people’s answers are right" * bool(audit.proviso)
    return f"Audit {audit.number} puts {name} {wording.between(interval)}{proviso}"


def found_then(audit: StandingAudit, name: str, measure: str) -> str:
    where = f" in {audit.file_name}" * bool(audit.file_name)
    return f"Audit {audit.number} put {name}{where} {wording.between(audit.then[measure])}"


def weightiest(latest: Audit | None, figures: Figures) -> str:
    """What the latest audit found, unless the figures follow another that it does not outweigh."""
    if (against := figures.lowered_by) and not (latest and latest.number == against.number):
        return found_then(against, figures.name, "f")
    return found_by(latest) if latest else ""


def by_the_audits(project: Project, figures: Figures, goal: Goal | None) -> Advice | None:
    """They may stand against a target, or prove it. A proof counts only against those that it outweighs."""
    if not (goal and goal.is_target and (audits := standing_audits(project))):
        return None
    proof = next((audit for audit in reversed(audits) if proves(audit, goal)), None)
    others = {audit.number for audit in audits if not (proof and outweighs(proof, audit))}
    is_in_doubt = False
    counting = [each for each in reversed(figures.audits) if each.number in others]
    for audit in sorted(counting, key=lambda each: not each.lowers):  # First the one that the figures follow.
        now, ours = audit.now[goal.kind], getattr(figures, goal.kind)
        if ours and ours.value < goal.amount <= audit.then[goal.kind].value:
            continue  # It is the other documents that fall short, and the estimate says what they take.
        # With nothing left to read, a best guess that was too low could never be made good.
        if (now.value if project.unread_count else now.high) < goal.amount:
            sentence = stands_against(audit, figures, goal)
            can_go_on = project.unread_count and worth_reviewing(project) != 0
            return go_on(sentence) if can_go_on else Advice(NOT_PROVED, sentence, "audit")
        is_in_doubt |= audit.lowers and now.low < goal.amount
    if proof and not is_in_doubt:
        return stop(f"{found_by(proof, goal.kind)}, which meets the target.", "report")
    return None


def proves(audit: Audit, target: Goal) -> bool:
    # An answer corrected after the result was no longer blind, so it cannot be what proves the target.
    proved = min(result[target.kind]["low"] for result in (audit.result, *audit.earlier_results))
    return proved >= target.amount and not (audit.file_name or audit.outdated)


def stands_against(audit: StandingAudit, figures: Figures, target: Goal) -> str:
    count = audit.corrections
    since = f"With {counted(count, 'document')} corrected since, the" if count else "The"
    return (
        f"{found_then(audit, wording.measure_of(target, figures), target.kind)}. {since} best guess for the "
        f"project is {wording.under(audit.now[target.kind].value, target)}, under the target of "
        f"{target.amount:g}. That stands until corrections close the gap, or an audit that is as large and "
        "covers the same documents finds otherwise."
    )


def in_the_light_of_audits(
    advice: Advice, audit: Audit | None, figures: Figures, goal: Goal | None
) -> Advice:
    """A target has been weighed against the audits already. Any other stop rests on the estimate alone."""
    if audit and advice.step == "plan":
        return Advice(UP_TO_YOU, f"{weightiest(audit, figures)}.", "report")
    if not advice.may_stop or advice.step != "audit":
        return advice
    if goal and goal.is_target and audit:
        unproved = "which does not prove the target: a larger one would say more"
        return replace(advice, sentence=f"{advice.sentence} {found_by(audit, goal.kind)}, {unproved}.")
    if (against := figures.contradicted_by) and not (goal and goal.is_target):
        doubt = f"{found_then(against, figures.name, 'f')}: more is wrong than the estimate allows for."
        return Advice(UP_TO_YOU, f"{advice.sentence} {doubt}", "report")
    if found := weightiest(audit, figures):
        return stop(f"{advice.sentence} {found}.", "report")
    return replace(advice, sentence=f"{advice.sentence} {PROOF}")


def by_the_estimate(project: Project, figures: Figures, goal: Goal | None) -> Advice:
    if not project.pool_count:
        return stop("Every document came with its right labels, so the scores are exact.", "results")
    if not figures.f:
        return go_on("There is too little evidence for an estimate yet. It takes up to 50 reviews.")
    is_held, advice = figures.held_for == state_of(goal), None
    if goal:
        towards = towards_target if goal.is_target else towards_budget if goal.is_budget else towards_margin
        advice = towards(figures, goal, plan_for(project, figures, goal), is_held)
    if not project.unread_count:
        if not (goal and advice) or goal.is_budget or advice.may_stop:
            return stop("Every document is reviewed.")
        if figures.taken_from.get("reviewed") != project.reviewed_count:
            return Advice(NOT_READY, "The last reviews are being counted.", "wait")
        cause = "some answers are in doubt, or were given before a label was added"
        if against := figures.lowered_by:
            cause = f"audit {against.number} found errors that may still stand. A new audit would show"
        return Advice(NOT_PROVED, f"Every document is reviewed, but {cause}.", "audit")
    worth = worth_reviewing(project) if (corrects := aim_of(project, goal) == "labels") else None
    if advice and advice.may_stop:
        return advice
    if worth is not None and worth <= HELD_REVIEWS * is_held:
        return stop(f"By your costs, {'hardly any' if worth else 'no'} review is worth its cost any more.")
    if worth and not advice:
        return go_on(f"By your costs, about {counted(worth, 'more review')} will pay.")
    costs = ", or say what errors cost" * corrects
    return advice or Advice("Choose when to stop", f"Set a goal or a budget{costs}.", "plan")


def towards_target(figures: Figures, goal: Goal, plan: GoalPlan | None, is_held: bool) -> Advice:
    assert plan, "There is a forecast wherever there is an estimate."
    now, name, target = getattr(figures, goal.kind), wording.measure_of(goal, figures), f"{goal.amount:g}"
    if now.low >= goal.amount:
        return stop("Your target is very likely reached.")
    could_be = f"{name} is about {now.value:.3f}, but could be as low as {wording.under(now.low, goal)}"
    if is_held and now.value >= goal.amount:
        return stop(f"Your target was reached, and probably still is: {could_be}.")
    left = until_sure(goal, plan, now, figures)
    sure = f"about {counted(left.value, 'more review')}"
    if now.value >= goal.amount:
        reason = f"Your target may be reached: {could_be}. It counts once the whole range meets {target}"
        sentence = f"{reason}, which takes {sure}."
    else:
        reason = f"{name[0].upper()}{name[1:]} is about {wording.under(now.value, goal)}, under {target}"
        sentence = f"{reason}. Your target takes {wording.work(plan)}."
        sentence += f" Being sure of it takes {sure} in all." * (left.value > plan.reviews.value)
    return go_on(sentence, replace(plan, reviews=left))


def towards_margin(figures: Figures, goal: Goal, plan: GoalPlan | None, is_held: bool) -> Advice:
    if not plan or (margin := margin_of(figures, goal.kind)) is None:
        return go_on("The next refresh will show how well the figures are known.")
    now, wanted = wording.known_to(figures, goal.kind, margin), f"{goal.amount * 100:g} in 100"
    if margin <= goal.amount:
        return stop(f"{now}, which meets your goal.")
    if is_held and margin <= goal.amount * HELD_MARGIN:
        return stop(f"Your goal of {wanted} was met, and the range has hardly moved since. {now}.")
    short = f"{now}, and your goal is {wanted}."
    audits = [each.audit for each in figures.models] or [it.number for it in figures.audits if it.lowers]
    if goal.kind == Goal.Kind.MARGIN and (audit := max(filter(None, audits), default=0)):
        return go_on(f"{short} That range follows audit {audit}, so a larger audit would narrow it.")
    return go_on(f"{short} That takes {wording.work(plan)}.", plan)


def towards_budget(figures: Figures, goal: Goal, plan: GoalPlan | None, is_held: bool) -> Advice:
    words = f"budget of {wording.describe_goal(goal, figures)}"
    if not (plan and figures.f):
        return go_on(f"What the {words} buys depends on the pace, which a few reviews will show.")
    gain = f"take the quality score from {figures.f.value:.3f} to {wording.score(plan.f)}"
    if plan.margin is not None:
        gain = f"give the score to within about {wording.in_100(plan.margin)}"
    return go_on(f"The {words} leaves {wording.work(plan)}, which should {gain}.", plan)
