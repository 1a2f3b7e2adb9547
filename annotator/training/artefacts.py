"""Derived arrays, kept through Django's storage so that workers on any machine share them.

A file is named after the row that owns it, as in "shard-7-features" and "run-3-scores-7".
"""

import io
from typing import Any, TypeVar
from zipfile import BadZipFile

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.server.storage import listing
from annotator.training.models import ranking_of
from corpus.models import Project
from ranking import storage

T = TypeVar("T")


class ArtefactMissing(Exception):
    """It was deleted, cut short, or written by another release."""


def folder(project_id: int) -> str:
    return f"projects/{project_id}/derived"


def packed(value: Any) -> io.BytesIO:
    storage.save(value, file := io.BytesIO())
    return file


def store(project_id: int, name: str, value: Any) -> None:
    default_storage.save(f"{folder(project_id)}/{name}.npz", File(packed(value)))


def fetch(project_id: int, name: str, kind: type[T]) -> T:
    try:
        with default_storage.open(f"{folder(project_id)}/{name}.npz") as file:
            return storage.load(kind, file)
    except (FileNotFoundError, BadZipFile, EOFError, ValueError) as error:
        raise ArtefactMissing(name) from error


def stored_names(project_id: int) -> list[str]:
    return [name.removesuffix(".npz") for name in listing(folder(project_id))[1]]


def discard(project_id: int, name: str) -> None:
    default_storage.delete(f"{folder(project_id)}/{name}.npz")


def in_use(project: Project, names: list[str]) -> set[str]:
    """Those of the files whose rows are still there."""
    shards = [str(pk) for pk in project.shards.values_list("pk", flat=True)]
    owners = {("shard", pk) for pk in shards} | {("run", str(run.pk)) for run in project.runs.only("project")}
    # A reader may have just seen an earlier serial.
    serial = ranking_of(project).serial
    owners |= {("suggestions", str(serial - age)) for age in range(3)}
    parts = {name: name.split("-") for name in names}
    return {
        name for name, p in parts.items() if tuple(p[:2]) in owners and ("scores" not in p or p[3] in shards)
    }


def discard_unused(project: Project) -> None:
    names = stored_names(project.pk)  # Listed first: a file is never older than its row.
    for name in set(names) - in_use(project, names):
        discard(project.pk, name)
