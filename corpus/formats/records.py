"""What readers yield and writers take."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from corpus.errors import Refusal

Suggestions = tuple[str, ...] | dict[str, float]
Cells = dict[str, Any]
T = TypeVar("T")
U = TypeVar("U")

SOURCES = ("example", "review", "bulk", "suggestion")
VOTES = "annotators"  # The source whose suggestions are the vote shares of people who disagree.
# Cells that `answers` adds under names which no column can have: the labels that a row speaks of, if not all,
# and a mark on a row whose answer gives no trusted label.
MARKS = ASKED, UNCLEAR = "\0asked", "\0unclear"


class Chosen(dict[str, float]):
    """Labels that a model chose, each with its confidence. They count however low that is."""

    chosen = True


class FormatError(Refusal):
    """The whole file is refused. The message names the cause."""


class UnknownEncoding(FormatError):
    """The file may still be read, once a person names its encoding."""


class RowError(ValueError):
    """One row cannot be read. The rest of the file can."""


@dataclass(slots=True)
class Record:
    """One document as a file gives it.

    `labels` is None when it is not labelled yet and empty when none applies. `sources` has each model's
    answer by name. `source` is what one of our own exports said of the row: the labels of a "suggestion" row
    are in `sources`, never in `labels`.
    """

    line: int
    id: str | None
    text: str
    labels: tuple[str, ...] | None = None
    sources: dict[str, Suggestions] = field(default_factory=dict)
    metadata: Cells = field(default_factory=dict)
    is_answer_key: bool = False
    source: str | None = None
    doi: str | None = None
    copy: int = 1  # Counts the documents with this id, or with none and this DOI or else this text.
    parted_by: tuple[str, ...] = ()  # The columns that tell apart the documents of one id.
    repeats: tuple[int, ...] = ()  # The lines of the further rows that were merged into it.

    @property
    def suggestions(self) -> Suggestions | None:
        """The first source's answer."""
        return next(iter(self.sources.values()), None)

    @property
    def key(self) -> str:
        """The id, or one that is made up alike for a later file's row of the same document."""
        if self.id is not None:
            return self.id if self.copy == 1 else f"{self.id}~{self.copy}"
        digest = hashlib.sha256((self.doi or self.text).encode()).hexdigest()[:16]
        return digest if self.copy == 1 else f"{digest}-{self.copy}"


@dataclass(frozen=True, slots=True)
class BadRow:
    line: int
    cause: str


Rows = Iterator[tuple[int, Cells] | BadRow]
"""What each format's reader yields: a line (or row, or record) number and the cells by column name."""


def good(rows: Iterable[T | BadRow]) -> Iterator[T]:
    return (row for row in rows if not isinstance(row, BadRow))


def parted(items: Sequence[T | BadRow]) -> tuple[list[T], list[BadRow]]:
    return list(good(items)), [item for item in items if isinstance(item, BadRow)]


def converted(
    rows: Iterable[tuple[int, T] | BadRow], convert: Callable[[T], U]
) -> Iterator[tuple[int, U] | BadRow]:
    """Bad rows stay as they are, and a RowError makes another."""
    for row in rows:
        try:
            yield row if isinstance(row, BadRow) else (row[0], convert(row[1]))
        except RowError as error:
            yield BadRow(number_of(row), str(error))


def number_of(row: tuple[int, Any] | BadRow) -> int:
    return row.line if isinstance(row, BadRow) else row[0]
