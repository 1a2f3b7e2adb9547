"""An uploaded file before its import: stored, recognised, and open to the admin's changes."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File

from corpus import formats
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.formats.values import storable
from corpus.models import Import, Project

# These decide what the columns are, so changing one forgets the choices made about columns.
SPLITTING = ("format", "encoding", "delimiter", "sheet", "header_line")
NOT_OPEN = "This import has already started."


def receive_upload(project: Project, user: User, file: File, choices: dict[str, Any] | None = None) -> Import:
    """A file in an unknown encoding is kept with no layout, for the admin to name the encoding."""
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    name = storable(Path(file.name or "upload").name)
    upload = Import(project=project, uploaded_by=user, file_name=name, checksum=digest.hexdigest())
    upload.choices = choices or {}
    upload.file.save(f"projects/{project.pk}/uploads/{uuid.uuid4().hex}", file, save=False)
    try:
        upload.layout = recognise(upload).to_json()
    except formats.UnknownEncoding as error:
        upload.notes = [str(error)]
    except BaseException:
        upload.file.delete(save=False)
        raise
    # Labels that someone exported as examples or reviews are trusted, whatever the split once said.
    upload.hides_answer_key = upload.layout.get("origin") != "gainsay"
    upload.save()
    return upload


def recognise(upload: Import) -> formats.Layout:
    with local_path(upload) as path:
        return formats.recognise(path, upload.file_name, **upload.choices)


def layout_of(upload: Import) -> formats.Layout:
    """Where spellings are merged, the project's own win over the file's."""
    layout = formats.Layout.from_json(upload.layout)
    labels = Catalog(upload.project).labels.values()
    names = (name for label in labels for name in (label.name, label.short_name))
    return replace(layout, project_labels=tuple(names))


def change_reading(upload: Import, **changes: Any) -> None:
    """Fixes these fields of the layout, and guesses the others again."""
    check_open(upload)
    kept = upload.choices
    if changes.keys() & SPLITTING:
        earlier = SPLITTING[: min(map(SPLITTING.index, changes.keys() & SPLITTING))]
        kept = {name: value for name, value in kept.items() if name in earlier}
    upload.choices = kept | changes
    # Whether a group is single-choice is asked again if the labels may now be read differently.
    answers = upload.single_choice if changes.keys() <= {"id_column", "text_columns"} else {}
    change_options(
        upload, choices=upload.choices, layout=recognise(upload).to_json(), notes=[], single_choice=answers
    )


def change_options(upload: Import, **fields: Any) -> None:
    if not Import.objects.filter(pk=upload.pk, state=Import.State.PREVIEW).update(**fields):
        raise Refusal(NOT_OPEN)


def check_open(upload: Import) -> None:
    if upload.state != Import.State.PREVIEW:
        raise Refusal(NOT_OPEN)


def discard_upload(upload: Import) -> None:
    """For one that has no documents in the database."""
    upload.file.delete(save=False)
    upload.delete()


@contextmanager
def local_path(upload: Import) -> Iterator[Path]:
    """Readers need a path, and the storage may be on another machine."""
    with ExitStack() as stack:
        try:
            path = Path(upload.file.path)
        except NotImplementedError:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "upload")
            with upload.file.open("rb") as stored, path.open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        yield path
