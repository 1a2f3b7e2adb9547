"""Where uploads and derived arrays are kept."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from annotator.server.machine import flush_to_disk

MARK = "README.txt"


class WholeFileStorage(FileSystemStorage):
    """As on S3, saving replaces a file at one stroke: no crash and no reader ever meets half of one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        # Named like the file, so that a draft which a crash leaves behind is cleared away with it.
        draft = path.with_stem(f"{path.stem}-draft{secrets.token_hex(4)}")
        try:
            with draft.open("wb") as file:
                file.writelines(content.chunks(2**20))
                flush_to_disk(file)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return name


def listing(folder: str) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError):
        return default_storage.listdir(folder)
    return [], []


def stored_files(folder: str = "projects") -> Iterator[str]:
    folders, names = listing(folder)
    yield from (f"{folder}/{name}" for name in sorted(names))
    for name in sorted(folders):
        yield from stored_files(f"{folder}/{name}")


def delete_folder(folder: str = "projects") -> None:
    folders, names = listing(folder)
    for name in folders:
        delete_folder(f"{folder}/{name}")
    for name in names:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


def mark_storage() -> None:
    if not is_marked():
        default_storage.save(MARK, ContentFile(b"Every Gainsay worker must see this folder.\n"))


def is_marked() -> bool:
    """Whether this is the storage that the server uses, and not an empty folder on another machine."""
    return default_storage.exists(MARK)
