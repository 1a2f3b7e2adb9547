"""What Celery's own process pool would cost in place of a child for each job, beside that child."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from celery import Celery

POOLS = {
    "forked pool": {"pool_start_method": "fork"},
    "spawned pool": {"pool_start_method": "spawn"},
    "spawned, new for each job": {"pool_start_method": "spawn", "max_tasks_per_child": 1},
}
JOBS, PLACES, PATIENCE_SECONDS = 7, 3, 15
MODULE, ENGINE = "benchmarks.server.pools", ["django.db.models", "ranking.learning", "sklearn.linear_model"]

app = Celery(broker="memory://", fixups=[])
app.conf.update(broker_transport_options={"polling_interval": 0.025}, imports=[MODULE])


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


def report(name: str, start) -> None:
    seconds = [seconds_to_run(start) for _ in range(JOBS)]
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


def measure(name: str) -> None:
    if name not in POOLS:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([*ENGINE, MODULE])
        report(name, lambda mark: context.Process(target=load_engine, args=[mark]).start())
    if POOLS[name]["pool_start_method"] == "fork":
        load_engine()
    threading.Timer(2, report, [name, task.delay]).start()
    app.WorkController(pool_cls="prefork", concurrency=PLACES, without_mingle=True, **POOLS[name]).start()


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name in [*POOLS, "a child of the fork server (ours)"]:
        script = f"from {MODULE} import measure; measure({name!r})"
        subprocess.run([sys.executable, "-c", script], stderr=subprocess.DEVNULL, check=True)
