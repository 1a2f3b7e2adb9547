"""CSV and TSV, as spreadsheets save them."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corpus.formats import headers, limits, names
from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Rows, converted, good, parted
from corpus.formats.values import storable

STRAY_QUOTE = 'A quoted cell is not closed, or a quote in it is not doubled ("").'
DELIMITERS = "\t;,|"
# A spreadsheet shows such a cell as text once it has an apostrophe in front. Cells that already start
# with apostrophes gain one too, so that removing one always restores the original.
FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

csv.field_size_limit(limits.ROW_CHARACTERS)


def parse(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, list[str] | None, list[str]]]:
    """Each row's first line number, its cells unless its quotes are wrong, and its lines.

    A stray quote costs only its own line, not those that it swallowed.
    """
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            # Files that were joined end to end have a byte order mark at each join.
            taken.append(line if taken else line.removeprefix(BYTE_ORDER_MARK))
            yield taken[-1]

    number = 1
    while True:
        with suppress(csv.Error):
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True):
                if (
                    len(taken) > 1
                    and delimiter == "\t"
                    and {n.count("\t") + 1 for n in taken} == {max(len(cells), 2)}
                ):
                    break  # Each line is a whole row.
                yield number, cells, taken
                number += len(taken)
                taken.clear()
            else:
                return
        # Many programs write TSV with no quoting, so a quote there is part of the text.
        yield number, taken[0].rstrip("\r\n").split("\t") if delimiter == "\t" else None, taken[:1]
        again.extendleft(reversed(taken[1:]))
        number += 1
        taken.clear()


def table_lines(file: InputFile, delimiter: str, encoding: str) -> Iterator[headers.Line | BadRow]:
    for number, cells, lines in parse(file.lines(encoding), delimiter):
        if cause := undecoded("".join(lines), encoding):
            yield BadRow(number, cause)
        else:
            yield BadRow(number, STRAY_QUOTE) if cells is None else (number, cells)


def own_lines(file: InputFile, layout: Layout) -> Iterator[headers.Line]:
    """With the spaces that start a cell, unless they come before its quotes."""
    for number, cells, lines in parse(file.lines(layout.encoding), layout.delimiter):
        exact = next(csv.reader(lines, delimiter=layout.delimiter), []) if cells else []
        if cells is None:
            cells = lines[0].rstrip("\r\n").split(layout.delimiter)
        elif [*map(str.lstrip, exact)] == [*map(str.lstrip, cells)]:
            cells = exact
        yield number, [*map(storable, cells)]


def fit(top: Sequence[headers.Line | BadRow]) -> tuple[float, int]:
    """How much like a table the lines are when they are split this way: the share that fit the header."""
    lines, bad = parted(top)
    rows = {number: cells for number, cells in lines if headers.filled(cells)}
    header = rows.get(headers.find_header(lines)) or next(iter(rows.values()), ())
    width = len(header)
    whole = sum(len(cells) >= width and not headers.filled(cells[width:]) for cells in rows.values())
    share = (whole + sum(1 < len(cells) < width for cells in rows.values()) / 2) / (len(rows) + len(bad) or 1)
    return (share if width > 1 else share / 2) + bool(names.matching(header, names.KNOWN)) / 2, width


def arrange(file: InputFile, layout: Layout, chosen: dict[str, Any]) -> Layout:
    stated = re.fullmatch(r'\ufeff?"?sep=(.)"?\s*', next(file.lines(layout.encoding), ""))
    delimiters = chosen.get("delimiter") or (stated[1] if stated else DELIMITERS)
    lines = {each: table_lines(file, each, layout.encoding) for each in delimiters}
    tops = {each: [*itertools.islice(lines[each], bool(stated), headers.TOP_LINES)] for each in lines}
    delimiter = max(tops, key=lambda delimiter: fit(tops[delimiter]))
    return replace(layout, delimiter=delimiter, header_line=headers.find_header([*good(tops[delimiter])]))


def rows(file: InputFile, layout: Layout) -> Rows:
    lines = table_lines(file, layout.delimiter, layout.encoding)
    if layout.origin == "gainsay":
        lines = converted(lines, lambda cells: [*map(unguard, cells)])
    return headers.named_rows(lines, layout.header_line)


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
