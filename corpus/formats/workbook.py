"""XLSX workbooks."""

import itertools
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import python_calamine as calamine

from corpus.formats import headers, limits, names, wording
from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, FormatError, Rows
from corpus.formats.values import listed, one_line

CONTINUED = re.compile(r"(.+) \(continued \d+\)")
GUIDE = re.compile(r"(?i)code ?(book|frame|list)|^(codes|labels|about)$|read ?me|instruct|legend|dictionary")
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")


def check_size(file: InputFile) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, so one far cell could take gigabytes."""
    with file.archive() as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.check(unpacked, limits.WORKBOOK_BYTES, "Save the workbook as CSV. Unpacked, it", "bytes")
        for name in archive.namelist():
            if "sharedStrings" in name:
                continue
            width = height = 0
            with archive.open(name) as part:
                chunk = b""
                while more := part.read(2**20):
                    chunk = chunk[-200:] + more
                    if found := FILLED_CELL.findall(chunk):
                        width = max(width, *map(column_number, {letters for letters, _ in found}))
                        height = max(height, *(int(digits[:12]) for _, digits in found))
            if width * height > limits.WORKBOOK_CELLS:
                raise FormatError(
                    f"A sheet spans {height:,} rows and {width:,} columns, past the limit of "
                    f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray far-off cell, or save as CSV."
                )


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:6])))


@contextmanager
def opened(file: InputFile) -> Iterator[calamine.CalamineWorkbook]:
    try:
        # From an open file, calamine goes by the content and not by the name.
        with file.path.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as book:
            yield book
    except calamine.CalamineError as error:
        raise FormatError(f"The workbook is damaged: {error}.") from error


def sheet_lines(file: InputFile, sheet: calamine.CalamineSheet, fills: bool = True) -> Iterator[headers.Line]:
    if sheet.start is None or sheet.end is None:
        return
    left, height = sheet.start[1], sheet.end[0] + 1
    # A cell merged down a column speaks for each of its rows.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if fills and bottom > top and left <= column <= sheet.end[1]:
            merged.setdefault(top, []).append((bottom, column - left))
    carried: dict[int, tuple[int, Any]] = {}
    padded = padded_columns(file, sheet.name)
    found: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(found):
        cells = [*map(as_shown, row)]
        for column, digits in padded.items():
            if 0 <= column - left < len(cells) and type(cells[column - left]) is int:
                cells[column - left] = f"{cells[column - left]:0{digits}}"
        for column, (bottom, value) in carried.items():
            if index <= bottom:
                cells[column] = value
        for bottom, column in merged.get(index, ()):
            carried[column] = bottom, cells[column]
        file.progress(index / height)
        yield index + 1, cells


def padded_columns(file: InputFile, name: str) -> dict[int, int]:
    """The digits of each column that shows 7 as 00007. calamine gives no formats, and openpyxl is slow."""
    with file.archive() as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(rb'formatCode="00+"', styles):
        return {}
    import openpyxl

    # The cells are still right if openpyxl, which is stricter, fails on the workbook.
    with suppress(Exception), file.path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        top = openpyxl.load_workbook(stream, read_only=True)[name].iter_rows(max_row=headers.TOP_LINES)
        formats = ((place, str(cell.number_format)) for row in top for place, cell in enumerate(row))
        return {place: len(shown) for place, shown in formats if re.fullmatch("00+", shown)}
    return {}


def own_lines(file: InputFile, layout: Layout, fills: bool = False) -> Iterator[headers.Line]:
    with opened(file) as book:
        yield from sheet_lines(file, book.get_sheet_by_name(layout.sheet, load_merged_cells=True), fills)


def as_shown(cell: Any) -> Any:
    """A workbook keeps every number as a float: the id 7 is not 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell.value if isinstance(cell, calamine.CellError) else cell


def terms(rows: list[list[str]]) -> set[str]:
    """What a codebook would explain: a sheet's headings, and the names that recur in it."""
    counts = Counter(cell for row in rows for cell in row)
    recurring = (cell for cell in counts if counts[cell] > 1 and wording.kind(cell) is wording.Kind.NAME)
    return {cell for cell in (*rows[0], *recurring) if cell and not cell.isdigit()}


def free_text(name: str, tops: dict[str, list[list[str]]]) -> float:
    """For each row. A codebook counts for little.

    It is known by its name, by “Code” beside “Definition”, or by giving a row each to another sheet's terms.
    """
    rows = tops[name]
    starts = [row[1:3] for row in rows[:5] if names.matching(row[:1], names.LABELS + names.GROUPS)]
    firsts = [row[0] for row in rows[1:] if row[0]]
    explained = (len(terms(tops[other]).intersection(firsts)) for other in tops if other != name)
    is_guide = GUIDE.search(name) or any(names.matching(row, names.MEANING) for row in starts)
    is_guide = is_guide or (len({*firsts}) == len(firsts) and max(explained, default=0) > 1)
    amount = max(map(wording.amount, zip(*rows[1:], strict=True)), default=0)
    return amount / len(rows) / (30 if is_guide else 1)


def arrange(file: InputFile, layout: Layout, chosen: dict[str, Any]) -> Layout:
    check_size(file)
    found: dict[str, tuple[bool, int, int]] = {}
    tops = {}
    with opened(file) as book:
        for about in (each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet):
            sheet = book.get_sheet_by_name(name := about.name, load_merged_cells=True)
            lines = itertools.dropwhile(lambda line: not headers.filled(line[1]), sheet_lines(file, sheet))
            if top := list(itertools.islice(lines, headers.TOP_LINES)):
                is_visible = about.visible == calamine.SheetVisibleEnum.Visible
                found[name] = is_visible, sheet.height, headers.find_header(top)
                tops[name] = [[*map(one_line, cells)] for _, cells in top]
    if not found:
        raise FormatError("The workbook is empty.")
    name = chosen.get("sheet") or max(found, key=lambda n: (found[n][0], found[n][1] * free_text(n, tops)))
    if name not in found:
        raise FormatError(f"No sheet with cells is named “{name}”. The workbook has: {', '.join(found)}.")
    others = listed(tuple(other for other in found if other != name))
    notes = (f"Only the sheet “{name}” is read, not {others}.",) if others else ()
    return replace(layout, sheet=name, sheets=tuple(found), header_line=found[name][2], notes=notes)


def rows(file: InputFile, layout: Layout) -> Rows:
    continued = None
    for row in headers.named_rows(own_lines(file, layout, fills=True), layout.header_line):
        cells = {} if isinstance(row, BadRow) else row[1]
        if continued is None and cells:
            continued = [m for m in map(CONTINUED.fullmatch, cells) if m and m[1] in cells]
        for match in continued or ():
            if more := cells.pop(match[0], ""):
                cells[match[1]] = f"{cells[match[1]]}{more}"
        yield row
