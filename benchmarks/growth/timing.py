"""What is measured of a feature."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import orjson

from benchmarks.harness.synthetic import Corpus

LABELS = 100
REPEATS = 3
HURRY = False  # `--hurry` sets it.
WORTH_REPEATING = 0.5  # seconds


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    queries: int = 0


Tables = dict[str, dict[str, Timing | None]]
"""By heading, then by feature. None is for a request that was refused."""


def synthetic_rows(size: int) -> list[dict]:
    """In the native format, with an answer key."""
    corpus = Corpus(size, size // 10, LABELS, seed=size)
    rows = map(orjson.loads, corpus.lines())
    return [
        row | {"labels": corpus.truth(row["id"]), "split": "test" if row["labels"] is None else "train"}
        for row in rows
    ]


def screening_rows(size: int) -> list[dict]:
    """The documents with one of the labels are relevant. The first hundred are decided already."""
    return [
        row | {"labels": ["relevant"] * ("label1" in row["labels"]), "split": "train" if n < 100 else "test"}
        for n, row in enumerate(synthetic_rows(size))
    ]


def cpu_seconds_of(action: Callable[[], object]) -> float:
    """Other work on the machine changes this far less than it does the time on the clock."""
    started = time.process_time()
    action()
    return time.process_time() - started


def timed(action: Callable[[], object]) -> Timing:
    """The median of several runs, and the most memory that one allocates. Tracing slows, so it runs apart."""
    if HURRY:
        return Timing(cpu_seconds_of(action), 0)
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = [cpu_seconds_of(action)]
    if times[0] < WORTH_REPEATING:
        times += [cpu_seconds_of(action) for _ in range(REPEATS - 1)]
    return Timing(statistics.median(times), peak / 1e6)
