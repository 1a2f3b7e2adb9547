"""Writing a backup while people go on working."""

import base64
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model, Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from annotator.server.backups import archive
from annotator.server.machine import flush_to_disk
from annotator.server.schema import applied_steps
from annotator.server.storage import stored_files
from corpus.errors import Refusal

logger = logging.getLogger(__name__)

NOT_WHOLE = (
    "The kept upload %s (project %s, import %s) is %s, so the backup has no whole copy of it. "
    "Upload the same file to that project again, which mends it."
)


def back_up(path: Path) -> dict[str, int]:
    """The file appears only when it is whole, and only its owner can read it. Returns each table's rows."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file in it.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    if path.exists() and path.stat().st_size and not archive.is_backup(path):
        raise Refusal(f"{path} exists and is not a backup, so it was left as it is. Choose another name.")
    handle, draft = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".draft", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            counts = write_archive(file)
            flush_to_disk(file)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return counts


def keep_safety_copy(occasion: str) -> Path:
    path = settings.DATA_FOLDER / "backups" / f"{timezone.now():%Y-%m-%d-%H%M%S}-{occasion}.zip"
    path.parent.mkdir(exist_ok=True)
    back_up(path)
    return path


def write_archive(file: IO[bytes]) -> dict[str, int]:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped, one_moment():
        zipped.comment = archive.FORMAT.encode()
        steps = applied_steps()  # The first read fixes the moment.
        models, checksums = archive.kept_tables(steps), {}
        # Files next, before jobs clear away those of that moment; uploads first, as the rest can be rebuilt.
        for name in sorted(stored_files(), key=lambda name: "/derived/" in name):
            with (
                suppress(FileNotFoundError),
                default_storage.open(name) as stored,
                zipped.open(ZipInfo(archive.FILES + name), "w", force_zip64=True) as entry,
            ):
                checksums[name] = hashlib.sha256()
                for chunk in stored.chunks(2**20):
                    entry.write(chunk)
                    checksums[name].update(chunk)
        for upload in kept_uploads(models["corpus_import"]) if "corpus_import" in models else ():
            found = checksums.get(upload.file)
            if not found or upload.checksum not in ("", found.hexdigest()):
                where = upload.file_name, upload.project, upload.pk
                logger.warning(NOT_WHOLE, *where, "damaged or cut short" if found else "missing")
        tables = {name: write_table(zipped, model) for name, model in models.items()}
        manifest = {"release": version("gainsay"), "at": timezone.now(), "steps": steps, "tables": tables}
        zipped.writestr(archive.MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return {name: table["rows"] for name, table in tables.items()}


def kept_uploads(imports: type[Model]) -> Iterable[Any]:
    """Until it is upgraded, the first release's data names the files that it deleted once imported."""
    kept = imports._base_manager.filter(project__is_deleted=False).exclude(Q(file="") | Q(state="undoing"))
    kept = kept.exclude(state="done", layout__has_key="suggestion_column")
    return kept.order_by("pk").values_list("pk", "project", "file", "file_name", "checksum", named=True)


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read sees the database as the first did, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        connection.cursor().execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")


def write_table(zipped: ZipFile, model: type[Model]) -> dict[str, Any]:
    fields = archive.stored_fields(model)
    columns = [Cast(f.attname, TextField()) if archive.is_kept_as_text(f) else f.attname for f in fields]
    count = 0
    with zipped.open(archive.table_entry(model._meta.db_table), "w", force_zip64=True) as entry:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(2_000):
            entry.write(orjson.dumps(row, as_text, orjson.OPT_APPEND_NEWLINE))
            count += 1
    return {"columns": [field.column for field in fields], "rows": count}


def as_text(value: object) -> str:
    """In the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
