from benchmarks.kills import FaultRun  # noqa: F401
