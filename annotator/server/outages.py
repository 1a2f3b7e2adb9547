"""Telling the failures of the machine from the faults of the program."""

import errno
import shutil
import sqlite3

from django.conf import settings
from django.db import InterfaceError, OperationalError

LEAST_FREE_BYTES = 2**20
DISK_FULL = "The server's disk is full. Free some space, then try again."
DATABASE_AWAY = "The database could not be reached."
FULL_CODES = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")
AWAY_CODES = (
    *(f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "IOERR", "LOCKED", "PROTOCOL", "READONLY")),
    # PostgreSQL's classes: connection, sign-in, deadlock, resources, shutdown and system error.
    *("08", "28", "40", "53", "57", "58"),
)


def is_disk_full() -> bool:
    return shutil.disk_usage(settings.DATA_FOLDER).free < LEAST_FREE_BYTES


def describe_outage(error: BaseException) -> str | None:
    """In words for whoever was waiting. None if the error is of another sort."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    # SQLite also raises this for a wrong query, and PostgreSQL for one past its limits.
    code = getattr(error.__cause__, "sqlite_errorname", None) or getattr(error.__cause__, "sqlstate", None)
    if code in FULL_CODES:
        return DISK_FULL
    is_away = code.startswith(AWAY_CODES) if code else not isinstance(error.__cause__, sqlite3.Error)
    return DATABASE_AWAY if is_away else None
