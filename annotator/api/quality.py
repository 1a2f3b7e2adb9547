"""How good the labels are, and what more reviews will buy."""

from dataclasses import asdict
from typing import Any, Literal

from django.http import HttpResponse
from ninja import Field, Query, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.purposes.lookup import purpose_of
from annotator.quality.planner import goals, wording
from annotator.quality.planner.advice import Step
from annotator.quality.planner.models import Goal
from annotator.teams.access import Request
from annotator.training.figures import read_figures
from corpus.errors import Refusal
from corpus.exporting import finished_import
from corpus.models import Import, Project
from ranking.estimates.curve import CurvePoint
from ranking.ranges import Estimate

router = ProjectRouter(tags=["quality"])


class Measures(Schema):
    f: Estimate | None
    precision: Estimate | None
    recall: Estimate | None


class LabelEstimates(Measures):
    name: str
    documents: int
    errors: Estimate
    error_share: float


class OneFile(Schema):
    import_id: int | None = Field(None, alias="import", description="Only the documents of this import.")

    def upload_in(self, project: Project) -> Import | None:
        return None if self.import_id is None else finished_import(project, self.import_id)


class Aim(Schema):
    kind: Goal.Kind
    amount: float = Field(
        allow_inf_nan=False, description="A target or margin up to 1, or a budget from now."
    )


class ProjectQuality(Measures):
    name: str
    errors: Estimate | None = Field(description="Documents with a wrong or a missing label.")
    labels: list[LabelEstimates]
    seconds_each: float | None
    goal: Aim | None
    right: Estimate | None = Field(description="Of all labels given, the share that is right.")
    found: Estimate | None = Field(description="Of all labels that belong, the share that is given.")
    share_margin: float | None = Field(description="The widest margin of any label's share.")
    aim: Literal["labels", "score", "shares"] = Field(description="What the goal has the order serve.")
    reviews_left: Estimate | None = Field(description="To the goal. Null without a forecast.")
    verdict: str
    sentence: str
    step: Step


class PlanAnswer(Schema):
    reviews: Estimate
    hours: Estimate | None
    f: Estimate
    recall: Estimate
    margin: float | None = Field(description="Of the score or the shares, where the order measures them.")
    stops_after: int | None = Field(description="The reviews left in a profit queue that closes sooner.")


@router.get("/curve", response=list[CurvePoint])
def curve(request: Request, project: AsLead) -> Any:
    """Oldest first, and all judged by today's evidence. Empty while there is too little of it."""
    return read_figures(project).curve


@router.get("/quality", response=ProjectQuality)
def quality(request: Request, project: AsLead, query: Query[OneFile]) -> dict[str, Any]:
    """The dashboard's estimates, null while there is too little evidence, and what to do next."""
    purpose, figures = purpose_of(project), read_figures(project)
    return {
        **vars(figures),
        **purpose.measures(project, figures, query.import_id),
        **asdict(purpose.verdict(project, figures)),
        "goal": goals.goal_of(project),
        "aim": purpose.queue.aim(project),
    }


@router.get("/plan", response=PlanAnswer)
def plan(request: Request, project: AsLead, question: Query[Aim]) -> goals.GoalPlan:
    """The reviews and hours that a target or a margin takes, or what a budget buys. Nothing is stored."""
    figures = read_figures(project)
    goal = goals.new_goal(project, question.kind, question.amount)
    if found := goals.plan_for(project, figures, goal):
        return found
    raise Refusal(wording.answer(goal, None, figures))


@router.put("/goal", response=Aim)
def set_goal(request: Request, project: AsLead, body: Aim) -> Goal:
    """A target has the queue correct labels. `margin` and `shares` have it measure, by random draws."""
    return goals.set_goal(project, request.user, body.kind, body.amount)


@router.delete("/goal", response={204: None})
def clear_goal(request: Request, project: AsLead) -> None:
    goals.clear_goal(project, request.user)


@router.get("/report")
def download_report(request: Request, project: AsLead) -> HttpResponse:
    """One self-contained HTML page."""
    return purpose_of(project).report(request, project, "html")
