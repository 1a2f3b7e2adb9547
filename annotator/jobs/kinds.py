"""The kinds of job. Each app declares its own in `tasks.py`."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from django.utils.module_loading import import_string

from annotator.purposes.lookup import purposes


class Lane(StrEnum):
    """Each has its own places in a worker, so that work in one never waits for work in another."""

    QUICK = "quick"  # A thread of the worker, which keeps what it loaded last time.
    LONG = "long"  # A child process, which can be stopped and holds no lock on the interpreter.
    BACKGROUND = "background"  # A child process that takes only spare processor time.
    LLM = "llm"  # A child process that mostly waits for the LLM. One place, so that its rate limit holds.


@dataclass(frozen=True)
class Kind:
    """`handler` is named, not imported, so that the web server never loads the engine.

    It is called as `handler(attempt, **arguments)`, and must be safe to run again after a crash.
    A project's jobs that share a `series` run one at a time, oldest first.
    """

    name: str
    title: str
    handler: str
    lane: Lane = Lane.LONG
    series: str = ""


KINDS: dict[str, Kind] = {}


def declare(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind


def load_handlers(lanes: Collection[Lane]) -> None:
    """Import them now, so that the first job does not have to."""
    purposes()
    for kind in KINDS.values():
        if kind.lane in lanes:
            import_string(kind.handler)
