"""What a backup holds: a ZIP of JSON and of the stored files. Reading one runs nothing from it.

manifest.json        the migrations that the data had been through, and each table's columns and count
tables/NAME.jsonl    an array a row
files/projects/...   uploads and derived arrays, as they are in storage
"""

import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from django.db.models import Field, Model

from annotator.server.schema import Step, release

FORMAT = "gainsay-backup-1"
MANIFEST = "manifest.json"
FILES = "files/"
# They describe the running server, not the work. A session would also let whoever has the file sign in.
PASSING_APPS = ("axes", "sessions")
PASSING_TABLES = ("jobs_worker",)


def models_at(steps: Collection[Step]) -> list[type[Model]]:
    """The models as they were after these migrations, which need not be today's."""
    apps = release().project_state(list(steps)).apps
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def kept_tables(steps: Collection[Step]) -> dict[str, type[Model]]:
    return {
        model._meta.db_table: model
        for model in models_at(steps)
        if model._meta.managed
        and model._meta.app_label not in PASSING_APPS
        and model._meta.db_table not in PASSING_TABLES
    }


def stored_fields(model: type[Model]) -> list["Field[Any, Any]"]:
    return [field for field in model._meta.fields if field.concrete and not field.generated]


def is_kept_as_text(field: "Field[Any, Any]") -> bool:
    """These are copied as the database holds them, so no number in a user's JSON is rounded on the way."""
    return field.get_internal_type() in ("JSONField", "TextField")


def table_entry(table: str) -> str:
    return f"tables/{table}.jsonl"


def is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == FORMAT.encode()
