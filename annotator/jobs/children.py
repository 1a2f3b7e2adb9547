"""Running a job in a child process, which can be stopped and cannot outlive its worker.

A child imports this before Django has started, so the models are imported where they are used.
"""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from datetime import datetime
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any

import psutil
from django.db import Error, connection

from annotator.jobs.watchdog import Watchdog
from annotator.server.outages import DATABASE_AWAY, describe_outage
from annotator.server.startup import start_django

if TYPE_CHECKING:
    from annotator.jobs.attempts import Attempt

# A fork server starts a child in milliseconds, with the engine already imported. Python spawns by default
# on Windows, which cannot fork, and on macOS, whose libraries may crash in a forked child.
CAN_FORK = multiprocessing.get_start_method() != "spawn"
context: Any = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
DATABASE_AWAY_STATUS = 75
CAUSES = {DATABASE_AWAY_STATUS: DATABASE_AWAY, -9: "Its process was killed, perhaps for lack of memory."}
HUNG = "A job hung, and was ended."


class Children:
    def __init__(self) -> None:
        self.running: set[BaseProcess] = set()
        self.watchdog = Watchdog()
        self.hung: set[int | None] = set()

    def warm_up(self) -> None:
        # Keeps the working directory, where a user's own corpus.py may be, off the children's path.
        os.environ["PYTHONSAFEPATH"] = "1"
        if CAN_FORK:
            from multiprocessing import forkserver

            context.set_forkserver_preload(["annotator.jobs.preload"])
            forkserver.ensure_running()

    def run(self, attempt: "Attempt", niceness: int) -> str:
        """Returns why the child ended, in case it left no word on its job."""
        child = context.Process(target=run_in_child, args=(attempt.job.pk, attempt.job.started_at, niceness))
        self.running.add(child)
        try:
            child.start()
            while child.is_alive() and is_wanted(attempt):
                child.join(1)
            child.join(1)  # One that has just stored its result may still be clearing up.
            child.kill()
            child.join()
        except (OSError, EOFError) as error:
            return f"Its process could not be started ({error})."
        finally:
            self.running.discard(child)
        if child.pid in self.hung:
            self.hung.discard(child.pid)
            return HUNG
        return CAUSES.get(child.exitcode, f"Its process ended with status {child.exitcode}.")

    def process_ids(self) -> set[int]:
        return {child.pid for child in list(self.running) if child.pid}

    def kill_hung(self) -> None:
        """One look. It takes in the fork server, for which a job would wait just as long."""
        family = psutil.Process().children(recursive=True) if self.running else []
        for process in self.watchdog.hung(family, should_work=self.process_ids()):
            self.hung.add(process.pid)
            with suppress(psutil.Error):
                process.kill()

    def kill_all(self) -> None:
        for child in list(self.running):
            if child.pid:
                child.kill()


def is_wanted(attempt: "Attempt") -> bool:
    """While the database is away, hours of training are not thrown away on a guess."""
    try:
        return attempt.row.exists()
    except Error:
        connection.close()
        return True


def give_way(niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)


def run_in_child(job_id: int, started_at: datetime | None, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the worker decides.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    give_way(niceness)
    start_django()
    from annotator.jobs.attempts import Attempt, execute
    from annotator.jobs.models import Job

    try:
        if job := Job.objects.filter(pk=job_id, started_at=started_at).first():
            execute(Attempt(job))
    except Error as error:
        if describe_outage(error):
            sys.exit(DATABASE_AWAY_STATUS)
        raise


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
