"""What the labels say, and how well each source of suggestions labels."""

from dataclasses import asdict
from typing import Any, Literal

from ninja import Field, Query, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.api.quality import LabelEstimates, OneFile
from annotator.results import downloads
from annotator.results.scorecard import Scorecard
from annotator.results.segments import Scope
from annotator.results.shares import results_of
from annotator.results.worth import payoffs
from annotator.teams.access import Request
from ranking.ranges import Estimate

router = ProjectRouter(tags=["results"])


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


@router.get("/results", response=list[ShareRow])
def results(request: Request, project: AsLead, query: Query[AsFile], by: str = "") -> Any:
    """Each label's true share with a 95% range. `by` is a metadata column (a date by month), or `file`."""
    found = results_of(Scope.of(project, query.import_id), by)
    if query.format != "json":
        return downloads.results_response(found, query.format)
    return [asdict(share) for share in (found.split if by else found.overall)]


@router.get("/sources", response=list[SourceRow])
def sources(request: Request, project: AsLead, query: Query[AsFile]) -> Any:
    """The F of each source, and of our own model, on the documents that it answered. Best first."""
    card = Scorecard(Scope.of(project, query.import_id))
    if query.format != "json":
        return downloads.scorecard_response(card, query.format)
    asked = {each.name: {"tokens": each.tokens, "gain": each.gain.lead} for each in payoffs(card.scope)}
    rows = [vars(row) | (vars(row.score) | vars(row.score.f) if row.score else {}) for row in card.rows]
    return [row | asked.get(row["name"], {}) for row in rows]


@router.get("/sources/difference", response=PairedDifference)
def difference(request: Request, project: AsLead, first: str, second: str, query: Query[OneFile]) -> Any:
    """The first's F less the second's, on the documents that both answered."""
    found = Scorecard(Scope.of(project, query.import_id)).compare(first, second)
    return {"documents": found.documents, "better": found.better} | (vars(found.lead) if found.lead else {})


@router.get("/sources/errors", response=list[ErrorRow])
def known_errors(request: Request, project: AsLead, name: str, query: Query[AsFile]) -> Any:
    """The documents on which people's `labels` differ from what the source `said`."""
    card = Scorecard(Scope.of(project, query.import_id))
    if query.format != "json":
        return downloads.errors_response(card, name, query.format)
    return list(card.errors(name))
