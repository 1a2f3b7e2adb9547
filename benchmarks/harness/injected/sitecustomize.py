"""Loaded into each process of a fault run. It changes nothing, but has jobs wait for leave at each stage."""

import multiprocessing
import os
import socket
from contextlib import contextmanager, suppress

from django.db.backends.signals import connection_created


def await_leave(attempt, stage: str) -> None:
    own_process = os.getpid() if multiprocessing.parent_process() else 0
    address = ("127.0.0.1", int(os.environ["CHECKPOINT_PORT"]))
    with suppress(OSError), socket.create_connection(address) as checkpoint:
        checkpoint.sendall(f"{attempt.job.kind},{stage},{own_process}\n".encode())
        checkpoint.recv(1)


def add_checkpoints(**_: object) -> None:
    from annotator.jobs.attempts import Attempt

    if not connection_created.disconnect(add_checkpoints):
        return
    begin, write = Attempt.__init__, Attempt.writing

    def beginning(attempt, job):
        begin(attempt, job)
        await_leave(attempt, "at work")

    @contextmanager
    def writing(attempt):
        with write(attempt) as project:
            yield project
            is_last = not attempt.row.exists()
            await_leave(attempt, "before the last commit" if is_last else "before a commit")
        if is_last:
            await_leave(attempt, "after the last commit")

    Attempt.__init__, Attempt.writing = beginning, writing


connection_created.connect(add_checkpoints)
