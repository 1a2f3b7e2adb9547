"""Documents in and out."""

from typing import Any, Literal

import pydantic
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from annotator.api.base import Text
from annotator.review.blindness import visible_reviews
from annotator.teams.access import Request, open_project
from annotator.teams.models import Role
from annotator.transfers.exports import export_response, history_response
from annotator.transfers.imports import standing, start_import, undo_import
from annotator.transfers.preview_controls import LONGEST_PREFIX
from annotator.transfers.uploads import change_options, discard_upload, receive_upload
from corpus.errors import Refusal
from corpus.exporting import row_counts
from corpus.models import Import

router = Router(tags=["files"])


class Reading(pydantic.BaseModel, extra="forbid"):
    """Whatever is left out is recognised from the file."""

    format: Text = ""
    encoding: Text = ""
    delimiter: Text = ""
    sheet: Text = ""
    header_line: int = Field(default=1, ge=0)
    id_column: Text = ""
    text_columns: list[Text] = []
    label_columns: list[Text] = []
    label_style: Text = ""
    separator: Text = ""
    empty_means: Text = ""
    none_word: Text = ""
    labels_are: Text = ""
    suggestion_column: Text = ""
    confidence_column: Text = ""
    suggestion_columns: list[Text] = []
    confidence_columns: list[Text] = []
    annotator_column: Text = ""
    repeats_are: Text = ""
    spellings_are: Text = ""


class Options(pydantic.BaseModel, extra="forbid"):
    layout: Reading = Reading()
    id_prefix: Text = Field("", max_length=LONGEST_PREFIX)
    hides_answer_key: bool = True
    single_choice: dict[Text, bool] = {}


class BadRow(Schema):
    line: int
    cause: str


class ImportJob(Schema):
    id: int
    file_name: str
    state: Literal["preview", "queued", "running", "failed", "done", "undoing"]
    progress: float
    error: str
    documents: int
    examples: int
    already_there: int
    left_out: int
    bad_rows: list[BadRow] = Field(description="The first 1,000 of the rows left out.")
    notes: list[str] = Field(description="Guesses worth checking.")
    layout: dict[str, Any]


class RowCounts(Schema):
    all: int
    trusted: int
    waiting: int
    history: int


@router.post("/projects/{int:project_id}/imports", response=ImportJob)
def import_file(
    request: Request, project_id: int, file: File[UploadedFile], options: Form[str] = "{}"
) -> Any:
    """Starts an import. A file that was imported before answers with that import, and changes nothing.

    `options` is JSON, such as `{"layout": {"text_columns": ["body"]}, "id_prefix": "march-"}`.
    """
    project = open_project(request, project_id, Role.ADMIN)
    try:
        chosen = Options.model_validate_json(options).model_dump(exclude_unset=True)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"{'.'.join(map(str, ('options', *first['loc'])))}: {first['msg']}.") from None
    upload = receive_upload(project, request.user, file, chosen.pop("layout", {}))
    if not upload.layout:
        discard_upload(upload)
        raise Refusal(upload.notes[0])
    if chosen:
        change_options(upload, **chosen)
    return describe(start_import(upload))


@router.get("/projects/{int:project_id}/imports", response=list[ImportJob])
def list_imports(request: Request, project_id: int) -> Any:
    return [
        describe(upload) for upload in open_project(request, project_id, Role.ADMIN).imports.order_by("pk")
    ]


@router.get("/projects/{int:project_id}/imports/{int:import_id}", response=ImportJob)
def read_import(request: Request, project_id: int, import_id: int) -> Any:
    return describe(get_object_or_404(open_project(request, project_id, Role.ADMIN).imports, pk=import_id))


@router.delete("/projects/{int:project_id}/imports/{int:import_id}", response={204: None})
def undo(request: Request, project_id: int, import_id: int) -> Any:
    """Stops the import or takes it back. Refused once a person has reviewed one of its documents."""
    project = open_project(request, project_id, Role.ADMIN)
    undo_import(get_object_or_404(project.imports, pk=import_id), request.user)
    return Status(204, None)


@router.get("/projects/{int:project_id}/export")
def export(request: Request, project_id: int, format: str = "jsonl", scope: str = "all") -> FileResponse:
    """`format` is jsonl, csv, xlsx, parquet, ris or label-studio. `scope` is all, trusted or waiting."""
    return export_response(open_project(request, project_id, Role.LEAD), format, scope)


@router.get("/projects/{int:project_id}/export/history")
def export_history(request: Request, project_id: int, format: str = "jsonl") -> FileResponse:
    """Every review, oldest first. `format` is jsonl, csv or xlsx."""
    return history_response(open_project(request, project_id, Role.LEAD), format)


@router.get("/projects/{int:project_id}/export/counts", response=RowCounts)
def export_counts(request: Request, project_id: int) -> dict[str, int]:
    """How many rows each export would have."""
    project = open_project(request, project_id, Role.LEAD)
    return row_counts(project) | {"history": visible_reviews(project).count()}


def describe(upload: Import) -> dict[str, Any]:
    return {
        **vars(standing(upload)),
        "id": upload.pk,
        "file_name": upload.file_name,
        "documents": upload.document_count,
        "examples": upload.example_count,
        "already_there": upload.known_count,
        "left_out": upload.bad_row_count,
        "bad_rows": upload.bad_rows,
        "notes": [*upload.layout.get("notes", ()), *upload.notes],
        "layout": upload.layout,
    }
