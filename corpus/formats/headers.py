"""What CSV files and workbooks share: finding the header, and naming the cells below it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from corpus.formats import limits, names
from corpus.formats.programs import origin_of
from corpus.formats.records import BadRow, Rows, number_of
from corpus.formats.values import MISSING, as_text, is_empty, one_line
from corpus.formats.wording import Kind, kind

Line = tuple[int, Sequence[Any]]

TOP_LINES = 60
# What a cell says of its row: it is data, it hints at a heading, or it is surely one.
DATA, HINT, SURE = -1, 1, 2
VALUES = (Kind.FIGURE, Kind.CODE)
SUBHEADING = re.compile(r'\{"ImportId".*|Open-Ended Response|Response ?ID')


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_empty(cell) for cell in cells)


def vote(cell: str, column: Sequence[str]) -> int:
    """A heading is unlike the cells below it. A whole number may be either."""
    below = [other for other in column if other not in MISSING]
    if cell in below and len({*below}) > 1 and not cell.isdigit():  # A ticked option repeats its heading.
        return DATA
    if names.plain(cell) in names.KNOWN:
        return SURE
    own, kinds = kind(cell), Counter(map(kind, below))
    usual = next((each for each in VALUES if kinds[each] > len(below) / 2), None)
    if cell.isdigit() and below and len(cell) > 1 + max(map(len, below)):  # Such as a year above counts.
        return HINT
    if cell in MISSING or cell.isdigit() or not below:  # An index has no heading, and an id no second one.
        return HINT if usual and not cell and len(below) == len(column) else 0
    if usual:
        return DATA if own in (usual, Kind.FIGURE) else SURE
    are_choices = len({*below}) <= len(below) / 2 and cell not in below
    is_odd = own is not Kind.SENTENCE and kinds[own] <= len(below) / (3 if own is Kind.PROMPT else 50)
    return HINT if are_choices or is_odd else 0


def votes(row: Sequence[str], below: Iterable[Sequence[str]]) -> list[int]:
    columns = itertools.zip_longest(row, *(other for other in below if other != row), fillvalue="")
    return [vote(cell, column) for cell, *column in columns]


def is_data(row: Sequence[str], said: Sequence[int]) -> bool:
    """The evidence against a header: cells like those below them, or a number or a sentence first."""
    if len(row) > 1 and any([*row] == [str(n + start) for n in range(len(row))] for start in (0, 1)):
        return False  # It counts the columns, as pandas does.
    if DATA in said or row[0].isdigit():
        return SURE not in said and sum(said) < SURE
    return not any(said) and kind(row[0]) in (Kind.SENTENCE, Kind.PROMPT)


def is_title(row: Sequence[str], width: int) -> bool:
    """One cell above several, or a caption such as “Coder: | Ann” or “Exported | 1/3/2026”."""
    key, value, *rest = *filter(None, row), "", ""
    is_pair = key.endswith(":") or (kind(key), kind(value), rest[0]) == (Kind.NAME, Kind.FIGURE, "")
    is_heading = value.endswith(":") or names.plain(value) in names.KNOWN
    return key == row[0] and (is_pair and not is_heading if value else width > 1)


def find_header(top: Sequence[Line]) -> int:
    """The number of the header among a table's first lines, or 0 if it starts with data.

    A later line takes over if it is more like a header, and the earlier is narrow or names only a part.
    """
    lines = {number: [*map(one_line, cells)] for number, cells in top if filled(cells)}
    if signed := next((number for number in [*lines][:10] if origin_of(lines[number])), 0):
        return signed
    rows, blank = [*lines.values()], {number for number, _ in top} - lines.keys()
    width = sorted(map(filled, rows))[len(rows) // 2] if rows else 0
    found, best, named, data_rows = 0, (0, 0), set[int](), 0
    for place, (number, row) in enumerate(lines.items()):
        said, columns = votes(row, rows[place + 1 :]), {column for column, cell in enumerate(row) if cell}
        follows_gap = number - 1 in blank and number + 1 not in blank
        is_above = is_title(row, width)
        rank = 0 if is_above else max(sum(said), 0) + follows_gap, len(columns)
        is_in_time = not data_rows or SURE in said or (follows_gap and sum(said) > 0 and not found)
        is_better = rank > best or (rank == best and SURE in said and names.is_like_id(row[0]))
        if is_data(row, said):
            if (data_rows := data_rows + (not is_above)) == 3:
                break
        elif is_in_time and is_better and (len(named) < 3 or named < columns):
            found, best, named = number, rank, set() if is_above else columns
    return found


def count_subheaders(rows: Sequence[Sequence[str]]) -> int:
    """Surveys have up to two more rows of headings, with words or blanks in place of ids and dates."""
    marked = [n for n, row in enumerate(rows[:2], 1) if any(map(SUBHEADING.fullmatch, row))]
    columns = itertools.zip_longest(*rows, fillvalue="")
    keys = [cell for cell, *below in columns if len(below) > 1 and {*map(kind, below)} <= {*VALUES}]
    lacks_keys = keys and {*map(kind, keys)}.isdisjoint(VALUES)
    return max(marked, default=1 if lacks_keys and sum(votes(rows[0], rows[1:])) > SURE else 0)


def column_names(cells: Sequence[Any]) -> list[str]:
    """A distinct name for each column, whatever the header holds."""
    limits.check(len(cells), limits.COLUMNS, "The table", "columns")
    columns: dict[str, None] = {}
    for position, heading in enumerate(map(one_line, cells), 1):
        name = heading or f"Column {position}"
        while name in columns:
            name = f"{name} ({position})"
        columns[name] = None
    return list(columns)


def named_rows(lines: Iterable[Line | BadRow], header_line: int) -> Rows:
    header: Sequence[Any] = ()
    columns: list[str] = []
    is_scopus = False
    for line in itertools.dropwhile(lambda line: number_of(line) < header_line, lines):
        if isinstance(line, BadRow):
            yield line
            continue
        number, cells = line
        if all(map(is_empty, cells)):
            continue
        if not columns:
            header = cells if header_line else [""] * len(cells)
            columns = column_names(header)
            is_scopus = len(names.matching(columns, ("eid", "funding_text_1"))) == 2
        if cells == header:
            continue
        cells = realigned(cells, columns) if is_scopus else cells
        if len(cells) > len(columns) and filled(cells[len(columns) :]):
            advice = "A cell that holds the delimiter needs quotes around it."
            yield BadRow(number, f"It has {len(cells)} cells, but the header has {len(columns)}. {advice}")
        else:
            yield number, dict(zip(columns, cells, strict=False))


def realigned(cells: Sequence[Any], columns: list[str]) -> Sequence[Any]:
    """Scopus gives each row its own number of funding texts. The place of its EID shows how many."""
    plain = [*map(names.plain, columns)]
    last = max(place for place, column in enumerate(plain) if column.startswith("funding_text"))
    expected = plain.index("eid")
    shift = next((n for n, cell in enumerate(cells) if str(cell).startswith("2-s2.0-")), expected) - expected
    end = last + shift + 1
    texts = ["\n".join(map(as_text, cells[last:end]))] if shift >= 0 else [""] * -shift
    return [*cells[: last if shift >= 0 else end], *texts, *cells[end:]]
