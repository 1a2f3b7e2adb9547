"""A project's figures as the last refresh stored them. Reading them takes the same time at any size."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from annotator.training.models import Snapshot
from corpus.models import Project
from ranking.forecast import Forecast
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


@dataclass(frozen=True)
class Figures:
    """The estimates and the forecast are None, and their lists empty, while there is too little evidence."""

    taken_at: datetime | None = None
    name: str = "F"
    revision: int | None = None  # The project's, when they were taken.
    f: Estimate | None = None
    precision: Estimate | None = None
    recall: Estimate | None = None
    errors: Estimate | None = None
    right: Estimate | None = None
    found: Estimate | None = None
    models: list[CheckedModel] = field(default_factory=list)  # Only where the purpose is to check them.
    forecast: Forecast | None = None
    curve: Rows = field(default_factory=list)  # As `ranking.estimates.CurvePoint`.
    labels: Rows = field(default_factory=list)  # As `ranking.estimates.LabelQuality`, most error first.
    truth: Rows = field(default_factory=list)
    people: Rows = field(default_factory=list)
    confusions: Rows = field(default_factory=list)
    seconds_each: float | None = None
    screening: Progress | None = None  # Read it through `annotator.purposes.find.stop`.
    taken_from: dict[str, int] = field(default_factory=dict)  # The project's state when they were taken.

    @property
    def seconds(self) -> float:
        return sum(person["seconds"] for person in self.people)


FIGURES = TypeAdapter(Figures)


def read_figures(project: Project) -> Figures:
    if not (snapshot := Snapshot.objects.filter(project=project).first()):
        return Figures()
    columns = {"taken_at": snapshot.taken_at, "f": snapshot.estimate, "curve": snapshot.curve}
    return FIGURES.validate_python(snapshot.figures | columns)
