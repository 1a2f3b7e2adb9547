"""A screening has one label, which an inclusion has and an exclusion has not. Only people give it."""

from typing import Any

from django.forms import Field
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.projects.checklist import Step, importing
from annotator.projects.navigation import DASHBOARD, DISPUTES, DOCUMENTS, EXPORT, IMPORT, TABS, Page
from annotator.purposes.base import Purpose
from annotator.purposes.find import stop
from annotator.purposes.find.cards import ScreeningCards
from annotator.purposes.find.dashboard import ScreeningDashboard
from annotator.purposes.find.duplicates.purpose import Papers
from annotator.purposes.find.export import ScreeningExporter
from annotator.purposes.find.queue import ScreeningQueue
from annotator.purposes.find.report import Report
from annotator.purposes.samples.references import REFERENCES
from annotator.quality.planner.advice import GO_ON, STOP, Advice
from annotator.training.figures import Figures
from corpus.errors import Refusal
from corpus.fields import LabelIds
from corpus.formats.decisions import REASON, RELEVANT
from corpus.importing.labels import ImportRules
from corpus.models import Document, Project


def has_no(what: str) -> str:
    """For what presumes that the machine's answers are kept."""
    return f"A screening project has no {what}: only what a person has read is decided."


class Finding(Purpose):
    name = Project.Purpose.FIND
    you_have = "Search results or a document set, and your criteria."
    you_get = "The relevant ones first, a stop that you can defend, and a PRISMA report."
    sample, sample_is = REFERENCES, "references for a systematic review"

    defaults = {
        "exclusion_reasons": ["Wrong population", "Wrong intervention", "Wrong outcome", "Wrong design"]
    }
    fixed_labels = (RELEVANT,)
    method_settings = (*Purpose.method_settings, "guidelines", "recall")

    queue = ScreeningQueue()
    cards = ScreeningCards()
    dashboard = ScreeningDashboard()
    duplicates = Papers()
    exporter = ScreeningExporter
    reserved_columns = (REASON,)
    refusals = {
        "audits": "A screening project has no audits: its stop is the test of what was found.",
        "bulk": "A screening’s stop rests on what people have read, so it takes no bulk decisions.",
        "costs": has_no("costs"),
        "goals": has_no("goal besides its recall"),
        "labels": "A screening project has the one label “relevant”. "
        "Its criteria and its reasons for exclusion are in Settings.",
        "llm": has_no("use for an LLM's suggestions"),
        "themes": has_no("themes"),
    }
    import_rules = ImportRules(wants_decisions=True, refusal_of_new_labels=refusals["labels"])
    simulated_at_a_click = None

    tabs = TABS | {
        "Dashboard": [DASHBOARD],
        "Results": [Page("report", "Report"), EXPORT],
        "Data": [DOCUMENTS, Page("duplicates", "Duplicates"), DISPUTES, IMPORT],
    }
    results_page = "report"
    words = {
        "guidelines": "Criteria",
        "answer": "Your decision",
        "ruling": "Decision",
        "restore_skipped": "Decide them now",
        "simulate": "Simulate screening to the stop",
        "examples": "decided",
        "new_examples": "Decided",
        "import": "Add one file from each database: a record that is in several counts once.",
        "known_rows": "The project has these very records already, and the report counts this file’s rows as "
        "duplicates. Other records of the same papers are found after the import.",
        "export": "Records with their decisions",
        "export_columns": "Each row has its decision, any reason for exclusion, and who decided and when. "
        "A record that nobody has decided has no labels. In RIS the decision is also a keyword.",
    }

    def steps(self, project: Project) -> list[Step]:
        return [
            importing(
                project,
                "Add your search results",
                "RIS, PubMed, Scopus or a sheet. Duplicates count once.",
                usable=project.pool_count,
            ),
            Step(
                "Write the criteria",
                "Say what to include. The first documents are chosen by these words.",
                "Write the criteria",
                "settings",
                bool(project.guidelines or project.example_count or project.reviewed_count),
            ),
            Step(
                "Screen until you can stop",
                "The likeliest come first, and the dashboard says when enough are found.",
                "Go on screening" if project.reviewed_count else "Start screening",
                "review",
                stop.may_stop(project),
            ),
            Step(
                "Get the report",
                "The PRISMA diagram, and a paragraph of method.",
                "Open the report",
                "report",
            ),
        ]

    def check_settings(self, project: Project) -> None:
        if (project.learner, project.order, project.beta) != ("auto", "auto", 1):
            raise Refusal(
                "A screening project takes no learner, order or β, as its stop rests on its own order."
            )

    def fit_settings_form(self, fields: dict[str, Field]) -> None:
        for name in ("purpose", "blind_share", "average", "beta", "learner", "order"):
            del fields[name]
        fields["guidelines"].label = self.words["guidelines"]
        fields["guidelines"].help_text = "What to include. Screeners see it, and it steers the first order."

    def final_labels(self, document: Document, suggestion: LabelIds | None) -> LabelIds | None:
        """Only people decide, and only by agreeing."""
        return None if document.disputed else document.labels

    def verdict(self, project: Project, figures: Figures) -> Advice:
        progress = stop.progress_of(project, figures)
        sentence = stop.in_words(project, progress)
        if progress and progress.may_stop:
            return Advice(STOP, sentence, "report")
        return Advice(GO_ON if project.document_count else "Nothing to review yet", sentence, "review")

    def measures(self, project: Project, figures: Figures, import_id: int | None) -> dict[str, Any]:
        """The usual recall would count what the machine takes for relevant and nobody has read."""
        progress = stop.progress_of(project, figures)
        return {"recall": progress and stop.recall_now(progress), "labels": []}

    def report(self, request: HttpRequest, project: Project, download: str | None) -> HttpResponse:
        made = Report(project)
        if download is None:
            return render(request, "purposes/find/report.html", {"project": project, "report": made})
        return made.response(download or "html")

    def ends_simulation(self, project: Project) -> bool:
        return stop.may_stop(project)
