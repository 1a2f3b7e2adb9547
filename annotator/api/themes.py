"""Themes proposed from the documents, and making labels of them."""

from typing import Annotated, Any

from ninja import Field, Schema

from annotator.api.base import AsLead, Cursor, ProjectRouter
from annotator.api.jobs import JobState
from annotator.api.labels import LabelChange, LabelEntry
from annotator.documents.themes import deciding, llm_names
from annotator.documents.themes.models import Proposal, Theme
from annotator.documents.themes.typical import typical_texts
from annotator.jobs.models import Job
from annotator.teams.access import Request
from corpus.models import Label, Project
from ranking.themes import MOST_THEMES

router = ProjectRouter(tags=["themes"])
Ids = Annotated[list[Cursor], Field(max_length=MOST_THEMES, fail_fast=True)]


class ThemeSearch(Schema):
    unfitted_only: bool = Field(True, description="Among the documents that no label fits, or among all.")
    count: int | None = Field(None, ge=2, le=MOST_THEMES, description="Null to have it chosen.")


class TypicalText(Schema):
    id: str
    text: str = Field(description="Its opening.")


class ThemeEntry(Schema):
    id: int
    state: Theme.State
    name: str
    description: str
    size: int = Field(description="Scaled up from the sample.")
    words: list[str]
    typical: list[TypicalText]


class Themes(Schema):
    working: bool = Field(description="A job is finding or naming themes.")
    documents: int
    sampled: int
    problem: str
    themes: list[ThemeEntry]


class ChosenThemes(Schema):
    ids: Ids


class Dropping(ChosenThemes):
    dropped: bool = True


class ThemeNaming(Schema):
    ids: Ids | None = Field(None, description="Null for all that nobody has named.")


def entries(project: Project, themes: list[Theme]) -> list[dict[str, Any]]:
    typical = typical_texts(project, themes)
    return [vars(theme) | {"typical": typical[theme.pk]} for theme in themes]


@router.post("/themes", response=JobState)
def propose_themes(request: Request, project: AsLead, body: ThemeSearch) -> Job:
    """The new themes replace the last. No text leaves the server."""
    return deciding.request_themes(project, **body.dict())


@router.get("/themes", response=Themes)
def list_themes(request: Request, project: AsLead) -> dict[str, Any]:
    """Largest first."""
    working = deciding.is_working(project)
    proposal = Proposal.objects.filter(project=project).first() or Proposal(documents=0)
    themes = entries(project, list(deciding.themes_in(project)))
    problem = proposal.problem or proposal.naming_problem
    return vars(proposal) | {"working": working, "problem": problem, "themes": themes}


@router.patch("/themes/{int:theme_id}", response=ThemeEntry)
def edit_theme(request: Request, project: AsLead, theme_id: int, body: LabelChange) -> dict[str, Any]:
    return entries(project, [deciding.edit(project, theme_id, **body.dict(exclude_none=True))])[0]


@router.post("/themes/accept", response=list[LabelEntry])
def accept_themes(request: Request, project: AsLead, body: ChosenThemes) -> list[Label]:
    """Each becomes a label that its telling words describe. No document is labelled by this."""
    return deciding.accept(project, request.user, body.ids)


@router.post("/themes/merge", response=ThemeEntry)
def merge_themes(request: Request, project: AsLead, body: ChosenThemes) -> dict[str, Any]:
    """A new theme takes their place."""
    return entries(project, [deciding.merge(project, body.ids)])[0]


@router.post("/themes/{int:theme_id}/split", response={204: None})
def split_theme(request: Request, project: AsLead, theme_id: int) -> None:
    """Undoes a merge."""
    deciding.split(project, theme_id)


@router.post("/themes/drop", response={204: None})
def drop_themes(request: Request, project: AsLead, body: Dropping) -> None:
    """With `dropped` false, brings them back."""
    deciding.set_dropped(project, body.ids, dropped=body.dropped)


@router.post("/themes/names", response=JobState)
def name_themes(request: Request, project: AsLead, body: ThemeNaming) -> Job:
    """Sends each theme's `words` and `typical` texts to the server's LLM. The call itself is the consent."""
    return llm_names.request_names(project, request.user, body.ids)
