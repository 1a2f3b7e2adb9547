"""Holding a job at one of its stages. Most last milliseconds, and a kill at a random time would miss them."""

import os
import queue
import socketserver
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
AT_WORK = "at work"
STAGES = ("before the last commit", AT_WORK, "after the last commit", "before a commit")
PATIENCE = 1  # So many jobs are let through, in the hope of a kind that has been met less often.


@dataclass(frozen=True)
class Arrival:
    kind: str
    stage: str
    process: int  # 0 if the job runs inside the worker.
    leave: threading.Event = field(default_factory=threading.Event)


class Gate(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        arrivals = self.server.arrivals
        if (line := self.rfile.readline().decode()) and arrivals:
            kind, stage, process = line.split(",")
            arrivals.put(arrival := Arrival(kind, stage, int(process)))
            while self.server.arrivals is arrivals and not arrival.leave.wait(0.01):
                pass


class Checkpoints(socketserver.ThreadingTCPServer):
    """The other end of `injected/sitecustomize.py`."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Gate)
        self.arrivals: queue.SimpleQueue[Arrival] | None = None
        self.met: dict[str, Counter[str]] = {stage: Counter() for stage in STAGES}  # By kind of job.
        self.environment = {
            "PYTHONPATH": os.pathsep.join(map(str, [HERE / "injected", HERE.parents[1]])),
            "CHECKPOINT_PORT": str(self.server_address[1]),
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    @contextmanager
    def holding(self, stage: str, *, in_own_process: bool = False, kind: str = "") -> Iterator[Arrival]:
        """Waits for a job to reach the stage, and keeps it there unless it is at work."""
        self.arrivals, met, passed = queue.SimpleQueue(), self.met[stage], 0
        try:
            while True:
                job = self.arrivals.get(timeout=120)
                if job.stage == stage and kind in ("", job.kind) and (job.process or not in_own_process):
                    if passed == PATIENCE or met[job.kind] < max(met.values(), default=1):
                        break
                    passed += 1
                job.leave.set()
            if stage == AT_WORK:
                self.arrivals = None
            yield job
            met[job.kind] += 1
        finally:
            self.arrivals = None
