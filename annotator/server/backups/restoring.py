"""Putting a backup in place of all that is stored. If any of it fails, the database is as it was."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection
from django.db.models import Model

from annotator.jobs.presence import live_workers, recover_abandoned
from annotator.server import schema
from annotator.server.backups import archive
from annotator.server.backups.writing import keep_safety_copy
from annotator.server.storage import mark_storage, stored_files
from annotator.training.requests import request_refresh
from corpus.errors import Refusal
from corpus.models import Project
from corpus.tables import insert, survey_documents

PLAIN_TYPES = ("Auto", "Boolean", "Char", "Float", "ForeignKey", "Integer", "OneToOne")
DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, ValidationError)


@dataclass(frozen=True)
class Restored:
    rows: dict[str, int]
    safety_copy: Path | None
    left_out: list[str]  # Tables of an extra that is switched off here.


def restore(path: Path, *, replace: bool) -> Restored:
    path.stat()  # Names a missing file.
    if not archive.is_backup(path):
        raise Refusal(f"{path} is not a Gainsay backup, or has been cut short.")
    try:
        with ZipFile(path) as zipped, schema.sole_access():
            return restore_archive(zipped, replace=replace)
    except (*DAMAGE, DataError, IntegrityError) as error:
        cause = str(error).partition("\n")[0]
        raise Refusal(f"{path} is damaged ({cause}). The database was not changed.") from error


def restore_archive(zipped: ZipFile, *, replace: bool) -> Restored:
    manifest = orjson.loads(zipped.read(archive.MANIFEST))
    steps = schema.known_steps([(app, name) for app, name in manifest["steps"]], "This backup")
    files = file_names(zipped)
    applied = schema.applied_steps()
    safety_copy = make_room(applied, replace=replace)
    tables = archive.kept_tables(steps)
    with schema.all_or_nothing():
        empty_tables(applied, cascade=True)
        if not set(applied) <= set(steps):
            schema.drop(table_names(applied))
        schema.migrate(steps)
        # A migration may have put rows of its own in. On SQLite, Django would cascade to the tables
        # that it remembers from above, which may have been dropped since.
        empty_tables(steps, cascade=connection.vendor != "sqlite")
        for name, model in tables.items():
            with zipped.open(archive.table_entry(name)) as entry:
                load_table(model, entry, **manifest["tables"][name])
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            connection.cursor().execute(statement)
        schema.migrate()
        resume_work()
        replace_files(zipped, files)
    survey_documents()
    return Restored(
        {name: manifest["tables"][name]["rows"] for name in tables},
        safety_copy,
        [name for name, table in manifest["tables"].items() if name not in tables and table["rows"]],
    )


def file_names(zipped: ZipFile) -> list[str]:
    """Read through now, so that damage is found before any stored file has been replaced."""
    names = [name.removeprefix(archive.FILES) for name in zipped.namelist() if name.startswith(archive.FILES)]
    for name in names:
        if not name.startswith("projects/") or ".." in name or "\\" in name:
            raise ValueError(f"it holds a file named {name}")
        with zipped.open(archive.FILES + name) as entry:
            while entry.read(2**20):
                pass
    return names


def make_room(applied: list[schema.Step], *, replace: bool) -> Path | None:
    """Refuses unless nothing would be lost. Returns the copy of what is about to be replaced."""
    tables = archive.kept_tables(applied) if applied else {}
    if connection.introspection.table_names().count("jobs_worker") and live_workers().exists():
        raise Refusal("A server or a worker is using this database. Stop it, then restore.")
    if not any(
        tables[name]._base_manager.exists() for name in ("auth_user", "corpus_project") if name in tables
    ):
        return None
    if not replace:
        raise Refusal("There are accounts or projects here already. Add --replace to overwrite all of them.")
    return keep_safety_copy("before-restore")


def table_names(steps: list[schema.Step]) -> list[str]:
    return (
        [model._meta.db_table for model in archive.models_at(steps) if model._meta.managed] if steps else []
    )


def empty_tables(steps: list[schema.Step], *, cascade: bool) -> None:
    for statement in connection.ops.sql_flush(no_style(), table_names(steps), allow_cascade=cascade):
        connection.cursor().execute(statement)


def load_table(model: type[Model], entry: IO[bytes], columns: list[str], rows: int) -> None:
    fields = {field.column: field for field in archive.stored_fields(model)}
    if sorted(columns) != sorted(fields):
        raise ValueError(f"{model._meta.db_table} has other columns than it should")
    typed = [
        (position, field)
        for position, field in enumerate(fields[column] for column in columns)
        if not archive.is_kept_as_text(field) and not any(t in field.get_internal_type() for t in PLAIN_TYPES)
    ]

    def values() -> Iterator[list[Any]]:
        for line in entry:
            row = orjson.loads(line)
            for position, field in typed:
                if row[position] is not None:
                    row[position] = field.get_db_prep_save(field.to_python(row[position]), connection)
            yield row

    insert(model, [fields[column].name for column in columns], values())
    if model._base_manager.count() != rows:
        raise ValueError(f"{model._meta.db_table} should have {rows} rows")


def resume_work() -> None:
    recover_abandoned()
    for project in Project.objects.filter(is_deleted=False):
        request_refresh(project)


def replace_files(zipped: ZipFile, names: list[str]) -> None:
    for name in set(stored_files()) - set(names):
        default_storage.delete(name)
    for name in names:
        with zipped.open(archive.FILES + name) as entry:
            default_storage.save(name, File(entry))
    mark_storage()
