"""What CSV files and workbooks share: finding the header, and naming the cells below it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from corpus.formats import limits, names
from corpus.formats.programs import origin_of
from corpus.formats.records import BadRow, FormatError, Rows
from corpus.formats.values import as_text, is_empty

Line = tuple[int, Sequence[Any]]

TOP_LINES = 60
LONGEST_HEADING = 60


def headings(cells: Sequence[Any]) -> list[str]:
    return [" ".join(as_text(cell).split()) for cell in cells]


def known_names(cells: Sequence[Any]) -> int:
    short = (cell for cell in cells if isinstance(cell, str) and len(cell) <= LONGEST_HEADING)
    return len(names.KNOWN.intersection(map(names.plain, short)))


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_empty(cell) for cell in cells)


def is_caption(cells: Sequence[Any], widest: int) -> bool:
    """Such as “Coder: | Ann” above a table."""
    key, *rest = filter(None, headings(cells))
    is_pair = len(rest) == 1 and widest > 2 and key == headings(cells)[0] and not known_names(rest)
    is_key = key.endswith(":") or (is_pair and names.plain(key) in names.ANNOTATOR + names.TITLE)
    return is_key and not (rest and all(heading.endswith(":") for heading in rest))


def find_header(top: Sequence[Line]) -> int:
    """The number of the header among a table's first lines, or 0 if they all look like data.

    A title above it is narrower than the rows below, and names fewer of the columns that we know.
    """
    lines = [(number, cells) for number, cells in top if filled(cells)]
    if not lines:
        return 1
    if signed := next((number for number, cells in lines[:10] if origin_of(headings(cells))), 0):
        return signed
    widths = [filled(cells) for _, cells in lines]
    lines = [*itertools.dropwhile(lambda line: is_caption(line[1], max(widths)), lines[:-1]), lines[-1]]
    usual = Counter(reversed(widths[-len(lines) :])).most_common(1)[0][0]
    wide = [(number, cells) for number, cells in lines if filled(cells) >= min(usual, 2)]
    number, cells = max(wide, key=lambda line: known_names(line[1]))
    if known_names(cells) >= 2:
        return number
    number, cells = next(
        (number, cells)
        for number, cells in wide
        if filled(cells) >= usual or (known_names(cells) and not is_caption(cells, max(widths)))
    )
    looks_like_data = any(
        (len(heading) > LONGEST_HEADING and "?" not in heading)
        or heading.isdigit()
        or (" " in heading and heading.endswith((".", "!")) and not names.is_like_id(heading))
        for heading in headings(cells)
    )
    # A heading does not come again in its own column, but a label does.
    below = [row for other, row in lines if other > number and row != cells]
    looks_like_data |= any(
        a == b and not is_empty(a) for row in below for a, b in zip(cells, row, strict=False)
    )
    return 0 if looks_like_data and not known_names(cells) else number


def column_names(cells: Sequence[Any]) -> list[str]:
    """A distinct name for each column, whatever the header holds."""
    if len(cells) > limits.COLUMNS:
        raise FormatError(f"The table has {len(cells):,} columns. The limit is {limits.COLUMNS:,}.")
    columns: dict[str, None] = {}
    for position, heading in enumerate(headings(cells), 1):
        name = heading or f"Column {position}"
        while name in columns:
            name = f"{name} ({position})"
        columns[name] = None
    return list(columns)


def named_rows(lines: Iterable[Line | BadRow], header_line: int) -> Rows:
    header: Sequence[Any] = ()
    columns: list[str] = []
    is_scopus = False
    for line in lines:
        if isinstance(line, BadRow):
            if line.line >= header_line:
                yield line
            continue
        number, cells = line
        if number < header_line or all(map(is_empty, cells)):
            continue
        if not columns:
            header = cells if header_line else [""] * len(cells)
            columns = column_names(header)
            is_scopus = len(names.matching(columns, ("eid", "funding_text_1"))) == 2
        if cells == header:
            continue
        cells = realigned(cells, columns) if is_scopus else cells
        if len(cells) > len(columns) and filled(cells[len(columns) :]):
            yield BadRow(
                number,
                f"It has {len(cells)} cells, but the header has {len(columns)}. "
                "A cell that holds the delimiter needs quotes around it.",
            )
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
