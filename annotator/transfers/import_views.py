"""The import pages: the list of files, and one file's preview or outcome."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotator.teams.access import Request, project_page
from annotator.teams.models import Role
from annotator.transfers import preview_controls as controls
from annotator.transfers.imports import same_file, standing, start_import, undo_import
from annotator.transfers.preview import ROLES, Preview
from annotator.transfers.uploads import receive_upload
from corpus.errors import Refusal
from corpus.formats import Layout, limits
from corpus.formats.layout import FORMATS
from corpus.models import Import, Project


@project_page(Role.ADMIN)
def imports(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        if not (file := request.FILES.get("file")):
            raise Refusal("Choose a file to upload.")
        response = redirect("import", project.pk, receive_upload(project, request.user, file).pk)
        return HttpResponseClientRedirect(response.url) if request.htmx else response
    uploads = project.imports.select_related("uploaded_by").defer("bad_rows", "layout").order_by("-pk")
    files = [(upload, standing(upload)) for upload in uploads]
    context = {
        "project": project,
        "files": files,
        "is_active": any(state.is_active for _, state in files),
        "most_bytes": limits.FILE_BYTES,
        "most_size": limits.size(limits.FILE_BYTES),
    }
    return render(request, f"transfers/{'list' if request.htmx else 'imports'}.html", context)


@project_page(Role.ADMIN)
def one_import(request: Request, project: Project, upload_id: int) -> HttpResponse:
    if not (upload := project.imports.filter(pk=upload_id).first()):
        response = redirect("imports", project.pk)  # It was undone.
        return HttpResponseClientRedirect(response.url) if request.htmx else response
    context: dict[str, Any] = {"project": project}
    if request.method == "POST":
        try:
            controls.apply_change(upload, request.POST.dict())
        except Refusal as error:
            context["refusal"] = str(error)
        upload.refresh_from_db()
    part = "preview" if upload.state == Import.State.PREVIEW else "outcome"
    context |= {"upload": upload, "part": f"transfers/{part}.html", **describe(upload)}
    return render(request, context["part"] if request.htmx else "transfers/import.html", context)


def describe(upload: Import) -> dict[str, Any]:
    if not upload.layout:
        return {"file_controls": [controls.encoding_control()]}
    layout = Layout.from_json(upload.layout)
    found = {"layout": layout, "format": FORMATS[layout.format], "origin": layout.program}
    if upload.state != Import.State.PREVIEW:
        return found | {"standing": standing(upload)}
    return found | {
        "preview": Preview(upload),
        "earlier": next(iter(same_file(upload)), None),
        "roles": ROLES,
        "file_controls": list(controls.file_controls(layout)),
        "label_controls": list(controls.label_controls(layout)),
        "longest_prefix": controls.LONGEST_PREFIX,
    }


@project_page(Role.ADMIN)
@require_POST
def start(request: Request, project: Project, upload_id: int) -> HttpResponse:
    started = start_import(get_object_or_404(project.imports, pk=upload_id))
    if started.pk != upload_id:
        messages.info(request, "This file was imported before, so nothing has changed.")
    return redirect("import", project.pk, started.pk)


@project_page(Role.ADMIN)
@require_POST
def undo(request: Request, project: Project, upload_id: int) -> HttpResponse:
    undo_import(get_object_or_404(project.imports, pk=upload_id), request.user)
    return redirect("imports", project.pk)
