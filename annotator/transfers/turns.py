"""Making SQLite's writers take turns.

SQLite keeps no queue: a writer that finds the database busy sleeps, and tries again. A job that begins each
transaction as the last one ends would keep all others out until it is done. So a writer holds a turnstile
while it waits, and whoever has just written must pass that to write again.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from filelock import BaseFileLock, FileLock

TAKES_THE_LOCK = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
# Then a writer waits as SQLite has it wait, so a process that is paused in the turnstile stops nobody.
PATIENCE_SECONDS = 1.0
POLL_SECONDS = 0.002
# A file's lock must be polled for. One thread does that, and the process's others sleep.
THREADS = threading.Lock()


def take_turns(connection: Any, **_: object) -> None:
    if connection.vendor == "sqlite" and in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, in_turn)


@cache
def turnstile(database: str) -> BaseFileLock:
    return FileLock(f"{database}-turnstile")


def in_turn(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    if connection.connection.in_transaction or not sql.lstrip().startswith(TAKES_THE_LOCK):
        return execute(sql, values, many, context)
    with ExitStack() as held:
        if THREADS.acquire(timeout=PATIENCE_SECONDS):
            held.callback(THREADS.release)
            with suppress(OSError):  # A timeout is one, and SQLite names a full disk better.
                lock = turnstile(connection.settings_dict["NAME"])
                held.enter_context(lock.acquire(PATIENCE_SECONDS, POLL_SECONDS))
        return execute(sql, values, many, context)
