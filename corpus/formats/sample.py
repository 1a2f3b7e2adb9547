"""The first rows of a file, seen column by column."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from corpus.formats import limits, names, values
from corpus.formats.records import BadRow, Cells, FormatError, RowError, Rows, Suggestions

Answers = list[tuple[Suggestions, int]]
"""Each different answer, and how often it was given."""

# Any letter, unless the cell is a date, an address or a path.
WORDY = re.compile(
    r"(?![\d/:., T-]+(?:[AP]M|Z|UTC)?$|[!-~]{0,99}(?:@|://)[!-~]{0,999}$).*?[^\W\d_]", re.DOTALL
)
SEVERAL_WORDS = re.compile(r"\w[,.]? \w|[^\0-\u0dff]{6}")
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
        self.tallies: dict[str, Counter[str]] = {}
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
        if len(self.by_column) > limits.COLUMNS:
            raise FormatError(f"The file has more than {limits.COLUMNS:,} columns, which is the limit.")

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for column in self.by_column if column == values.storable(column))

    def filled(self, column: str) -> list[Any]:
        return self.by_column.get(column, [])

    def present(self, column: str) -> list[Any]:
        """The cells that are neither empty nor some program's word for empty."""
        return [value for value in self.filled(column) if not values.is_missing(value)]

    def strings(self, columns: Iterable[str]) -> set[str]:
        return {
            value.strip() for column in columns for value in self.filled(column) if isinstance(value, str)
        }

    def typed(self, columns: Iterable[str]) -> set[str]:
        """The cells that are no list or mapping."""
        cells = (c for column in columns for c in self.filled(column) if not isinstance(c, list | dict))
        return {cell for cell in map(str.strip, map(str, cells)) if not cell.startswith(("[", "{"))}

    def never_repeats(self, column: str) -> bool:
        """A total or a remark below the table may leave the column empty."""
        cells = self.filled(column)
        return len({*map(values.as_text, cells)}) == len(cells) > len(self.rows) / 2

    def length(self, column: str) -> int:
        """How much wording the column holds. A survey's fixed choices count once, and numbers not at all."""
        return sum(map(len, filter(WORDY.match, self.strings([column]))))

    def has_words(self, column: str) -> bool:
        return any(map(SEVERAL_WORDS.search, self.strings([column])))

    def is_prose(self, column: str) -> bool:
        return are_prose(self.filled(column))

    def holds_remarks(self, column: str) -> bool:
        """Whether a labelling program's question was answered in free text."""
        given = [name for labels, count in self.answers([column], "") for name in (*labels,) * count]
        is_named = bool({*names.parts(column)} & {*names.BODY, "comments", "notes", "note", "correction"})
        is_labels = names.plain(column) in names.LABELS + names.GROUPS
        return not is_labels and (is_named or not given or (are_prose(given) and max(map(len, given)) > 30))

    def holds_spans(self, column: str) -> bool:
        """Lists of structures that are not labels, such as the marked spans of a text."""
        first = next((cell for cell in self.filled(column) if cell not in ([], "[]")), "")
        return bool(NESTED.match(str(first))) and not any(labels for labels, _ in self.answers([column], ""))

    def holds_vectors(self, column: str) -> bool:
        """Lists of 0s and 1s that all have the same length."""
        found = map(values.as_marks, self.present(column))
        length = len(next(found, ()))
        return length > 1 and all(len(marks) == length for marks in found)

    def holds_sources(self, column: str) -> bool:
        first = next((cell for cell in self.present(column) if cell != {}), "")
        return bool(BY_NAME.match(str(first)))

    def are_decisions(self, column: str) -> bool:
        return {cell.strip().removesuffix(".0") for cell in self.tally(column)} <= {"1", "0", "-1"}

    def tally(self, column: str) -> Counter[str]:
        """How often each value is present, counting the items of lists."""
        if column not in self.tallies:
            items = (item for c in self.filled(column) for item in (c if isinstance(c, list) else [c]))
            counts = Counter(map(str, items))
            self.tallies[column] = Counter({k: n for k, n in counts.items() if not values.is_missing(k)})
        return self.tallies[column]

    def share(self, column: str, parse: Callable[[str], object]) -> float:
        """How much of the column can be parsed so."""
        counts = self.tally(column)
        if all(parse(cell) is None for cell in itertools.islice(counts, 20)):
            return 0
        return sum(count for cell, count in counts.items() if parse(cell) is not None) / counts.total()

    def flag_share(self, column: str) -> float:
        are_lists = any(isinstance(cell, list) for cell in self.filled(column)[:1])
        return 0 if are_lists else self.share(column, values.as_flag)

    def is_probability(self, column: str) -> bool:
        return self.share(column, values.probability_or_none) == 1

    def has_fractions(self, column: str) -> bool:
        """A total or a slip does not hide them."""
        figures = map(values.probability_or_none, self.tally(column))
        return self.share(column, values.probability_or_none) >= 0.75 and bool({*figures} - {0, 1, None})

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


def are_prose(cells: Iterable[Any]) -> bool:
    """Mostly phrases, and mostly different ones, where labels would come again."""
    counts = Counter(c for c in cells if isinstance(c, str) and c[0] not in "[{" and WORDY.match(c))
    phrases = [cell for cell, count in counts.items() if count == 1 and SEVERAL_WORDS.search(cell)]
    return len(phrases) > len(counts) / 2
