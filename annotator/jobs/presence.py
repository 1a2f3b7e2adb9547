"""Which workers are alive, and what becomes of the jobs of one that is not."""

import socket
from datetime import timedelta

import psutil
from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator.jobs.attempts import recover
from annotator.jobs.models import Job, Worker

# All by the database's clock, as the workers' own may differ.
NAMED_AFTER = timedelta(seconds=8)
REPLACED_AFTER = timedelta(seconds=12)
WORKER_STOPPED = "Its worker stopped."


def worker_name(process_id: int) -> str:
    return f"{socket.gethostname()}:{process_id}"


def show_alive(name: str, *, has_broker: bool = True) -> None:
    if not Worker.objects.filter(name=name).update(seen_at=Now(), has_broker=has_broker):
        Worker.objects.create(name=name, seen_at=Now(), has_broker=has_broker)


def live_workers(silence: timedelta = NAMED_AFTER) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - silence)


def missing_service() -> str | None:
    """What keeps jobs from being run: "worker", "redis" or nothing."""
    if not (workers := live_workers()):
        return "worker"
    return None if any(worker.has_broker for worker in workers) else "redis"


def recover_abandoned() -> None:
    running = Job.objects.filter(state=Job.State.RUNNING)
    recover(running.exclude(worker__in=live_workers(REPLACED_AFTER).values("name")), WORKER_STOPPED)


def forget_dead_neighbours() -> None:
    """After a crash, a restarted server need not wait for the silence of the worker that it had before."""
    for name in Worker.objects.values_list("name", flat=True):
        process_id = int(name.rpartition(":")[2])
        if name == worker_name(process_id) and not psutil.pid_exists(process_id):
            forget_worker(name)


def forget_worker(name: str) -> None:
    """For a worker known to be gone: its jobs need not wait for its silence to be noticed."""
    Worker.objects.filter(name=name).delete()
    recover(Job.objects.filter(state=Job.State.RUNNING, worker=name), WORKER_STOPPED)
