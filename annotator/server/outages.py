"""Telling the failures of the machine from the faults of the program."""

import errno
import shutil

from django.conf import settings
from django.db import InterfaceError, OperationalError

LEAST_FREE_BYTES = 2**20
DISK_FULL = "The server's disk is full. Free some space, then try again."
DATABASE_AWAY = "The database could not be reached."


def is_disk_full() -> bool:
    return shutil.disk_usage(settings.DATA_FOLDER).free < LEAST_FREE_BYTES


def describe_outage(error: BaseException) -> str | None:
    """In words for whoever was waiting. None if the error is of another sort."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    code = getattr(error.__cause__, "sqlite_errorname", None) or getattr(error.__cause__, "sqlstate", None)
    return DISK_FULL if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100") else DATABASE_AWAY
