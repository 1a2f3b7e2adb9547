"""The first rows of a file, seen column by column."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from corpus.formats import headers, limits, names, values, wording
from corpus.formats.records import BadRow, Cells, RowError, Rows, Suggestions

Answers = list[tuple[Suggestions, int]]
"""Each different answer, and how often it was given."""

WRAPPED = re.compile(r"""[\[{ ]+["'](choices|taxonomy)["']""")
BY_NAME = re.compile(r"""\{\s*["'].*?["']\s*:\s*[^\s\d]""")
NESTED = re.compile(r"\[\s*[\[{(]")
ROWS = 20_000
CELLS = 400_000
CHARACTERS = 32_000_000


class RowSample:
    def __init__(self, rows: Rows, most: int = ROWS) -> None:
        self.items: list[tuple[int, Cells] | BadRow] = []
        self.is_whole_file = True
        self.rows: list[Cells] = []
        self.by_column: dict[str, list[Any]] = {}
        cells = characters = 0
        for row in rows:
            if len(self.items) == most or cells > CELLS or characters > CHARACTERS:
                self.is_whole_file = False
                break
            self.items.append(row)
            if not isinstance(row, BadRow):
                self.rows.append(row[1])
                cells += len(row[1])
                for column, value in row[1].items():
                    seen = self.by_column.setdefault(column, [])
                    if not values.is_empty(value):
                        seen.append(value)
                        characters += len(value) if isinstance(value, str) else 0
        limits.check(len(self.by_column), limits.COLUMNS, "The file", "columns")

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for column in self.by_column if column == values.storable(column))

    @cached_property
    def top(self) -> list[list[str]]:
        return [[*map(values.one_line, row.values())] for row in self.rows[: headers.TOP_LINES]]

    def filled(self, column: str) -> list[Any]:
        return self.by_column.get(column, [])

    def typed(self, columns: Iterable[str]) -> set[str]:
        """The cells that are no list or mapping."""
        cells = (c for column in columns for c in self.filled(column) if not isinstance(c, list | dict))
        return {cell for cell in map(str.strip, map(str, cells)) if not cell.startswith(("[", "{"))}

    def never_repeats(self, column: str) -> bool:
        """A total or a remark below the table may leave the column empty."""
        cells = self.filled(column)
        return len({*map(values.as_text, cells)}) == len(cells) > len(self.rows) / 2

    def spread(self, column: str) -> list[Any]:
        """The cells of about a thousand rows, less those that are some program's word for empty."""
        cells = self.filled(column)
        return [cell for cell in cells[:: len(cells) // 1000 + 1] if not values.is_missing(cell)]

    def texts(self, column: str) -> list[str]:
        return [cell.strip() for cell in self.spread(column) if isinstance(cell, str)]

    def amount(self, column: str) -> float:
        return wording.amount(self.texts(column)) * (len(self.filled(column)) // 1000 + 1)

    def is_prose(self, column: str) -> bool:
        return wording.are_prose(self.texts(column))

    def holds_remarks(self, column: str) -> bool:
        """Whether a labelling program's question was answered in free text."""
        given = [name for labels, count in self.answers([column], "") for name in (*labels,) * count]
        is_named = bool({*names.parts(column)} & {*names.BODY, "comments", "notes", "note", "correction"})
        is_labels = names.plain(column) in names.LABELS + names.GROUPS
        are_long = wording.are_prose(given) and max(map(len, given)) > 30
        return not is_labels and (is_named or not given or are_long)

    def holds_spans(self, column: str) -> bool:
        """Lists of structures that are not labels, such as the marked spans of a text."""
        first = next((cell for cell in self.filled(column) if cell not in ([], "[]")), "")
        return bool(NESTED.match(str(first))) and not any(labels for labels, _ in self.answers([column], ""))

    def holds_vectors(self, column: str) -> bool:
        """Lists of 0s and 1s that all have the same length."""
        found = map(values.as_marks, self.spread(column))
        length = len(next(found, ()))
        return length > 1 and all(len(marks) == length for marks in found)

    def holds_sources(self, column: str) -> bool:
        first = next((cell for cell in self.spread(column) if cell != {}), "")
        return bool(BY_NAME.match(str(first)))

    def share(self, column: str, parse: Callable[[str], object]) -> float:
        """How much of the column can be parsed so."""
        counts = Counter(map(str, self.spread(column)))
        return sum(count for cell, count in counts.items() if parse(cell) is not None) / (counts.total() or 1)

    def flag_share(self, column: str) -> float:
        return self.share(column, values.as_flag)

    def is_probability(self, column: str) -> bool:
        return self.share(column, first_probability) == 1

    def has_fractions(self, column: str) -> bool:
        """A total or a slip does not hide them."""
        figures = {first_probability(str(cell)) for cell in self.spread(column)}
        return self.share(column, first_probability) >= 0.75 and bool(figures - {0, 1, None})

    def answers_by_source(self, columns: Iterable[str], separator: str) -> dict[str, Answers]:
        """Equal cells are parsed once, and those that cannot be are left out."""
        found: dict[str, Answers] = {}
        for column in columns:
            written = list(map(repr, self.filled(column)))
            cell_of = dict(zip(written, self.filled(column), strict=True))
            for cell, count in Counter(written).items():
                with suppress(RowError):
                    for name, said in values.by_source(column, cell_of[cell]).items():
                        if (labels := values.as_labels(said, separator)) is not None:
                            found.setdefault(name, []).append((labels, count))
        return found

    def answers(self, columns: Iterable[str], separator: str) -> Answers:
        return [answer for given in self.answers_by_source(columns, separator).values() for answer in given]

    def has_choices(self, column: str) -> bool:
        """Whether Label Studio's wrapping of an answer is in the column."""
        return any(WRAPPED.match(str(value)) for value in self.filled(column))


def first_probability(cell: str) -> float | None:
    """A zero-shot classifier gives a list of them."""
    return values.probability_or_none(cell[1:-1].partition(",")[0] if cell.startswith("[") else cell)
