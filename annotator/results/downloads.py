"""Results, the scorecard and a source's known errors, as CSV or XLSX."""

from collections.abc import Iterator
from typing import Any

from django.http import FileResponse
from django.utils import timezone

from annotator.attachments import download
from annotator.results.scorecard import Scorecard
from annotator.results.segments import Scope
from annotator.results.shares import CAVEAT, Results, Share
from annotator.transfers.exports import OWN_FILE_FORMATS, one_of
from corpus.formats import WRITERS
from corpus.formats.writers.sheets import Table, labels_cell, write_delimited, write_workbook
from ranking.measures import MEASURES
from ranking.ranges import Estimate

SHARE_COLUMNS = ["label", "segment", "documents", "labelled", "count", "share", "low", "high", "differs"]
ENDS = ("", " low", " high")


def sheet_response(scope: Scope, title: str, table: Table, format_name: str, note: str) -> FileResponse:
    """A workbook also says what its figures are of."""
    writer = WRITERS[one_of(OWN_FILE_FORMATS, format_name, "format")]
    about: list[list[Any]] = [
        ["Project", scope.project.name],
        ["Documents", scope.upload.file_name if scope.upload else "All"],
        ["Left out until an audit has read them", scope.withheld_count],
        ["Made", timezone.now().strftime("%Y-%m-%d %H:%M %Z")],
        ["Note", note],
    ]
    name, sheets = f"{scope.project.name} {title}", {title: table, "About": about}
    if format_name == "csv":
        return download(name, writer, lambda file: write_delimited(table, file))
    return download(name, writer, lambda file: write_workbook(sheets, file))


def ends(figure: Estimate | Share | None) -> list[float | None]:
    return [round(end, 5) for end in (figure.value, figure.low, figure.high)] if figure else [None] * 3


def results_response(results: Results, format_name: str) -> FileResponse:
    """A label's overall row has no segment."""
    table: list[list[Any]] = [SHARE_COLUMNS]
    for share in results.overall + results.split:
        segment = "(blank)" if share.segment == "" else share.segment
        sizes = share.documents, share.labelled, share.count
        table.append([share.label, segment, *sizes, *ends(share), share.differs])
    note = f"Split by {results.by}. " * bool(results.by) + CAVEAT
    return sheet_response(results.scope, "Results", table, format_name, note)


def scorecard_response(card: Scorecard, format_name: str) -> FileResponse:
    """A source's overall row has no label."""

    def table() -> Iterator[list[Any]]:
        yield ["source", "label", "documents", *(m + end for m in (*MEASURES, "accuracy") for end in ENDS)]
        for row in card.rows:
            parts: list[Any] = [row.score, *row.score.labels] if row.score else [None]
            for part in parts:
                figures = [getattr(part, measure, None) for measure in (*MEASURES, "accuracy")]
                cells = [end for figure in figures for end in ends(figure)]
                yield [row.name, getattr(part, "name", None), (part or row).documents, *cells]

    note = f"A source's f is {card.measure}, on the documents that it answered. {CAVEAT}"
    return sheet_response(card.scope, "Scorecard", table(), format_name, note)


def errors_response(card: Scorecard, name: str, format_name: str) -> FileResponse:
    def table() -> Iterator[list[str]]:
        yield ["id", "text", "labels", "suggestions"]
        for error in card.errors(name):
            yield [error.id, error.text, labels_cell(error.labels), labels_cell(error.said)]

    note = f"“labels” are people’s, and “suggestions” are those of {name}."
    return sheet_response(card.scope, "Known errors", table(), format_name, note)
