"""An uploaded file before its import: stored, recognised, and open to the admin's changes."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File

from annotator.purposes.lookup import purpose_of
from annotator.transfers.remembering import SPLITTING, remembered
from corpus import formats
from corpus.catalog import Catalog
from corpus.errors import Refusal, Stale, require_current, version_of
from corpus.formats.values import storable
from corpus.models import Import, Project
from corpus.projects import locked

SINCE = {
    "preview": "has had its choices changed",
    "running": "has begun to be imported",
    "done": "has been imported",
    "undoing": "has been undone",
    "undone": "has been undone",
}


class NotWhole(Refusal):
    def __init__(self, upload: Import, fault: str) -> None:
        super().__init__(
            f"The server’s copy of {upload.file_name} is {fault}. "
            "Upload the same file again, which mends it, and discard that upload’s preview."
        )


def receive_upload(
    project: Project, user: User, file: File, choices: dict[str, Any] | None = None, **options: Any
) -> Import:
    """Without `choices`, it has those that were made for the same sheet before.

    A file in an unknown encoding is kept with no layout, for the admin to name the encoding.
    """
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    name = storable(Path(file.name or "upload").name)
    upload = Import(project=project, uploaded_by=user, file_name=name, checksum=digest.hexdigest(), **options)
    for earlier in project.imports.filter(checksum=upload.checksum).exclude(file=""):
        try:
            with local_path(earlier):
                continue
        except NotWhole:
            earlier.file.storage.save(earlier.file.name, file)
    upload.file.save(f"projects/{project.pk}/uploads/{uuid.uuid4().hex}", file, save=False)
    try:
        upload.choices, layout = choices or {}, None
        if choices is None:
            upload.choices, layout = remembered(upload, partial(recognise, upload))
        upload.layout = (layout or recognise(upload, upload.choices)).to_json()
    except formats.UnknownEncoding as error:
        upload.notes = [str(error)]
    except BaseException:
        upload.file.delete(save=False)
        raise
    upload.save()
    return upload


def recognise(upload: Import, choices: dict[str, Any]) -> formats.Layout:
    with local_path(upload) as path:
        decisions = purpose_of(upload.project).import_rules.wants_decisions
        return formats.recognise(path, upload.file_name, **choices, wants_decisions=decisions)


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
        upload,
        choices=upload.choices,
        layout=recognise(upload, upload.choices).to_json(),
        notes=[],
        single_choice=answers,
    )


def change_options(upload: Import, **fields: Any) -> None:
    """Only if it is still as `upload` has it, so that of two changes made at once neither is lost unseen."""
    with locked(upload.project_id):
        stored = Import.objects.get(pk=upload.pk)
        check_open(stored)
        check_seen(stored, version_of_import(upload))
        Import.objects.filter(pk=upload.pk).update(**fields)
    upload.refresh_from_db()


def options_of(upload: Import) -> tuple[Any, ...]:
    """All that decides what an import of the file does. Notes come and go with the admin's choices."""
    reading = sorted((name, value) for name, value in upload.layout.items() if name != "notes")
    # A correction counts as `replaces_texts` did, so that the versions which programs hold stay good.
    rows_are = upload.rows_are if upload.rows_are == Import.RowsAre.MORE else bool(upload.rows_are)
    answers = upload.hides_answer_key, rows_are, sorted(upload.single_choice.items())
    return reading, upload.id_prefix, *answers


def version_of_import(upload: Import) -> str:
    return version_of(str(upload.state), None if upload.is_stream else options_of(upload))


def check_seen(upload: Import, seen: str | None) -> None:
    """Reads the import again."""
    try:
        upload.refresh_from_db()
    except Import.DoesNotExist:
        raise Stale(f"{upload.file_name} has been removed meanwhile.") from None
    require_current(seen, version_of_import(upload), f"{upload.file_name} {SINCE[upload.state]} meanwhile.")


def check_open(upload: Import) -> None:
    if upload.state != Import.State.PREVIEW:
        raise Refusal("This import has already started.")


def discard_upload(upload: Import) -> None:
    """For one that has no documents in the database."""
    upload.file.delete(save=False)
    upload.delete()


@contextmanager
def local_path(upload: Import) -> Iterator[Path]:
    """The one way to read a kept upload. Readers need a path, and the storage may be on another machine."""
    with ExitStack() as stack:
        try:
            try:
                path = Path(upload.file.path)
            except NotImplementedError:
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "upload")
                with upload.file.open("rb") as stored, path.open("wb") as copy:
                    shutil.copyfileobj(stored, copy)
            status = path.stat()
        except FileNotFoundError:
            raise NotWhole(upload, "missing") from None
        if upload.checksum not in ("", checksum_of(path, status.st_size, status.st_mtime_ns)):
            raise NotWhole(upload, "damaged or cut short")
        yield path


@lru_cache
def checksum_of(path: Path, size: int, changed_at: int) -> str:
    """Remembered until the file changes, as each click in a preview reads its start again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
