"""The import pages: the list of files, and one file's preview or outcome."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from annotator.teams.access import Request
from annotator.transfers import preview_controls as controls
from annotator.transfers.exports import is_kept
from annotator.transfers.imports import (
    listed_imports,
    progress_of,
    same_file,
    start_import,
    undo_import,
    with_progress,
)
from annotator.transfers.own_file import NOT_KEPT
from annotator.transfers.preview import ROLES, Preview
from annotator.transfers.uploads import NotWhole, receive_upload, version_of_import
from corpus.errors import Refusal, Stale
from corpus.formats import Layout, limits
from corpus.formats.layout import FORMATS
from corpus.models import Import, Project


def imports(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        if not (file := request.FILES.get("file")):
            raise Refusal("Choose a file to upload.")
        return go_to(request, "import", project.pk, receive_upload(project, request.user, file).pk)
    uploads = (
        listed_imports(project).select_related("uploaded_by").defer("bad_rows", "layout").order_by("-pk")
    )
    files = with_progress(project, list(uploads))
    context = {
        "project": project,
        "files": files,
        "is_active": any(state.is_active for _, state in files),
        "most_bytes": limits.FILE_BYTES,
        "most_size": limits.size(limits.FILE_BYTES),
    }
    return render(request, f"transfers/{'list' if request.htmx else 'imports'}.html", context)


def one_import(request: Request, project: Project, upload_id: int) -> HttpResponse:
    if not (upload := listed_imports(project).filter(pk=upload_id).first()):
        return go_to(request, "imports", project.pk)  # It was undone.
    context: dict[str, Any] = {"project": project}
    if request.method == "POST":
        try:
            controls.apply_change(upload, request.POST.dict())
        except Refusal as error:
            if upload.state != Import.State.PREVIEW:
                messages.error(request, str(error))
                return go_to(request, "import", project.pk, upload.pk)
            context["refusal"] = str(error)
            upload.refresh_from_db()
    part = "preview" if upload.state == Import.State.PREVIEW else "outcome"
    seen = version_of_import(upload)
    context |= {"upload": upload, "seen": seen, "part": f"transfers/{part}.html", **describe(upload)}
    response = render(request, context["part"] if request.htmx else "transfers/import.html", context)
    response["Import-Version"] = "" if "refusal" in context else seen  # For the changes waiting behind this.
    return response


def go_to(request: Request, page: str, *arguments: int) -> HttpResponse:
    response = redirect(page, *arguments)
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def describe(upload: Import) -> dict[str, Any]:
    layout = Layout.from_json(upload.layout) if upload.layout else None
    if upload.state != Import.State.PREVIEW:
        not_kept = "" if upload.is_stream or is_kept(upload) else NOT_KEPT
        return {"layout": layout, "status": progress_of(upload), "not_kept": not_kept}
    if not layout:
        return {"file_controls": [controls.ASK_ENCODING]}
    try:
        preview = Preview(upload)
    except NotWhole as refusal:
        upload.notes = [str(refusal)]
        return {}
    return {
        "layout": layout,
        "format": FORMATS[layout.format],
        "preview": preview,
        "earlier": next(iter(same_file(upload)), None),
        "roles": ROLES,
        "file_controls": list(controls.file_controls(layout)),
        "label_controls": list(controls.label_controls(layout)),
        "longest_prefix": controls.LONGEST_PREFIX,
    }


def start(request: Request, project: Project, upload_id: int) -> HttpResponse:
    try:
        started = start_import(find(project, upload_id), request.POST.get("seen", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("import", project.pk, upload_id)
    if started.pk != upload_id:
        messages.info(request, "This file was imported before, so nothing has changed.")
    return redirect("import", project.pk, started.pk)


def undo(request: Request, project: Project, upload_id: int) -> HttpResponse:
    try:
        undo_import(find(project, upload_id), request.user, request.POST.get("seen", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("import", project.pk, upload_id)
    return redirect("imports", project.pk)


def find(project: Project, upload_id: int) -> Import:
    if upload := listed_imports(project).filter(pk=upload_id).first():
        return upload
    raise Stale("That file has been removed meanwhile.")
