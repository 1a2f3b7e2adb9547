"""Run one more worker, on any machine that shares the database and the files."""

import argparse
import os
import sys
import threading
from pathlib import Path

from annotator.server.machine import usable_cores
from annotator.server.startup import loading, open_database, start_django
from corpus.errors import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_jobs_argument(parser)
    parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)


def add_jobs_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=int,
        default=2,
        choices=range(1, 65),
        metavar="N",
        help="how many imports and training steps the worker runs at once (default: 2)",
    )


def share_processors(jobs: int) -> None:
    """Unless told, NumPy gives every process a thread for each core, and they spin while they wait for it."""
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable_cores() // jobs)))


def take_standard_input() -> int:
    """Returns its descriptor, and leaves an empty one in its place.

    On Windows, loading NumPy or starting Python looks at the standard input, and waits for any read on it.
    """
    taken = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as empty:
        os.dup2(empty.fileno(), sys.stdin.fileno())
    return taken


def run(args: argparse.Namespace) -> None:
    share_processors(args.jobs)
    with loading():
        (start_django if args.supervised else open_database)()
        from annotator.jobs.worker import JobWorker
        from annotator.server.storage import is_marked

        worker = JobWorker(args.jobs)

    def stop_when_closed(pipe: int) -> None:
        os.read(pipe, 1)
        worker.stop()

    if args.supervised:
        if not os.read(pipe := take_standard_input(), 1):
            return
        threading.Thread(target=stop_when_closed, args=[pipe], daemon=True).start()
    elif is_marked():
        print(f"Worker {worker.name} is running.", flush=True)
    else:
        raise Refusal(
            "This worker does not see the server's files. "
            "Set GAINSAY_FILES to the same shared folder or S3 bucket as the server has."
        )
    worker.run()
