"""Values and costs, and the split between people and the machine that follows from them."""

from typing import Any

from django.http import Http404
from ninja import Field, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.quality.costs.outlook import outlook
from annotator.quality.costs.pricing import terms_of
from annotator.quality.costs.repricing import all_figures, change_costs
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.models import Project
from ranking.joint.explanations import HardLabel, HardWord
from ranking.joint.plan import ProfitPlan

router = ProjectRouter(tags=["costs"])

NO_COSTS = "This project has no costs yet."


class ProjectCosts(Schema, extra="forbid"):
    optimises_profit: bool = Field(True, description="False leaves the queue aiming at F, and only plans.")
    missed: float = Field(1, description="What a missed label costs.")
    wrong: float = Field(1, description="What a wrong label costs.")
    hourly: float = Field(0, description="What an hour of review costs.")
    price: float = Field(0, description="A price for each document, as for a costly machine.")
    seconds: float | None = Field(None, description="For any document. Null: measured from reviews.")
    seconds_per_1000_characters: float | None = Field(None, description="Null: measured from reviews.")
    error_rate: float | None = Field(None, description="From 0 to under 1. Null: measured by double review.")
    labels: dict[str, Any] = Field({}, description='{name: {"value": {"tp", "fp", "fn", "tn"}, "cost": {…}}}')
    groups: list[Any] = Field([], description='[{"labels", "value", "cost"}], as [suggested][actual]')
    combinations: list[Any] = Field([], description='[{"suggested", "actual", "value", "cost"}]')


class ProjectPlan(Schema):
    advice: str
    optimises_profit: bool
    is_current: bool = Field(description="False from a change of the costs until documents are rerouted.")
    plan: ProfitPlan | None
    useful_range: tuple[float, float] | None
    figures: dict[str, float] = Field(description="The plain terms used.")
    sources: dict[str, str] = Field(description="Whether time and error rate are given, measured or assumed.")
    words: list[HardWord]
    labels: list[HardLabel]


@router.get("/costs", response=ProjectCosts)
def read_costs(request: Request, project: AsLead) -> dict[str, Any]:
    return describe(project)


@router.put("/costs", response=ProjectCosts)
def set_costs(request: Request, project: AsLead, body: ProjectCosts) -> dict[str, Any]:
    """Replaces all figures and reroutes the waiting documents. No review is lost."""
    figures = {name: value for name, value in body if value is not None and name != "optimises_profit"}
    change_costs(project, request.user, lambda terms: all_figures(terms, figures, body.optimises_profit))
    return describe(project)


@router.get("/costs/plan", response=ProjectPlan)
def read_profit_plan(request: Request, project: AsLead) -> dict[str, Any]:
    """How many documents are worth a review, and what machine, people and the two together would earn."""
    if not (found := outlook(project)):
        raise Http404(NO_COSTS)
    useful_range = found.plan and found.plan.useful_range
    return vars(found) | {"advice": found.advice, "useful_range": useful_range, "sources": found.origins}


def describe(project: Project) -> dict[str, Any]:
    if not (terms := terms_of(project, Catalog(project))):
        raise Http404(NO_COSTS)
    return terms.figures() | {"optimises_profit": terms.optimises_profit}
