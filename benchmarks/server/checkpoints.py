from benchmarks.harness.checkpoints import Checkpoints  # noqa: F401
