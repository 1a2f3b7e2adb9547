"""Keeping a worker running beside the web server."""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from annotator.jobs.watchdog import LOOK_SECONDS, Watchdog

logger = logging.getLogger(__name__)

WINDOWS_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def behind_launcher(process: psutil.Process) -> psutil.Process:
    """On Windows a virtual environment's Python only starts the real one and idles, as if it hung."""
    children = process.children() if psutil.WINDOWS else []
    return next((child for child in children if child.cmdline()[1:] == process.cmdline()[1:]), process)


class Supervisor(threading.Thread):
    """The worker loads while the server does, and begins when `start` sends it a byte.

    It then watches the same pipe, so it ends even if this process is killed.
    """

    def __init__(self, long_jobs: int) -> None:
        super().__init__(daemon=True)
        # -P keeps the working directory, where a user's own corpus.py may be, off the path.
        self.command = [sys.executable, "-P", "-m", "annotator", "worker", "--supervised"]
        self.command.append(f"--jobs={long_jobs}")
        self.stopping = threading.Event()
        self.worker = self.launch()

    def launch(self) -> subprocess.Popen[bytes]:
        # A group, not a session: Linux gives each session an equal share, whatever its niceness.
        return subprocess.Popen(
            self.command, stdin=subprocess.PIPE, bufsize=0, process_group=0, creationflags=WINDOWS_GROUP
        )

    def run(self) -> None:
        from django.db import Error, connection

        from annotator.jobs.presence import forget_worker, worker_name

        while True:
            assert self.worker.stdin
            with suppress(OSError, ValueError):
                self.worker.stdin.write(b"\n")
            status = self.watch()
            if self.stopping.is_set():
                return
            logger.warning("The worker ended with status %s. Starting another.", status)
            self.kill_group()
            with suppress(Error):
                forget_worker(worker_name(self.worker.pid))
            connection.close()
            if self.stopping.is_set():
                return
            self.worker = self.launch()

    def watch(self) -> int:
        """Until the worker ends, or hangs and is killed. Even an idle one uses some processor time."""
        watchdog = Watchdog()
        while self.worker.poll() is None and not self.stopping.wait(LOOK_SECONDS):
            with suppress(psutil.Error):
                worker = behind_launcher(psutil.Process(self.worker.pid))
                if watchdog.hung([worker], should_work={worker.pid}):
                    logger.warning("The worker hangs.")
                    worker.kill()
        return self.worker.wait()

    def stop(self) -> None:
        self.stopping.set()
        with suppress(subprocess.TimeoutExpired):
            self.worker.communicate(timeout=5 if self.is_alive() else 0)
        self.kill_group()
        self.worker.wait()

    def kill_group(self) -> None:
        """Its children would follow it by themselves, but not while they are deep in native code."""
        self.worker.kill()
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.worker.pid, signal.SIGKILL)
