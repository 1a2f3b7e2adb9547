"""Derived arrays, kept through Django's storage so that workers on any machine share them.

A file is named after the rows that own it, as in "shard-7-features" and "run-3-scores-7".
"""

import io
import re
from collections.abc import Callable
from functools import cache, lru_cache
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


def remembered(project: Project, name: str, kind: type[T]) -> T:
    """For a file that never changes. The process keeps the last two of each kind."""
    return memory_of(kind.__name__)(project.pk, project.created_at, name, kind)


@cache
def memory_of(kind_name: str) -> Callable[..., Any]:
    """The time is part of the key because a restored database may use an id again."""
    return lru_cache(maxsize=2)(lambda project_id, created_at, name, kind: fetch(project_id, name, kind))


def stored_names(project_id: int) -> list[str]:
    return [name.removesuffix(".npz") for name in listing(folder(project_id))[1]]


def discard(project_id: int, name: str) -> None:
    default_storage.delete(f"{folder(project_id)}/{name}.npz")


def in_use(project: Project, names: list[str]) -> set[str]:
    """Those of the files whose rows are still there."""
    ranking, shards = ranking_of(project), {str(pk) for pk in project.shards.values_list("pk", flat=True)}
    runs = project.runs.exclude(pk=ranking.run_id or 0, fitted_on=None).values_list("pk", flat=True)
    # A reader may have just seen an earlier serial.
    serials = range(ranking.serial - 2, ranking.serial + 1)
    owners = {
        "shard": shards,
        "run": set(map(str, runs)),
        "scores": shards,
        "saved": {str(ranking.run_id), str(ranking.model_run)},
        "suggestions": set(map(str, serials)),
    }
    return {
        name
        for name in names
        if all(pk in owners[kind] for kind, pk in re.findall(rf"({'|'.join(owners)})-(\d+)", name))
    }


def discard_unused(project: Project) -> None:
    names = stored_names(project.pk)  # Listed first: a file is never older than its row.
    for name in set(names) - in_use(project, names):
        discard(project.pk, name)
