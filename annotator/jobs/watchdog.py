"""Telling a process that hangs from a slow one. A time limit cannot, as a sound job may take hours."""

import psutil

LOOK_SECONDS = 1
# Counted in looks, not by the clock, so that a laptop's sleep or a busy machine condemns nobody.
STOPPED_LOOKS = 10
IDLE_LOOKS = 600  # It may be waiting for a long query, or for a download.


class Watchdog:
    def __init__(self) -> None:
        self.seen: dict[psutil.Process, tuple[float, int]] = {}

    def hung(self, processes: list[psutil.Process], should_work: set[int]) -> list[psutil.Process]:
        """One look. Those that have stayed stopped, or that should work and use no processor time."""
        before, self.seen, found = self.seen, {}, []
        for process in processes:
            try:
                used, is_stopped = sum(process.cpu_times()[:2]), process.status() == psutil.STATUS_STOPPED
            except psutil.Error:
                continue
            if is_stopped or process.pid in should_work:
                used_before, looks = before.get(process, (used, 0))
                looks = looks + 1 if used == used_before else 0
                self.seen[process] = used, looks
                if looks >= (STOPPED_LOOKS if is_stopped else IDLE_LOOKS):
                    found.append(process)
        return found
