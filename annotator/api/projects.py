"""Projects, their settings and their state."""

from typing import Any, Literal

from ninja import Field, Router, Schema

from annotator.api.base import AsAdmin, AsAnnotator, AsLead, Name, ProjectRouter, Text
from annotator.projects import practice, setup
from annotator.projects.deletion import delete_project
from annotator.review.guesses import open_questions
from annotator.teams.access import Request, visible_projects
from annotator.training.models import Snapshot
from annotator.training.status import Activity, encoder_in_use, project_status
from corpus.models import Project
from corpus.projects import current
from ranking.ranges import Estimate

all_projects, router = Router(tags=["projects"]), ProjectRouter(tags=["projects"])

Average = Literal["macro", "micro"]
Learner = Literal["auto", "svm", "mp-boost", "naive-bayes"]
Order = Literal["auto", "utility", "utility-dynamic", "confidence", "random"]


class Settings(Schema):
    purpose: Project.Purpose = Field(Project.Purpose.LABEL, description="With find, the project screens.")
    recall: float = Field(0.95, allow_inf_nan=False, description="The share that screening is to find.")
    exclusion_reasons: list[Text] = Field([], description="Offered in screening, and never learnt.")
    average: Average = "macro"
    beta: float = Field(1.0, ge=0.01, le=100)
    learner: Learner = "auto"
    order: Order = "auto"
    uses_embeddings: bool = True
    encoder: Text = Field("", description="One that the operator lists. Empty: the one that suits the texts.")
    evidence_columns: list[Text] = Field(
        [], max_length=setup.MOST_COLUMNS, description="The model reads them too."
    )
    shown_columns: list[Text] = Field([], max_length=setup.MOST_COLUMNS, description="Beside the text.")
    guidelines: Text = Field("", max_length=50_000)
    keywords: Text = Field("", max_length=10_000)
    double_review_share: float = Field(0.0, ge=0, le=1)
    blind_share: float | None = Field(
        None, ge=0, le=1, description="Of the cards. Null: all in a check project, and elsewhere one in ten."
    )


class NewProject(Settings):
    name: Name


class ChangedSettings(Settings):
    name: Name = "unchanged"


class ProjectName(Schema):
    id: int
    name: str


class ProjectState(ProjectName, Settings):
    state: Literal["empty", "importing", "needs-labels", "training", "ready", "failed"]
    idle: bool = Field(
        description="No background work is left: order, figures and export follow every review."
    )
    problems: list[str]
    encoder_in_use: str = Field(description="Of the present model. Empty: none.")
    activities: list[Activity]
    questions: list[str] = Field(description="What a lead is asked to decide.")
    documents: int
    examples: int
    reviewed: int
    corrected: int
    bulk: int = Field(description="Documents labelled in bulk that nobody has read since.")
    waiting: int
    estimate: Estimate | None = Field(
        description="F of the final labels. Null while there is too little evidence."
    )


class Simulation(Schema):
    reviews: int = Field(100, ge=1, le=100_000)


@all_projects.get("/projects", response=list[ProjectName])
def list_projects(request: Request) -> Any:
    return visible_projects(request.user)


@all_projects.post("/projects", response=ProjectName)
def create_project(request: Request, body: NewProject) -> Project:
    """A `purpose` brings its defaults, as on the page: a goal to stop at, or reasons to exclude."""
    if "purpose" in body.model_fields_set:
        return setup.start_project(request.user, **body.dict(exclude_unset=True))
    return setup.create_project(request.user, **body.dict())


@router.get("", response=ProjectState)
def read_project(request: Request, project: AsAnnotator) -> dict[str, Any]:
    return describe(project)


@router.patch("", response=ProjectState)
def change_project(request: Request, project: AsLead, body: ChangedSettings) -> dict[str, Any]:
    """Changes only the settings that are sent."""
    return describe(setup.change_settings(project, request.user, **body.dict(exclude_unset=True)))


@router.delete("", response={202: None})
def delete(request: Request, project: AsAdmin, name: Text = "") -> None:
    """Deletes the project with its documents, reviews and files. Confirm by sending its `name`."""
    delete_project(project, name)


@router.post("/simulation", response=Simulation)
def simulate(request: Request, project: AsLead, body: Simulation) -> Simulation:
    """In a practice project, has a simulated annotator answer from the hidden key."""
    practice.start_simulation(project, request.user, body.reviews)
    return body


def describe(project: Project) -> dict[str, Any]:
    status, project = project_status(project), current(project.pk)  # In this order: counts follow jobs.
    snapshot = Snapshot.objects.filter(project=project).only("estimate").first()
    return {
        **{name: getattr(project, name) for name in ("id", "name", *Settings.model_fields)},
        "state": status.state,
        "idle": status.is_idle,
        "problems": status.problems,
        "encoder_in_use": encoder_in_use(project),
        "activities": status.activities,
        "questions": list(map(str, open_questions(project))),
        "documents": project.document_count,
        "examples": project.example_count,
        "reviewed": project.reviewed_count,
        "corrected": project.corrected_count,
        "bulk": project.bulk_count,
        "waiting": project.waiting_count,
        "estimate": snapshot and snapshot.estimate,
    }
