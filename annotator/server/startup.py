"""The data folder, and starting Django on it."""

import gc
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from annotator.server.machine import flush_to_disk
from corpus.errors import Refusal


def data_folder() -> Path:
    return (
        Path(os.environ.get("GAINSAY_DATA") or user_data_path("gainsay", appauthor=False))
        .expanduser()
        .resolve()
    )


def secret_key_file() -> Path:
    return data_folder() / "secret-key"


def prepare() -> None:
    """Make the data folder and its secret key, both private, if they are new."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    # The folder may have been made, open to all, by someone else: the files in it must still be private.
    os.umask(os.umask(0) | 0o007)
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if not secret_key_file().exists():
        make_secret_key()


def make_secret_key() -> None:
    """Of two first starts, one makes it, and neither can read half of it."""
    from filelock import FileLock

    with FileLock(data_folder() / "schema.lock"):
        if not secret_key_file().exists():
            draft = secret_key_file().with_suffix(".draft")
            draft.touch(mode=0o600)
            with draft.open("w", encoding="ascii") as file:
                file.write(secrets.token_urlsafe(50))
                flush_to_disk(file)
            draft.replace(secret_key_file())


def load_settings() -> None:
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured

    prepare()
    try:
        settings.DATA_FOLDER  # noqa: B018  Reading one loads them all.
    except ImproperlyConfigured as error:
        raise Refusal(str(error)) from error


@contextmanager
def loading() -> Iterator[None]:
    """What is loaded in here stays for good, so the garbage collector need not search it, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_django() -> None:
    import django

    load_settings()
    django.setup()


def open_database() -> None:
    """Start Django, and make the database or bring it up to date."""
    start_django()
    from annotator.server import schema
    from annotator.server.backups.writing import keep_safety_copy
    from annotator.server.storage import mark_storage

    with schema.sole_access():
        applied = schema.applied_steps()
        if set(applied) == set(schema.release().disk_migrations):
            return
        if applied:
            print(f"Backed up to {keep_safety_copy('before-upgrade')} before upgrading.", file=sys.stderr)
        else:
            mark_storage()
        with schema.all_or_nothing():
            schema.migrate()
