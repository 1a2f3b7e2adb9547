"""All that a purpose supplies. What stands here is how labels are corrected, which suits two of the three."""

from abc import ABC, abstractmethod
from typing import Any, Literal

from django.forms import Field
from django.http import HttpRequest, HttpResponse

from annotator.projects.checklist import Step
from annotator.projects.navigation import TABS
from annotator.purposes.cards import Cards
from annotator.purposes.dashboard import Dashboard
from annotator.purposes.duplicates import Duplicates
from annotator.purposes.queue import Queue
from annotator.purposes.samples.making import Sample
from annotator.quality.dashboard.report import report
from annotator.quality.planner.advice import Advice, advise
from annotator.quality.planner.goals import goal_of
from annotator.quality.planner.models import Goal
from annotator.results.segments import Scope
from annotator.results.shares import quality_of
from annotator.training.figures import Figures
from corpus.errors import Refusal
from corpus.exporting import Exporter
from corpus.fields import LabelIds
from corpus.importing.labels import ImportRules
from corpus.models import Document, Project
from ranking.measures import MEASURES

Feature = Literal["audits", "bulk", "costs", "goals", "labels", "llm", "pairs", "reasons", "themes"]


class Purpose(ABC):
    """Its templates lie in `templates/purposes/NAME`, where they replace those of the folder above."""

    name: Project.Purpose

    # The offer on the home page
    you_have: str
    you_get: str
    sample: Sample
    sample_is: str

    # Setting a project up
    goal: tuple[Goal.Kind, float] | None = None
    defaults: dict[str, Any] = {}
    fixed_labels: tuple[str, ...] = ()
    method_settings: tuple[str, ...] = ("learner", "order", "average", "beta")  # A change retrains the model.

    # Its work
    aim = "labels"  # What the order is for, unless the goal says.
    queue = Queue()
    cards = Cards()
    dashboard = Dashboard()
    duplicates = Duplicates()
    exporter = Exporter
    import_rules = ImportRules()
    reserved_columns: tuple[str, ...] = ()  # Of the documents' metadata: it shows these in its own way.
    refusals: dict[Feature, str] = {
        "pairs": "Only a screening project compares records as papers.",
        "reasons": "Only an exclusion in a screening project can have a reason.",
    }
    simulated_at_a_click: int | None = 100  # None goes on until the simulation ends.

    # Its pages
    tabs = TABS
    results_page = "results"
    words = {
        "guidelines": "Guidelines",
        "answer": "Labels",
        "ruling": "Labels",
        "restore_skipped": "Bring back what I skipped",
        "simulate": "Simulate 100 reviews",
        "examples": "examples",
        "new_examples": "New examples",
        "import": "Rows with labels become examples, and the rest await review.",
        "export": "Documents with their final labels",
        "export_columns": "Each row has its id, text and labels, and their source: an example, a review or a "
        "suggestion. Suggestions come with probabilities, and reviews with the reviewer, time and note.",
    }

    @abstractmethod
    def steps(self, project: Project) -> list[Step]:
        """From a new project to its first result."""

    def require(self, feature: Feature) -> None:
        if feature in self.refusals:
            raise Refusal(self.refusals[feature])

    def check_settings(self, project: Project) -> None:  # noqa: B027
        """Refuses those that do not suit it."""

    def fit_settings_form(self, fields: dict[str, Field]) -> None:
        del fields["recall"], fields["exclusion_reasons"]

    def final_labels(self, document: Document, suggestion: LabelIds | None) -> LabelIds | None:
        return suggestion if document.labels is None else document.labels

    def verdict(self, project: Project, figures: Figures) -> Advice:
        return advise(project, figures, goal_of(project))

    def measures(self, project: Project, figures: Figures, import_id: int | None) -> dict[str, Any]:
        """Those that the API gives in place of the `figures`' own, perhaps for one file."""
        if import_id is None:
            return {}
        score = quality_of(Scope.of(project, import_id))
        unknown: dict[str, Any] = dict.fromkeys([*MEASURES, "errors", "right", "found", "share_margin"])
        return unknown | (vars(score) if score else {"labels": []})

    def report(self, request: HttpRequest, project: Project, download: str | None) -> HttpResponse:
        """Its page, or a file in the format to `download`."""
        return report(request, project, download=download is not None)

    def ends_simulation(self, project: Project) -> bool:
        return False
