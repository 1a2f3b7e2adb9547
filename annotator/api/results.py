"""What the labels say, and how well each source of suggestions labels."""

from dataclasses import asdict
from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from annotator.api.quality import LabelEstimates, OneFile
from annotator.results import downloads
from annotator.results.scorecard import Scorecard
from annotator.results.segments import Scope
from annotator.results.shares import results_of
from annotator.results.worth import payoffs
from annotator.teams.access import Request, open_project
from annotator.teams.models import Role
from ranking.ranges import Estimate

router = Router(tags=["results"])


class AsFile(OneFile):
    format: Literal["json", "csv", "xlsx"] = "json"


class ShareRow(Schema):
    low: float
    value: float
    high: float
    label: str
    segment: str | None = Field(description='Null without `by`, and "" for the documents with no value.')
    documents: int
    labelled: int = Field(description="The documents that carry the label now.")
    count: int = Field(description="Those that are estimated to deserve it.")
    differs: Literal["higher", "lower"] | None


class OpenEstimate(Schema):
    """All three are null while there is too little evidence."""

    low: float | None = None
    value: float | None = None
    high: float | None = None
    documents: int


class SourceRow(OpenEstimate):
    name: str
    is_own: bool
    known_errors: int
    precision: Estimate | None = None
    recall: Estimate | None = None
    accuracy: Estimate | None = None
    labels: list[LabelEstimates] = Field(default_factory=list)
    tokens: int | None = Field(None, description="Of an LLM that was asked.")
    gain: Estimate | None = Field(None, description="Its F less that of what our model had said of the same.")


class PairedDifference(OpenEstimate):
    better: str | None


class ErrorRow(Schema):
    id: str
    text: str
    labels: list[str]
    said: list[str]


def scope_of(request: Request, project_id: int, query: OneFile) -> Scope:
    return Scope.of(open_project(request, project_id, Role.LEAD), query.import_id)


@router.get("/projects/{int:project_id}/results", response=list[ShareRow])
def results(request: Request, project_id: int, query: Query[AsFile], by: str = "") -> Any:
    """Each label's true share with a 95% range. `by` is a metadata column (a date by month), or `file`."""
    found = results_of(scope_of(request, project_id, query), by)
    if query.format != "json":
        return downloads.results_response(found, query.format)
    return [asdict(share) for share in (found.split if by else found.overall)]


@router.get("/projects/{int:project_id}/sources", response=list[SourceRow])
def sources(request: Request, project_id: int, query: Query[AsFile]) -> Any:
    """The F of each source, and of our own model, on the documents that it answered. Best first."""
    card = Scorecard(scope_of(request, project_id, query))
    if query.format != "json":
        return downloads.scorecard_response(card, query.format)
    asked = {each.name: {"tokens": each.tokens, "gain": each.gain.lead} for each in payoffs(card.scope)}
    rows = [vars(row) | (vars(row.score) | vars(row.score.f) if row.score else {}) for row in card.rows]
    return [row | asked.get(row["name"], {}) for row in rows]


@router.get("/projects/{int:project_id}/sources/difference", response=PairedDifference)
def difference(request: Request, project_id: int, first: str, second: str, query: Query[OneFile]) -> Any:
    """The first's F less the second's, on the documents that both answered."""
    found = Scorecard(scope_of(request, project_id, query)).compare(first, second)
    return {"documents": found.documents, "better": found.better} | (vars(found.lead) if found.lead else {})


@router.get("/projects/{int:project_id}/sources/errors", response=list[ErrorRow])
def known_errors(request: Request, project_id: int, name: str, query: Query[AsFile]) -> Any:
    """The documents on which people's `labels` differ from what the source `said`."""
    card = Scorecard(scope_of(request, project_id, query))
    if query.format != "json":
        return downloads.errors_response(card, name, query.format)
    return list(card.errors(name))
