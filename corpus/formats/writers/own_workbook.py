"""Someone's own workbook, with further columns on one of its sheets."""

import warnings
import zipfile
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import IO, Any

from corpus.formats.layout import Layout
from corpus.formats.writers.sheets import Table

MOST_BYTES = 20 * 2**20  # Unpacked. openpyxl holds every cell, and the request waits for it.


def open_workbook(path: Path) -> Any:
    """None if it is too large, or openpyxl, which is stricter than our reader, fails on it.

    Formulas become their values: openpyxl would save them with none, and programs would read empty cells.
    """
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(each.file_size for each in archive.infolist() if each.filename.endswith(".xml")) > MOST_BYTES:
            return None
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(stream, data_only=True, keep_links=False)
    except Exception:
        return None


def extend_workbook(
    book: Any, layout: Layout, table: Table, count: int, sheets: dict[str, Table], file: IO[bytes]
) -> None:
    """`table` has a row for each of the sheet's, whose last `count` cells are added. So are the `sheets`."""
    sheet, header = book[layout.sheet], layout.header_line or 1
    rows = list(table)
    # Empty cells may be formatted as far as the sheet's edge.
    used = sheet.iter_rows(max_row=len(rows), max_col=min(sheet.max_column, len(rows[0]) + 100))
    filled = {cell.column for row in used for cell in row if cell.value is not None} or {1}
    merged = (each.max_col for each in sheet.merged_cells.ranges if each.min_row <= len(rows))
    last = max(min(filled) + len(rows[0]) - count - 1, *filled, *merged)
    if not layout.header_line:
        sheet.insert_rows(1)
        put(sheet, 1, min(filled), rows[0][:-count])
    for number, cells in enumerate(rows, 1):
        put(sheet, number, last + 1, cells[-count:])
    for column in range(last + 1, last + count + 1):
        heading, theirs = sheet.cell(header, column), sheet.cell(header, max(filled))
        heading.font, heading.fill, heading.border = copy(theirs.font), copy(theirs.fill), copy(theirs.border)
    for name, lines in sheets.items():
        added = book.create_sheet(name)  # openpyxl numbers a name that is taken.
        for number, cells in enumerate(lines, 1):
            put(added, number, 1, cells)
    book.save(file)


def put(sheet: Any, row: int, first_column: int, cells: Sequence[Any]) -> None:
    """Text stays text, even if it looks like a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for column, value in enumerate(cells, first_column):
        if isinstance(value, str) and value:
            sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
        elif value not in (None, ""):
            sheet.cell(row, column, value).number_format = "General"
