"""A screening's report: its flow of records, a paragraph of method, and their downloads."""

import io
from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version

from django.conf import settings
from django.db.models import Count
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.charts.drawing import stylesheet
from annotator.purposes.find.charts import FlowDiagram, finds_chart
from annotator.purposes.find.duplicates.warnings import warnings_of
from annotator.purposes.find.flow import flow_of
from annotator.purposes.find.stop import percent, progress_of
from annotator.review.agreement import measure_agreement
from annotator.wording import counted
from corpus.errors import Refusal
from corpus.formats.writers.sheets import write_delimited
from corpus.models import Project, Review
from corpus.reviews import SECOND_REVIEW

CONTENT_TYPES = {"html": "text/html", "svg": "image/svg+xml", "csv": "text/csv"}
THE_TEST = (
    "The test is a cumulative-sum form of the hypergeometric test (Callaghan and Müller-Hansen 2020), with "
    "its threshold raised to allow for being applied after every decision. It assumes that the order was no "
    "worse than random and that the decisions were right."
)


def were(count: int) -> str:
    return f"{count:,} {'was' if count == 1 else 'were'}"


class Report:
    def __init__(self, project: Project) -> None:
        self.project, self.flow, self.progress = project, flow_of(project), progress_of(project)
        self.warnings = warnings_of(project).in_words
        self.diagram = FlowDiagram(self.flow)
        self.finds = self.progress and finds_chart(self.progress, ahead=False)
        self.release, self.made_at = version("gainsay"), timezone.now()

    @property
    def has_stopped(self) -> bool:
        """Only if the test was made on the very finds that the flow shows."""
        progress, flow = self.progress, self.flow
        is_tested = progress and progress.may_stop and (progress.found, 0) == (flow.included, flow.undecided)
        return bool(is_tested or (flow.screened and not flow.not_read + flow.undecided))

    @cached_property
    def method(self) -> str:
        return " ".join([*self.about_records(), *self.about_people(), *self.about_the_stop()])

    def about_records(self) -> Iterator[str]:
        flow = self.flow
        lost = f" and {flow.unreadable:,} that could not be imported" * bool(flow.unreadable)
        yield f"The searches gave {counted(flow.identified, 'record')} in {counted(len(flow.files), 'file')}."
        if flow.unique < flow.identified:
            yield f"Removing {counted(flow.duplicates, 'duplicate')}{lost} left {flow.unique:,}."
        if judged := self.project.pairs.exclude(verdict=None).count():
            yield f"Duplicates were matched by rule, and people judged {counted(judged, 'pair')} besides."
        if flow.decided_elsewhere:
            yield f"Of these, {were(flow.decided_elsewhere)} imported with an earlier decision."
        start = "started from the written criteria and " * bool(self.project.guidelines.strip())
        yield (
            f"Records were screened in Gainsay {self.release}, in the order given by a model that {start}"
            "was retrained on the decisions as they came (active learning). "
            "The model decided no record, and screeners were not shown its predictions."
        )

    def about_people(self) -> Iterator[str]:
        given = self.project.reviews.filter(withdrawn_at=None)
        reviews = given.filter(kind=Review.Kind.REVIEW)
        if simulated := given.filter(kind=Review.Kind.SIMULATED).count():
            yield f"Of the decisions, {were(simulated)} simulated from an answer key."
        readers = reviews.values("document").annotate(count=Count("reviewer", distinct=True))
        read, twice = readers.count(), readers.filter(count__gt=1).count()
        if not read:
            return
        people = counted(reviews.values("reviewer").distinct().count(), "screener")
        if not twice:
            yield f"In all, {people} read {counted(read, 'record')}, each once."
            return
        yield f"In all, {people} read {counted(read, 'record')}, of which {were(twice)} read by two."
        if (agreement := measure_agreement(self.project)).documents:
            alpha = "" if agreement.alpha is None else f" (Krippendorff’s α = {agreement.alpha:.2f})"
            which = "the latest " * (agreement.documents < reviews.filter(batch=SECOND_REVIEW).count())
            yield (
                f"Reading independently, they agreed on {agreement.agreements:,} "
                f"of {which}{agreement.documents:,}{alpha}."
            )
        if ruled := given.filter(kind=Review.Kind.RULING).values("document").distinct().count():
            yield f"A lead gave the final decision on {counted(ruled, 'record')}."

    def about_the_stop(self) -> Iterator[str]:
        flow, recall = self.flow, percent(self.project.recall)
        undecided = f", {flow.undecided:,} undecided" * bool(flow.undecided)
        outcome = f"{flow.included:,} included{undecided} and {flow.excluded:,} excluded"
        if flow.screened and not flow.not_read:
            yield f"Every record was screened, with {outcome}."
            return
        share = f"{flow.screened:,} of the {flow.unique:,} records had been screened, with {outcome}"
        if not self.has_stopped:
            yield f"So far {share.replace('had', 'have')}. A recall of {recall} has not been shown."
            return
        yield (
            f"Screening stopped when a sequential test showed, at 95% confidence, that at least {recall} "
            f"of the relevant records had been found. {THE_TEST} "
            f"By then {share}; {were(flow.not_read)} not read."
        )

    def response(self, format_name: str) -> HttpResponse:
        if format_name not in CONTENT_TYPES:
            raise Refusal(f"The format must be one of {', '.join(CONTENT_TYPES)}.")
        kind = f"{CONTENT_TYPES[format_name]}; charset=utf-8"
        response = HttpResponse(self.content(format_name), content_type=kind)
        name = slugify(f"{self.project.name} PRISMA", allow_unicode=True)
        response["Content-Disposition"] = content_disposition_header(True, f"{name}.{format_name}") or ""
        return response

    def content(self, format_name: str) -> str | bytes:
        if format_name == "svg":
            return self.diagram.svg(standalone=True)
        if format_name == "csv":
            header, rows = self.diagram.table()
            write_delimited([header, *rows], file := io.BytesIO())
            return file.getvalue()
        styles = stylesheet() + (settings.ASSETS / "static" / "report.css").read_text(encoding="utf-8")
        context = {"project": self.project, "report": self, "styles": styles}
        return render_to_string("purposes/find/saved_report.html", context)
