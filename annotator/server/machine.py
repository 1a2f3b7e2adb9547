"""What Python leaves different between Linux, macOS and containers. It loads nothing heavy."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

CONTROL_GROUP = Path("/sys/fs/cgroup")
# A quota and its period, in versions 2 and 1 of Linux's control groups.
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def usable_cores() -> int:
    """Within a container's quota. Joblib's count would load NumPy, which must be told the result first."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # No limit is "max" in one version, and -1 in the other.
            quota, period = map(int, b" ".join((CONTROL_GROUP / name).read_bytes() for name in names).split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def flush_to_disk(file: IO[Any]) -> None:
    """So that a power cut cannot lose it. On macOS, `fsync` gets it only as far as the drive's cache."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network shares may not offer it.
            fcntl.fcntl(file.fileno(), fcntl.F_FULLFSYNC)
