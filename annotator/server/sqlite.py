"""Making SQLite's writers take turns.

SQLite keeps no queue: a writer that finds the database busy sleeps, and tries again. A job that begins each
transaction as the last one ends would keep all others out until it is done. So a process holds a turnstile
while any of its threads waits, and whoever has just written must pass that to write again.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from filelock import FileLock

TAKES_THE_LOCK = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
# After so long a writer waits as SQLite has it wait, so one that is paused or always busy stops nobody.
SECONDS_FOR_PROCESSES, SECONDS_FOR_THREADS = 0.3, 2.0
POLL_SECONDS = 0.002


def take_turns(connection: Any, **_: object) -> None:
    if connection.vendor == "sqlite" and in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, in_turn)


def in_turn(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    if connection.connection.in_transaction or not sql.lstrip().startswith(TAKES_THE_LOCK):
        return execute(sql, values, many, context)
    with turnstile_of(connection.settings_dict["NAME"]).entered():
        return execute(sql, values, many, context)


class Turnstile:
    def __init__(self, database: str) -> None:
        # It counts the threads that hold it, and `counting` has them do that one by one.
        self.processes = FileLock(f"{database}-turnstile", thread_local=False)
        self.counting, self.threads = threading.Lock(), threading.Lock()

    def entered(self) -> ExitStack:
        held = ExitStack()
        with self.counting, suppress(OSError):  # A timeout is one, and SQLite names a full disk better.
            self.processes.acquire(SECONDS_FOR_PROCESSES, POLL_SECONDS)
            held.callback(self.leave)
        if self.threads.acquire(timeout=SECONDS_FOR_THREADS):
            held.callback(self.threads.release)
        return held

    def leave(self) -> None:
        with self.counting:
            self.processes.release()


turnstile_of = cache(Turnstile)
