"""Running a job in a child process that cannot outlive its worker."""

import multiprocessing
import os
import signal
import sys
import threading
from datetime import datetime
from multiprocessing.process import BaseProcess
from typing import Any

from annotator.server.outages import DATABASE_AWAY
from annotator.server.startup import start_django

# A fork server starts a child in milliseconds, with the engine already imported.
CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
context: Any = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
DATABASE_AWAY_STATUS = 75


def warm_up() -> None:
    # Keeps the working directory, where a user's own corpus.py may be, off the children's path.
    os.environ["PYTHONSAFEPATH"] = "1"
    if CAN_FORK:
        from multiprocessing import forkserver

        context.set_forkserver_preload(["annotator.jobs.preload"])
        forkserver.ensure_running()


def give_way(niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)


def start_child(job_id: int, started_at: datetime | None, niceness: int) -> BaseProcess:
    child = context.Process(target=run_in_child, args=(job_id, started_at, niceness))
    child.start()
    return child


def run_in_child(job_id: int, started_at: datetime | None, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the worker decides.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    give_way(niceness)
    start_django()
    from django.db import Error

    from annotator.jobs.attempts import Attempt, execute
    from annotator.jobs.models import Job

    try:
        if job := Job.objects.filter(pk=job_id, started_at=started_at).first():
            execute(Attempt(job))
    except Error:
        sys.exit(DATABASE_AWAY_STATUS)


def describe_exit(status: int | None) -> str:
    """Why a child ended without a word on its job."""
    if status == DATABASE_AWAY_STATUS:
        return DATABASE_AWAY
    if status == -9:
        return "Its process was killed, perhaps for lack of memory."
    return f"Its process ended with status {status}."


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
