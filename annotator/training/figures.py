"""A project's figures as the last refresh stored them. Reading them takes the same time at any size."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from annotator.jobs.models import ACTIVE
from annotator.training.models import Snapshot, ranking_of
from corpus.models import Project
from ranking.forecast import Forecast, Narrowing
from ranking.ranges import Estimate
from ranking.screening.progress import Progress

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class CheckedModel:
    """On the `documents` that it answered. `right` and `found` are as in `ranking.estimates.Quality`."""

    name: str
    documents: int
    f: Estimate
    right: Estimate
    found: Estimate
    audit: int | None = None  # The one whose intervals these are, as the estimate lay clear of them.


@dataclass(frozen=True)
class StandingAudit:
    """What it found `then`, and allows the project `now`, by the names of the estimates in `Figures`.

    It `lowers` an estimate whose best guess it does not allow, and `contradicts` one whose range it does not.
    """

    number: int
    file_name: str
    corrections: int  # The documents whose labels people have changed since.
    then: dict[str, Estimate]
    now: dict[str, Estimate]
    lowers: bool = False
    contradicts: bool = False


@dataclass(frozen=True)
class Concern:
    """A `Care` that a lead is told of, and how many standing answers that person `accepted` as shown."""

    user: str
    finding: str
    unread: float
    accepted: int
    is_allowed_for: bool  # By the estimate. Not before the model has been fitted without those answers.


@dataclass(frozen=True)
class Figures:
    """The estimates and the forecast are None, and their lists empty, while there is too little evidence."""

    taken_at: datetime | None = None
    name: str = "F"
    revision: int | None = None  # The project's, when they were taken.
    f: Estimate | None = None
    precision: Estimate | None = None
    recall: Estimate | None = None
    errors: Estimate | None = None  # Documents with a wrong or a missing label.
    right: Estimate | None = None
    found: Estimate | None = None
    models: list[CheckedModel] = field(default_factory=list)  # Only where the purpose is to check them.
    share_margin: float | None = None  # The widest of any label's share.
    forecast: Forecast | None = None
    narrowing: Narrowing | None = None
    audits: list[StandingAudit] = field(default_factory=list)  # The estimates claim no more than these allow.
    held_for: str = ""  # The state of the goal, if the verdict was to stop until these figures came.
    curve: Rows = field(default_factory=list)  # As `ranking.estimates.CurvePoint`.
    labels: Rows = field(default_factory=list)  # As `ranking.estimates.LabelQuality`, most error first.
    truth: Rows = field(default_factory=list)
    people: Rows = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)  # Read them through `annotator.review.concerns`.
    confusions: Rows = field(default_factory=list)
    seconds_each: float | None = None
    screening: Progress | None = None  # Read it through `annotator.purposes.find.stop`.
    taken_from: dict[str, int] = field(default_factory=dict)  # The project's state when they were taken.

    @property
    def seconds(self) -> float:
        return sum(person["seconds"] for person in self.people)

    @property
    def lowered_by(self) -> StandingAudit | None:
        return next((audit for audit in reversed(self.audits) if audit.lowers), None)

    @property
    def contradicted_by(self) -> StandingAudit | None:
        return next((audit for audit in reversed(self.audits) if audit.contradicts), None)


FIGURES = TypeAdapter(Figures)


def read_figures(project: Project) -> Figures:
    if not (snapshot := Snapshot.objects.filter(project=project).first()):
        return Figures()
    columns = {"taken_at": snapshot.taken_at, "f": snapshot.estimate, "curve": snapshot.curve}
    return FIGURES.validate_python(snapshot.figures | columns)


def is_overtaken(project: Project, figures: Figures) -> bool:
    """By anything but further reviews. A file counts from the moment that its import is asked for."""
    then = figures.revision, figures.taken_from.get("documents"), figures.taken_from.get("overtaken")
    now = project.revision, project.document_count, ranking_of(project).overtaken
    return then != now or project.jobs.filter(state__in=ACTIVE, key__endswith=":import").exists()
