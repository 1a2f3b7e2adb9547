"""CSV and XLSX. In both, what a spreadsheet would run as a formula stays text."""

import datetime
import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from corpus.formats.delimited import FORMULA
from corpus.formats.records import Cells, FormatError
from corpus.formats.values import MISSING, as_text

Table = Iterable[Sequence[Any]]

AMBIGUOUS_LABEL = re.compile(r"""^[\[{]|^c?\(["']|;|\([^)]*$|\[[^\]]*$""")
NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
SHEET_ROWS = 1_048_576
CELL_UNITS = 32_767  # Of UTF-16, in which a character may take two.
PIECE = 16_000  # Longer text goes on in further columns, in pieces of this many characters.
DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def labels_cell(labels: Sequence[str]) -> str:
    """Names with semicolons between them, or a JSON list where that would be read back differently."""
    if any(label in MISSING or AMBIGUOUS_LABEL.search(label) for label in labels):
        return json.dumps(list(labels), ensure_ascii=False)
    return "; ".join(labels)


def table_of(columns: Sequence[str], rows: Iterable[Cells]) -> Iterator[Sequence[Any]]:
    yield columns
    for cells in rows:
        cells["labels"] = labels_cell(cells["labels"] or ())
        if chances := cells.get("probabilities"):
            cells["probabilities"] = "; ".join(f"{name}: {chance}" for name, chance in chances.items())
        yield [*map(cells.get, columns)]


def write_csv(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    write_delimited(table_of(columns, rows), file)


def write_xlsx(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    write_workbook({"Gainsay": table_of(columns, rows)}, file)


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def field(cell: Any) -> str:
    """Quoting all text needs no look at each character, and is five times as fast as csv.writer."""
    if isinstance(cell, str):
        return '"' + guard(cell).replace('"', '""') + '"'
    return "" if cell is None else field(as_text(cell)) if isinstance(cell, list | dict) else str(cell)


def write_delimited(table: Table, file: IO[bytes]) -> None:
    file.write("\ufeff".encode())  # Without the mark, Excel reads UTF-8 as the machine's own code page.
    file.writelines(f"{','.join(map(field, cells))}\r\n".encode() for cells in table)


def write_workbook(sheets: dict[str, Table], file: IO[bytes], header_row: int = 0) -> None:
    """`header_row` is the position of the first sheet's headings. The others have theirs on top."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as book:
            for position, (name, table) in enumerate(sheets.items()):
                write_sheet(book, book.add_worksheet(name), table, 0 if position else header_row)


def write_sheet(book: Any, sheet: Any, table: Table, header_row: int) -> None:
    """The header must name every column of long text, so the rows wait in a temporary file."""
    longest: dict[int, int] = {}
    overflowing, count = set(), 0
    with tempfile.TemporaryFile() as spool:
        for count, cells in enumerate(table, 1):
            if count > SHEET_ROWS:
                raise FormatError(f"A sheet holds at most {SHEET_ROWS - 1:,} rows. Export as CSV.")
            cells = [as_text(cell) if isinstance(cell, list | dict) else cell for cell in cells]
            for column, cell in enumerate(cells):
                length = len(cell) if isinstance(cell, str) else 18 * isinstance(cell, datetime.date)
                if length > longest.get(column, 0) and count > header_row:
                    longest[column] = length
                if length > PIECE and len(cell.encode("utf-16-le")) > 2 * CELL_UNITS:
                    overflowing.add(column)
            pickle.dump(cells, spool)
        pieces = [(c, start) for c in sorted(overflowing) for start in range(PIECE, longest.get(c, 0), PIECE)]
        sheet.freeze_panes(header_row + 1, 0)
        for column, length in longest.items():
            sheet.set_column(column, column, min(80, length + 2))
        styles = {kind: book.add_format({"num_format": shape}) for kind, shape in DATE_FORMATS.items()}
        bold = book.add_format({"bold": True})
        spool.seek(0)
        for row in range(count):
            cells = pickle.load(spool)
            if row == header_row:
                cells += [f"{cells[c]} (continued {start // PIECE})" for c, start in pieces]
            elif pieces:
                cells += [
                    cells[c][start:][:PIECE] if isinstance(cells[c], str) else "" for c, start in pieces
                ]
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    cell = cell[:PIECE] if column in overflowing and isinstance(cell, str) else cell
                    write_cell(
                        sheet, row, column, cell, bold if row == header_row else styles.get(type(cell))
                    )


def write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any) -> None:
    """Never `sheet.write`, which would make a formula or a link of a user's text."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif (isinstance(cell, int) and abs(cell) < 10**15) or (isinstance(cell, float) and abs(cell) < 1e308):
        sheet.write_number(row, column, cell)
    elif type(cell) in DATE_FORMATS and not getattr(cell, "tzinfo", None):
        sheet.write_datetime(row, column, cell, style)
    elif (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)
