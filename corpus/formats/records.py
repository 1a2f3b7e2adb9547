"""What readers yield and writers take."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from corpus.errors import Refusal

Suggestions = tuple[str, ...] | dict[str, float]
Cells = dict[str, Any]

SOURCES = ("example", "review", "suggestion")


class FormatError(Refusal):
    """The whole file is refused. The message names the cause."""


class UnknownEncoding(FormatError):
    """The file may still be read, once a person names its encoding."""


class RowError(ValueError):
    """One row cannot be read. The rest of the file can."""


@dataclass(slots=True)
class Record:
    """One document as a file gives it.

    `labels` is None when it is not labelled yet and empty when none applies. `source` is what one of our
    own exports said of the row: the labels of a "suggestion" row are in `suggestions`, never in `labels`.
    """

    line: int
    id: str | None
    text: str
    labels: tuple[str, ...] | None = None
    suggestions: Suggestions | None = None
    metadata: Cells = field(default_factory=dict)
    is_answer_key: bool = False
    source: str | None = None
    copy: int = 1  # Counts the rows that have this text and no id.

    @property
    def key(self) -> str:
        """The id, or one made from the text, so that a later file's row is known as the same document."""
        if self.id is not None:
            return self.id
        digest = hashlib.sha256(self.text.encode()).hexdigest()[:16]
        return digest if self.copy == 1 else f"{digest}-{self.copy}"


@dataclass(frozen=True, slots=True)
class BadRow:
    line: int
    cause: str


Rows = Iterator[tuple[int, Cells] | BadRow]
"""What each format's reader yields: a line (or row, or record) number and the cells by column name."""
