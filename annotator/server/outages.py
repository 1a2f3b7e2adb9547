"""Telling the failures of the machine from the faults of the program."""

import errno
import shutil
import sqlite3

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError

LEAST_FREE_BYTES = 2**20
DISK_FULL = "The server's disk is full. Free some space, then try again."
DATABASE_AWAY = "The database could not be reached."
FILES_AWAY = "The store that holds the server's files could not be reached, or refused it."
NOT_PERMITTED = (
    "The database role in DATABASE_URL lacks a privilege. It must own Gainsay's tables, "
    "and be able to make more: GRANT USAGE, CREATE ON SCHEMA public TO the role."
)
READ_ONLY, READ_ONLY_CODE = "The database is read-only, as a standby is.", "25006"
# No privilege, and no schema in which it has one.
PRIVILEGE_CODES = ("42501", "3F000")
FULL_CODES = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")
AWAY_CODES = (
    *(f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "IOERR", "LOCKED", "PROTOCOL", "READONLY")),
    # PostgreSQL's classes: connection, sign-in, deadlock, resources, shutdown and system error.
    *("08", "28", "40", "53", "57", "58"),
)


class FilesAway(OSError):
    """The file store cannot be used for now, whichever file is asked for."""


def is_disk_full() -> bool:
    return shutil.disk_usage(settings.DATA_FOLDER).free < LEAST_FREE_BYTES


def describe_outage(error: BaseException) -> str | None:
    """In words for whoever was waiting. None if the error is of another sort."""
    if isinstance(error, FilesAway):
        return FILES_AWAY
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, Error):
        return None
    if not error.__cause__ and isinstance(error.__context__, Error):
        return describe_outage(error.__context__)  # As when Django cannot make its table of migrations.
    code = getattr(error.__cause__, "sqlite_errorname", None) or getattr(error.__cause__, "sqlstate", None)
    if code in PRIVILEGE_CODES:
        return NOT_PERMITTED
    if code == READ_ONLY_CODE:
        return READ_ONLY
    # SQLite also raises this for a wrong query, and PostgreSQL for one past its limits.
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if code in FULL_CODES:
        return DISK_FULL
    is_away = code.startswith(AWAY_CODES) if code else not isinstance(error.__cause__, sqlite3.Error)
    return DATABASE_AWAY if is_away else None
