import subprocess
import sys

import psutil

from annotator.jobs import watchdog
from benchmarks.harness.basics import wait_for


def test_a_process_that_should_work_and_does_not_is_hung(monkeypatch):
    monkeypatch.setattr(watchdog, "IDLE_LOOKS", 3)
    command = [sys.executable, "-S", "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        idle, busy, dog = psutil.Process(child.pid), psutil.Process(), watchdog.Watchdog()

        def look(should_work):
            used = sum(busy.cpu_times()[:2])
            wait_for(lambda: sum(range(10**6)) and sum(busy.cpu_times()[:2]) > used)
            return dog.hung([idle, busy], should_work)

        assert [look({busy.pid}) for _ in range(4)] == [[]] * 4
        assert [look({idle.pid, busy.pid}) for _ in range(3)] == [[], [], [idle]]
        child.kill()
