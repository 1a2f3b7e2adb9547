"""A throwaway server on either set-up, and what it costs to run."""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from annotator.training.tasks import EMBED
from tests.basics import wait_for
from tests.journeys.server import Server
from tests.services import Postgres, Redis, family

SET_UPS = ("sqlite", "postgresql")


class Rig(Server):
    postgres: Postgres | None = None
    redis: Redis | None = None

    def processes(self) -> list[psutil.Process]:
        roots = [self, *filter(None, [self.postgres, self.redis])]
        return [member for root in roots for member in family(root.process)]

    def upload(self, path: Path, annotators: Sequence[str] = ()) -> int:
        """A new project's id, as soon as the file has been accepted."""
        with self.api() as api, path.open("rb") as file:
            project = api.post("/projects", json={"name": path.name}).raise_for_status().json()["id"]
            for name in annotators:
                member = {"user": name, "role": "annotator"}
                api.post(f"/projects/{project}/members", json=member).raise_for_status()
            api.post(f"/projects/{project}/imports", files={"file": file}, timeout=900).raise_for_status()
        return project

    def await_ranking(self, project: int) -> None:
        with self.api() as api:
            while (found := api.get(f"/projects/{project}").json())["state"] != "ready":
                assert found["state"] != "failed", found["problems"]
                time.sleep(0.5)

    def await_all_but_embedding(self, project: int) -> None:
        """Embedding a large corpus goes on in the background for longer than a benchmark can wait."""
        with self.api() as api:

            def has_kept_up() -> bool:
                found = api.get(f"/projects/{project}").json()
                assert not found["problems"], found["problems"]
                doing = {each["title"] for each in found["activities"]}
                return found["idle"] or (found["state"] == "ready" and doing == {EMBED.title})

            wait_for(has_kept_up, 900)

    def long_jobs(self) -> list[dict]:
        """All that are done, with their times in seconds since the epoch."""
        times = "'start': j.started_at.timestamp(), 'end': j.finished_at.timestamp()"
        fields = f"'kind': j.kind, 'project': j.project_id, 'attempt': j.attempt, {times}"
        jobs = "Job.objects.filter(lane='long', state='done').order_by('pk')"
        return self.evaluate(f"[{{{fields}}} for j in {jobs}]", "from annotator.jobs.models import Job")


@contextmanager
def rig(set_up: str, options: Sequence[str] = (), embeddings: bool = False) -> Iterator[Rig]:
    """Not started yet: enter it to serve."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gainsay-benchmark-")))
        server = Rig(folder, options=options, GAINSAY_EMBEDDINGS="" if embeddings else "off")
        if set_up == "postgresql":
            server.postgres, server.redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            server.environment |= {
                "DATABASE_URL": server.postgres.new_database(),
                "REDIS_URL": server.redis.url,
            }
        yield server


class Meter(threading.Thread):
    """Wall time, and the processor time and peak memory of the server with its workers and services."""

    def __init__(self, server: Rig, every: float = 1.0) -> None:
        super().__init__(daemon=True)
        self.server, self.every, self.done = server, every, threading.Event()
        self.peak_bytes, self.loads = 0, [os.getloadavg()[0]]

    def __enter__(self) -> "Meter":
        self.seconds, self.cpu_seconds = -time.monotonic(), -self.cpu_so_far()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        self.seconds += time.monotonic()
        self.cpu_seconds += self.cpu_so_far()

    def cpu_so_far(self) -> float:
        """Children that have ended are counted in their parents."""
        total = 0.0
        for process in self.server.processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def run(self) -> None:
        while not self.done.wait(self.every):
            used = 0
            for process in self.server.processes():
                with suppress(psutil.Error):
                    used += process.memory_full_info().pss
            self.peak_bytes = max(self.peak_bytes, used)
            self.loads.append(os.getloadavg()[0])

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, peak {self.peak_bytes / 2**30:.2f} GiB, "
            f"load average {np.mean(self.loads):.1f}"
        )


def percentiles(seconds: Sequence[float]) -> str:
    median, high, most = np.percentile(seconds, [50, 95, 100]) * 1000
    return f"median {median:.1f} ms, p95 {high:.1f} ms, most {most:.0f} ms (n = {len(seconds):,})"


def parser_for(about: str | None, default: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--set-up", choices=SET_UPS, default=default)
    return parser
