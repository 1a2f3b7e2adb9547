"""Documents in and out."""

from datetime import datetime
from typing import Any, Literal

import pydantic
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Field, File, Form, Query, Schema, UploadedFile

from annotator.api import documents
from annotator.api.base import AsAdmin, AsLead, ProjectRouter, Text
from annotator.api.quality import OneFile
from annotator.teams.access import Request
from annotator.transfers.exports import (
    export_response,
    history_response,
    is_kept,
    own_file_response,
    row_counts,
)
from annotator.transfers.imports import (
    ImportProgress,
    add_rows,
    listed_imports,
    progress_of,
    start_import,
    undo_import,
    with_progress,
)
from annotator.transfers.own_file import NOT_KEPT
from annotator.transfers.preview_controls import LONGEST_PREFIX
from annotator.transfers.uploads import discard_upload, receive_upload, version_of_import
from annotator.transfers.waves import delivery_of, set_delivered, version_of_delivery
from corpus.errors import Refusal
from corpus.exporting import finished_import
from corpus.formats import BadRow
from corpus.formats.layout import CHOSEN_FIELDS, no_such_option
from corpus.models import Import, Project

router = ProjectRouter(tags=["files"])

DELIVERY = "/imports/{int:import_id}/delivery"


# Whatever is left out is recognised from the file.
kinds: dict[str, Any] = {name: list[Text] if name.endswith("_columns") else Text for name in CHOSEN_FIELDS}
kinds["header_line"] = kinds["first_row"] = pydantic.NonNegativeInt
choices: dict[str, Any] = {name: (kind, None) for name, kind in kinds.items()}
LayoutChoices: Any = pydantic.create_model("LayoutChoices", __config__={"extra": "forbid"}, **choices)


class Options(pydantic.BaseModel, extra="forbid"):
    layout: LayoutChoices = LayoutChoices()
    id_prefix: Text = Field("", max_length=LONGEST_PREFIX)
    hides_answer_key: bool = False
    rows_are: Literal["more", "correction"] | None = None
    replaces_texts: bool = False
    single_choice: dict[Text, bool] = {}


class ImportJob(Schema):
    id: int
    file_name: str
    state: Literal["preview", "queued", "running", "failed", "done", "undoing"]
    progress: float
    error: str
    documents: int = Field(validation_alias="document_count")
    examples: int = Field(validation_alias="example_count")
    changed: int = Field(validation_alias="changed_count")
    already_there: int = Field(validation_alias="known_count")
    left_out: int = Field(validation_alias="bad_row_count")
    bad_rows: list[BadRow] = Field(description="The first 1,000 of the rows left out.")
    notes: list[str] = Field(description="Guesses worth checking.")
    layout: dict[str, Any]
    version: str = Field(description="Send it with an undo, to have that refused if the state has moved on.")


class Arrived(Schema):
    new: int
    changed: int
    known: int


class DeliveryMark(Schema):
    delivered: bool
    marked_at: datetime | None
    version: str = Field(description="Send it with a change, to have that refused if the mark has changed.")


class RowCounts(Schema):
    all: int
    trusted: int
    waiting: int
    included: int | None = Field(None, description="In a screening project.")
    history: int
    withheld: int = Field(description="Documents whose labels are left out until an audit has read them.")


@router.post("/imports", response=ImportJob)
def import_file(
    request: Request, project: AsAdmin, file: File[UploadedFile], options: Form[str] = "{}"
) -> Any:
    """Starts an import. A file that was imported before answers with that import, and changes nothing.

    `options` is JSON, such as `{"layout": {"text_columns": ["body"]}, "rows_are": "more"}`.
    """
    try:
        chosen = Options.model_validate_json(options).model_dump(exclude_unset=True)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, ("options", *first["loc"])))
        if first["type"] == "extra_forbidden":
            raise no_such_option(where, [*Options.model_fields, *CHOSEN_FIELDS]) from None
        raise Refusal(f"{where}: {first['msg']}.") from None
    implied = Import.RowsAre.CORRECTION if chosen.pop("replaces_texts", False) else ""
    chosen["rows_are"] = chosen.get("rows_are") or implied
    upload = receive_upload(project, request.user, file, chosen.pop("layout", None), **chosen)
    try:
        started = start_import(upload)
    except Refusal:
        discard_upload(upload)
        raise
    return describe(started, progress_of(started))


# All the methods of one path must be on one router.
@documents.router.post("/documents", response=Arrived, tags=["files"])
def add_documents(
    request: Request,
    project: AsAdmin,
    rows: Body[list[Any]],
    replaces_texts: bool = False,
    hides_answer_key: bool = False,
) -> Any:
    """Rows in the native format, matched as a file's are. All are stored before the answer, or none is."""
    counts = add_rows(
        project, request.user, rows, replaces_texts=replaces_texts, hides_answer_key=hides_answer_key
    )
    return {name: counts[name] for name in Arrived.model_fields}


@router.get("/imports", response=list[ImportJob])
def list_imports(request: Request, project: AsAdmin) -> Any:
    return [describe(*each) for each in with_progress(project, list(listed_imports(project).order_by("pk")))]


@router.get("/imports/{int:import_id}", response=ImportJob)
def read_import(request: Request, project: AsAdmin, import_id: int) -> Any:
    upload = find_import(project, import_id)
    return describe(upload, progress_of(upload))


@router.delete("/imports/{int:import_id}", response={204: None})
def undo(request: Request, project: AsAdmin, import_id: int, version: str | None = None) -> None:
    """Stops the import or takes it back. Every review is kept."""
    undo_import(find_import(project, import_id), request.user, version)


@router.get("/imports/{int:import_id}/export")
def export_own_file(
    request: Request, project: AsLead, import_id: int, format: str = "csv", flags: bool = False
) -> FileResponse:
    """That file's own rows and columns, then ours. `format` is csv or xlsx. `flags` adds 0/1 columns."""
    return own_file_response(find_import(project, import_id), format, with_flags=flags)


def find_import(project: Project, import_id: int) -> Import:
    return get_object_or_404(listed_imports(project), pk=import_id)


@router.get("/export")
def export(
    request: Request,
    project: AsLead,
    file: Query[OneFile],
    format: str = "jsonl",
    scope: str = "all",
    since: datetime | None = None,
) -> FileResponse:
    """`format` is jsonl, csv, xlsx, parquet, ris or label-studio. `scope` is all, trusted or waiting.

    A screening project also has the scope included.
    `since` keeps the rows that have changed from then on. The header Gainsay-As-Of has the next one to send.
    """
    return export_response(project, format, scope, file.upload_in(project), since)


@router.get(DELIVERY, response=DeliveryMark)
def read_delivery(request: Request, project: AsLead, import_id: int) -> dict[str, Any]:
    delivery = delivery_of(finished_import(project, import_id))
    at = delivery and delivery.marked_at
    return {"delivered": bool(delivery), "marked_at": at, "version": version_of_delivery(delivery)}


@router.put(DELIVERY, response=DeliveryMark)
def mark_delivered(request: Request, project: AsLead, import_id: int, version: str | None = None) -> Any:
    """From now on only people change this file's labels."""
    set_delivered(project, request.user, import_id, delivered=True, seen=version)
    return read_delivery(request, project, import_id)


@router.delete(DELIVERY, response=DeliveryMark)
def take_back_delivery(request: Request, project: AsLead, import_id: int, version: str | None = None) -> Any:
    """Its suggestions follow the model again."""
    set_delivered(project, request.user, import_id, delivered=False, seen=version)
    return read_delivery(request, project, import_id)


@router.get("/export/history")
def export_history(request: Request, project: AsLead, format: str = "jsonl") -> FileResponse:
    """Every review, oldest first. `format` is jsonl, csv or xlsx."""
    return history_response(project, format)


@router.get("/export/counts", response=RowCounts, exclude_none=True)
def export_counts(request: Request, project: AsLead) -> dict[str, int]:
    """How many rows each export would have."""
    return row_counts(project)


def describe(upload: Import, progress: ImportProgress) -> dict[str, Any]:
    is_lost = upload.state == Import.State.DONE and not (upload.is_stream or is_kept(upload))
    notes = [*upload.layout.get("notes", ()), *upload.notes, *[NOT_KEPT] * is_lost]
    return vars(upload) | vars(progress) | {"notes": notes, "version": version_of_import(upload)}
