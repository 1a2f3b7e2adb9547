"""Where a screening stands, and its report."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from ninja import Field, Schema

from annotator.api.base import AsAnnotator, AsLead, Cursor, ProjectRouter, Text
from annotator.purposes.find.duplicates import judging
from annotator.purposes.find.duplicates.warnings import warnings_of
from annotator.purposes.find.flow import Flow
from annotator.purposes.find.report import Report
from annotator.purposes.find.stop import in_words, progress_of
from annotator.review.lifecycle import find_document
from annotator.teams.access import Request
from corpus.errors import Refusal
from corpus.models import Project
from ranking.ranges import Estimate
from ranking.screening.progress import Point, Stop

router = ProjectRouter(tags=["screening"])
PAIRS_LISTED = 1_000


class ScreeningProgress(Schema):
    """Duplicates count once. The counts are null until the first ranking."""

    recall: float = Field(description="The share to find.")
    may_stop: bool = Field(False, description="That recall is reached, at 95% confidence.")
    probably_there: bool = Field(False, description="The model’s estimate of the same. It proves nothing.")
    sentence: str
    warnings: list[str] = Field(description="About duplicates: doubtful pairs, and papers that were hidden.")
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


class DoubtfulPair(Schema):
    number: int = Field(description="Pass the last as `after` for more.")
    id: str
    other: str


class Verdict(Schema):
    id: Text
    other: Text
    same: bool | None = Field(description="Whether they are one paper. Null takes back your own verdict.")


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
        "warnings": warnings_of(project).in_words,
        **(asdict(progress) if progress else {}),
    }


@router.get("/prisma", response=ScreeningReport)
def read_prisma(request: Request, project: AsLead, format: str = "json") -> Report | HttpResponse:
    """The PRISMA counts and the method. `format` svg gives the diagram, csv its counts, html all."""
    report = Report(as_screening(project))
    return report if format == "json" else report.response(format)


@router.get("/duplicates", response=list[DoubtfulPair])
def read_doubtful_pairs(request: Request, project: AsLead, after: Cursor = 0) -> list[dict[str, Any]]:
    """Records that are alike, but not surely one paper. Both are screened until a person says so."""
    pairs = judging.doubtful_pairs(as_screening(project)).filter(pk__gt=after)
    found = pairs.values_list("pk", "first__key", "second__key")[:PAIRS_LISTED]
    return [{"number": number, "id": first, "other": second} for number, first, second in found]


@router.post("/duplicates", response={204: None})
def judge_pair(request: Request, project: AsAnnotator, body: Verdict) -> None:
    """Says whether any two records are one paper."""
    one, other = (number_of(project, key) for key in (body.id, body.other))
    if body.same is None:
        judging.take_back(project, request.user, one, other)
    else:
        judging.judge(project, request.user, one, other, body.same)


def number_of(project: Project, key: str) -> int:
    if document := find_document(project, key):
        return document.pk
    raise Refusal(f"The project has no record with the id “{key}”.")
