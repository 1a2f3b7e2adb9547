"""Logs that can be passed on: they hold no document's text and no link that signs someone in."""

import logging
import re
import traceback
from typing import Any

from django.db import InterfaceError, OperationalError

SECRET_PATH = re.compile(r"/(join|password)/[\w/-]+")
# Any other error's message may quote the value that caused it.
ABOUT_THE_MACHINE = (OSError, OperationalError, InterfaceError, ImportError, MemoryError)


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another handler may have left its own.
        return SECRET_PATH.sub(r"/\1/…", super().format(record))

    def formatException(self, info: Any) -> str:
        chain: list[BaseException] = []
        error = info[1]
        while error and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(map(outline, reversed(chain)))


def outline(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    message = f": {error}" if isinstance(error, ABOUT_THE_MACHINE) else " (message left out)"
    return f"Traceback:\n{frames}{type(error).__qualname__}{message}"


class NoOutages(logging.Filter):
    """A 503 is this server's own, deliberate answer, and /health gives many of them during a start."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", None) != 503
