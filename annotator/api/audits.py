"""Audits. Their documents are labelled through `next` and `reviews`, like any others."""

from datetime import datetime
from typing import Any

from django.http import FileResponse
from ninja import Field, Query, Schema, Status

from annotator.api.base import AsLead, ProjectRouter
from annotator.api.quality import Measures, OneFile
from annotator.quality.audit import services
from annotator.quality.audit.models import Audit, audits_of
from annotator.teams.access import Request

router = ProjectRouter(tags=["audits"])

ONE = "/audits/{int:number}"


class ProposedSize(Schema):
    margin: float = Field(description="Half the expected width of the interval for F.")
    size: int
    below: float = Field(description="How far its lower end is expected to lie under the best guess.")


class NewAudit(OneFile):
    size: int
    seed: int | None = Field(None, ge=0, lt=2**53, description="Random unless given.")
    machine_only: bool | None = Field(
        None, description="Take people's answers as they stand. The default in a project of one member."
    )


class LabelResult(Measures):
    name: str
    documents: int


class SourceResult(Measures):
    name: str


class AuditResult(Measures):
    """95% confidence intervals, first under the project's average."""

    micro: Measures
    macro: Measures
    labels: list[LabelResult]
    sources: list[SourceResult] = Field(default_factory=list)
    wrong_documents: int
    labelled_by: list[str]
    seen_before: int = Field(description="Documents labelled by someone who had reviewed them, or a copy.")


class AuditRecord(Schema):
    number: int
    state: Audit.State
    size: int
    seed: int
    labelled: int
    average: str
    beta: float
    pool_count: int
    frozen_at: datetime | None
    ended_at: datetime | None
    checksum: str = Field(description="SHA-256 of the frozen export.")
    why_abandoned: str
    machine_only: bool
    file_name: str = Field(description="Of the one import that it covers. Empty for the whole project.")
    result: AuditResult | None
    proviso: str = Field(description="Why the result is no check of people's answers, if it is none.")
    outdated: str = Field(description="Why the result does not speak for today's labels, if it does not.")
    earlier_results: list[AuditResult] = Field(description="Those that corrected answers have replaced.")


@router.get("/audits/sizes", response={200: list[ProposedSize], 202: None})
def proposed_sizes(
    request: Request, project: AsLead, file: Query[OneFile], machine_only: bool | None = None
) -> Any:
    """202 while they are being worked out: ask again in a moment."""
    sizes = services.proposed_sizes(project, machine_only, file.upload_in(project))
    return Status(202, None) if sizes is None else sizes


@router.get("/audits", response=list[AuditRecord])
def list_audits(request: Request, project: AsLead) -> Any:
    return audits_of(project)


@router.post("/audits", response=AuditRecord)
def start_audit(request: Request, project: AsLead, body: NewAudit) -> Audit:
    """Freezes the labels and draws the sample in the background; `state` then becomes "labelling"."""
    choices = body.dict(exclude={"import_id"})
    return services.start_audit(project, request.user, upload=body.upload_in(project), **choices)


@router.get(ONE, response=AuditRecord)
def read_audit(request: Request, project: AsLead, number: int) -> Audit:
    return services.find_audit(project, number)


@router.get(f"{ONE}/export")
def export_frozen_labels(request: Request, project: AsLead, number: int) -> FileResponse:
    """JSON Lines, byte for byte the file that the checksum is of."""
    return services.frozen_export(read_audit(request, project, number))


@router.post(f"{ONE}/abandon", response=AuditRecord)
def abandon_audit(request: Request, project: AsLead, number: int) -> Audit:
    """Ends it without a result. It stays on record."""
    return services.abandon_audit(project, request.user, number)


@router.post(f"{ONE}/open", response=AuditRecord)
def open_to_everyone(request: Request, project: AsLead, number: int) -> Audit:
    """Lets people label the documents that they themselves reviewed before."""
    return services.open_to_everyone(project, request.user, number)
