"""Until the last of its users has moved to `benchmarks.harness`."""

from benchmarks.harness.server import new_server as rig  # noqa: F401
