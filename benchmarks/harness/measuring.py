"""What a call or a server costs to run."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.harness.server import Server


class Meter(threading.Thread):
    """Wall time, and the processor time and peak memory of the server with its workers and services."""

    def __init__(self, server: Server, every: float = 1.0) -> None:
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


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started
