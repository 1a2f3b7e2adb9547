"""Asking the server's LLM."""

from datetime import datetime

from ninja import Field, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.api.jobs import JobState
from annotator.jobs.models import Job
from annotator.llm import errands
from annotator.llm.models import Errand
from annotator.teams.access import Request

router = ProjectRouter(tags=["llm"])


class Cap(Schema):
    documents: int = Field(ge=1, le=errands.MOST_DOCUMENTS, description="The most to ask about.")


class ErrandState(Schema):
    created_at: datetime
    model: str
    place: str
    cap: int
    answered: int
    unusable: int = Field(description="Documents that it refused, or answered badly.")
    problems: dict[str, int] = Field(description="The commonest causes of that, with their counts.")
    tokens_in: int
    tokens_out: int
    job: JobState | None
    resolve_job = staticmethod(errands.job_of)


@router.post("/llm", response=JobState)
def ask_llm(request: Request, project: AsLead, body: Cap) -> Job:
    """Sends documents, and labelled ones like them, to the server's LLM. This call is the consent."""
    return errands.start_errand(project, request.user, body.documents)


@router.get("/llm", response=list[ErrandState])
def list_errands(request: Request, project: AsLead) -> list[Errand]:
    """The last 50 times that the LLM was asked, newest first."""
    return list(project.errands.order_by("-pk")[:50])
