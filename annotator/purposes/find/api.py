"""Where a screening stands, and its report."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from ninja import Field, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.purposes.find.flow import Flow
from annotator.purposes.find.report import Report
from annotator.purposes.find.stop import in_words, progress_of
from annotator.teams.access import Request
from corpus.errors import Refusal
from corpus.models import Project
from ranking.ranges import Estimate
from ranking.screening.progress import Point, Stop

router = ProjectRouter(tags=["screening"])


class ScreeningProgress(Schema):
    """Duplicates count once. The counts are null until the first ranking."""

    recall: float = Field(description="The share to find.")
    may_stop: bool = Field(False, description="That recall is reached, at 95% confidence.")
    probably_there: bool = Field(False, description="The model’s estimate of the same. It proves nothing.")
    sentence: str
    found: int | None = Field(None, description="Included by people, here or before import.")
    reviewed: int | None = None
    unread: int | None = None
    undecided: int | None = Field(
        None, description="Of the unread: maybes, disputes and those read by one of two."
    )
    left: Estimate | None = Field(None, description="The relevant documents probably still unread.")
    to_stop: int | None = Field(None, description="The reviews still needed, if none of them is relevant.")
    stops: list[Stop] = Field([], description="The same for other recalls.")
    curve: list[Point] = []


class ScreeningReport(Schema):
    flow: Flow
    method: str = Field(description="A paragraph for a paper.")
    has_stopped: bool


def as_screening(project: Project) -> Project:
    if project.purpose != Project.Purpose.FIND:
        raise Refusal("This is no screening project. Make one with the purpose “find”.")
    return project


@router.get("/screening", response=ScreeningProgress)
def read_progress(request: Request, project: AsLead) -> dict[str, Any]:
    """It follows reviews within moments, and has them all once the project is `idle`."""
    project = as_screening(project)
    progress = progress_of(project)
    return {
        "recall": project.recall,
        "sentence": in_words(project, progress),
        **(asdict(progress) if progress else {}),
    }


@router.get("/prisma", response=ScreeningReport)
def read_prisma(request: Request, project: AsLead, format: str = "json") -> Report | HttpResponse:
    """The PRISMA counts and the method. `format` svg gives the diagram, csv its counts, html all."""
    report = Report(as_screening(project))
    return report if format == "json" else report.response(format)
