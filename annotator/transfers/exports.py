"""A project's documents, its reviews, or one of its files, as a file to download."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import numpy as np
from django.http import FileResponse
from django.utils import timezone

from annotator.attachments import download
from annotator.purposes.lookup import purpose_of
from annotator.training.suggestions import published_suggestions
from annotator.transfers.own_file import OwnFile
from annotator.transfers.uploads import local_path
from annotator.transfers.waves import changed_since
from annotator.visibility import metadata_columns, visible_reviews, withheld_documents
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.exported import ExportNotes
from corpus.exporting import Exporter, history_rows
from corpus.formats import TABLE_FORMATS, WRITERS, ExportRow, Layout
from corpus.formats.writers.own_workbook import extend_workbook, open_workbook
from corpus.formats.writers.sheets import Table, labels_cell, write_delimited, write_workbook
from corpus.models import Import, Project
from corpus.projects import ids_of, locked

AS_OF = "Gainsay-As-Of"
OWN_FILE_FORMATS = ("xlsx", "csv")
INCLUDING, EXCLUDING = {"relevant", "include", "included"}, {"irrelevant", "exclude", "excluded"}


def row_counts(project: Project) -> dict[str, int]:
    withheld, reviews = withheld_documents(project), visible_reviews(project, with_withdrawn_documents=True)
    by_scope = purpose_of(project).exporter.row_counts(project, withheld)
    return by_scope | {"history": reviews.count(), "withheld": withheld.count()}


def exporter_of(project: Project) -> Exporter:
    withheld = set(withheld_documents(project).values_list("pk", flat=True))
    return purpose_of(project).exporter(
        project, published_suggestions(project), visible_reviews(project), withheld
    )


def export_response(
    project: Project,
    format_name: str,
    scope: str = "all",
    upload: Import | None = None,
    since: datetime | None = None,
) -> FileResponse:
    """A time with no zone is in UTC. The header AS_OF has the `since` for the next export of changes."""
    if since and scope != "all":
        raise Refusal(
            "An export of changes needs all documents as its scope, as a row may have left another."
        )
    # Every change is stamped under this lock, so all with an earlier time can be read by now.
    with locked(project.pk) as project:
        as_of = timezone.now()
    only = ids_of(upload.held_documents) if upload else None
    if since:
        changed = changed_since(project, since if since.tzinfo else since.replace(tzinfo=UTC))
        only = changed if only is None else np.intersect1d(only, changed)
    writer, exporter = WRITERS[one_of(WRITERS, format_name, "format")], exporter_of(project)
    rows, last = (
        exporter.rows(one_of(exporter.scopes, scope, "scope"), None if only is None else only.tolist()),
        exporter.last_columns,
    )
    if format_name == "ris" and (label := relevant_label(exporter.catalog)):
        rows, last = with_decisions(rows, label), [*last, "screening"]
    limits = [Path(upload.file_name).stem if upload else "", "changes" if since else scope * (scope != "all")]
    columns = metadata_columns(project)
    notes = ExportNotes(project)
    name, rows = " ".join([project.name, *limits]), map(notes.note, rows)
    response = download(name, writer, lambda file: writer.write(rows, columns, file, last))
    notes.save()
    response[AS_OF] = f"{as_of:%Y-%m-%dT%H:%M:%S.%fZ}"
    return response


def relevant_label(catalog: Catalog) -> str | None:
    """The label that says a paper is relevant, if the project has one."""
    labels = list(catalog.labels.values())
    named = [label.name for label in labels if label.short_name.casefold() in INCLUDING]
    if len(labels) == 1 and labels[0].short_name.casefold() not in EXCLUDING:
        return labels[0].name
    return named[0] if len(named) == 1 else None


def with_decisions(rows: Iterable[ExportRow], label: str) -> Iterator[ExportRow]:
    """A suggestion is no decision, and nor is “maybe”."""
    for row in rows:
        labels = row.labels or ()
        is_open = row.source in (None, "suggestion") or any(n.casefold().endswith("maybe") for n in labels)
        row.screening = "not_seen" if is_open else "relevant" if label in labels else "irrelevant"
        yield row


def history_response(project: Project, format_name: str) -> FileResponse:
    writer = WRITERS[one_of(TABLE_FORMATS, format_name, "format")]
    columns = purpose_of(project).exporter.history_columns
    rows = history_rows(project, visible_reviews(project, with_withdrawn_documents=True), columns)
    if format_name != "jsonl":
        rows = (row | {"suggestion": labels_cell(row["suggestion"] or ())} for row in rows)
    return download(f"{project.name} reviews", writer, lambda file: writer.write_objects(columns, rows, file))


def own_file_response(upload: Import, format_name: str, *, with_flags: bool = False) -> FileResponse:
    writer = WRITERS[one_of(OWN_FILE_FORMATS, format_name, "format")]
    if upload.state != Import.State.DONE:
        raise Refusal(f"{upload.file_name} is not imported, so it has no labels to give back.")
    exporter = exporter_of(upload.project)
    own = OwnFile(upload, exporter, with_flags=with_flags)

    def write(file: IO[bytes]) -> None:
        with ExitStack() as stack:
            table, header_row, book = own.from_store(), 0, None
            layout = Layout.from_json(upload.layout) if is_kept(upload) else None
            if layout:
                path = stack.enter_context(local_path(upload))
                table, header_row = own.from_file(path, layout)
                # Its other sheets might tell an answer that is withheld.
                is_open = not (exporter.withheld or upload.project.is_practice)
                if format_name == layout.format == "xlsx" and is_open and not layout.member_suffix:
                    book = open_workbook(path)
            labels = [(label.name, label.description) for label in exporter.catalog.labels.values()]
            sheets: dict[str, Table] = {"Labels": [("name", "description"), *labels]}
            if format_name == "csv":
                write_delimited(table, file)
            elif book and layout:
                extend_workbook(book, layout, table, len(own.headings([])), sheets, file)
            else:
                write_workbook({"Rows": table} | sheets, file, header_row)

    response = download(f"{Path(upload.file_name).stem} labelled", writer, write)
    own.notes.save()
    return response


def is_kept(upload: Import) -> bool:
    """The first release deleted a file once it was imported."""
    return bool(upload.file) and upload.file.storage.exists(upload.file.name)


def one_of(choices: Collection[str], chosen: str, what: str) -> str:
    if chosen not in choices:
        raise Refusal(f"The {what} must be one of {', '.join(choices)}.")
    return chosen
