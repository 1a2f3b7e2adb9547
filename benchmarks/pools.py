"""What Celery's own process pool would cost in place of a child for each job, beside that child."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from celery import Celery

POOLS = {
    "forked": {"pool_start_method": "fork"},
    "spawned": {"pool_start_method": "spawn"},
    "spawned-for-each-job": {"pool_start_method": "spawn", "max_tasks_per_child": 1},
}
OURS = "ours"  # A child of the fork server.
PLACES, PATIENCE_SECONDS = 3, 15
ENGINE = ["django.db.models", "ranking.learning", "sklearn.linear_model"]

app = Celery(broker="memory://", fixups=[])
app.conf.update(broker_transport_options={"polling_interval": 0.025}, imports=[__name__])


def load_engine(mark: str | None = None) -> None:
    for module in ENGINE:
        __import__(module)
    if mark:
        Path(mark).touch()


task = app.task(load_engine, name="load_engine")


def seconds_to_run(start) -> float | None:
    with tempfile.TemporaryDirectory() as folder:
        started, mark = time.monotonic(), Path(folder, "mark")
        start(str(mark))
        while not mark.exists():
            if time.monotonic() > started + PATIENCE_SECONDS:
                return None
            time.sleep(0.002)
        return time.monotonic() - started


def report(name: str, jobs: int, start) -> None:
    seconds = [seconds_to_run(start) for _ in range(jobs)]
    time.sleep(2)
    children = psutil.Process().children()
    kept = sum(child.memory_full_info().pss for child in children)
    for child in children:
        if "_tracker import" not in " ".join(child.cmdline()):
            child.kill()
    time.sleep(2)
    goes_on = "goes on" if seconds_to_run(start) else "RUNS NO MORE JOBS"
    print(f"{name}: a job starts in {median(seconds):.2f} s; idle children keep {kept >> 20} MiB; once they")
    print(f"  are killed, it {goes_on}", flush=True)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(0)


def measure(name: str, jobs: int) -> None:
    if name == OURS:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([*ENGINE, __name__])
        report(name, jobs, lambda mark: context.Process(target=load_engine, args=[mark]).start())
    if POOLS[name]["pool_start_method"] == "fork":
        load_engine()
    threading.Timer(2, report, [name, jobs, task.delay]).start()
    app.WorkController(pool_cls="prefork", concurrency=PLACES, without_mingle=True, **POOLS[name]).start()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--pools", nargs="+", choices=[*POOLS, OURS], default=[*POOLS, OURS])
    parser.add_argument("--jobs", type=int, default=7)


def run(args: Namespace) -> None:
    for name in args.pools:
        script = f"from {__name__} import measure; measure({name!r}, {args.jobs})"
        subprocess.run([sys.executable, "-c", script], stderr=subprocess.DEVNULL, check=True)
