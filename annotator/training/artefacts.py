"""Derived arrays, kept through Django's storage so that workers on any machine share them."""

import tempfile
from typing import Any, TypeVar
from zipfile import BadZipFile

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.server.storage import listing
from ranking import storage

T = TypeVar("T")


class ArtefactMissing(Exception):
    """It was deleted, cut short, or written by another release."""


def folder(project_id: int) -> str:
    return f"projects/{project_id}/derived"


def store(project_id: int, name: str, value: Any) -> None:
    path = f"{folder(project_id)}/{name}.npz"
    with tempfile.TemporaryFile() as draft:
        storage.save(value, draft)
        default_storage.save(path, File(draft))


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
