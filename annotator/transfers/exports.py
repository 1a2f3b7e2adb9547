"""A project's documents, or its reviews, as a file to download."""

import tempfile
from collections.abc import Callable, Collection
from typing import IO

from django.http import FileResponse
from django.utils.text import slugify

from annotator.review.blindness import visible_reviews
from annotator.training.suggestions import published_suggestions
from corpus.errors import Refusal
from corpus.exporting import HISTORY_COLUMNS, SCOPES, export_rows, history_rows, metadata_columns
from corpus.formats import TABLE_FORMATS, WRITERS, Writer
from corpus.formats.writers.sheets import labels_cell
from corpus.models import Project


def export_response(project: Project, format_name: str, scope: str = "all") -> FileResponse:
    writer = WRITERS[one_of(WRITERS, format_name, "format")]
    rows = export_rows(
        project, published_suggestions(project), visible_reviews(project), one_of(SCOPES, scope, "scope")
    )
    part = "" if scope == "all" else scope
    return download(project, part, writer, lambda file: writer.write(rows, metadata_columns(project), file))


def history_response(project: Project, format_name: str) -> FileResponse:
    writer = WRITERS[one_of(TABLE_FORMATS, format_name, "format")]
    rows = history_rows(project, visible_reviews(project))
    if format_name != "jsonl":
        rows = (row | {"suggestion": labels_cell(row["suggestion"] or ())} for row in rows)
    return download(
        project, "reviews", writer, lambda file: writer.write_objects(HISTORY_COLUMNS, rows, file)
    )


def one_of(choices: Collection[str], chosen: str, what: str) -> str:
    if chosen not in choices:
        raise Refusal(f"The {what} must be one of {', '.join(choices)}.")
    return chosen


def download(project: Project, part: str, writer: Writer, write: Callable[[IO[bytes]], None]) -> FileResponse:
    """The file is finished before its first byte is sent, so a failure cannot pass for a short export."""
    file = tempfile.TemporaryFile(buffering=2**18)  # noqa: SIM115  The response closes it.
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    name = slugify(f"{project.name} {part}", allow_unicode=True) or "project"
    return FileResponse(
        file, as_attachment=True, filename=name + writer.suffix, content_type=writer.content_type
    )
