"""Recognises a file by its content, and reads it."""

import importlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any

from corpus.formats import answers, doubts, headers, limits, names, repeats, roles, values, zipped
from corpus.formats.input_file import InputFile, Progress
from corpus.formats.interpreter import Interpreter
from corpus.formats.layout import FIELDS, TEXT_FORMATS, Layout, no_such_option
from corpus.formats.records import BadRow, Cells, FormatError, Record, Rows, converted, good, parted
from corpus.formats.sample import RowSample
from corpus.formats.sniffing import sniff

FilePath = str | os.PathLike[str]

READERS = {
    "jsonl": "json_lines",
    "json": "json_stream",
    "csv": "delimited",
    "xlsx": "workbook",
    "zip": "zipped",
    "pubmed": "tagged",
    "wos": "tagged",
}


def reader(layout: Layout) -> ModuleType:
    return importlib.import_module(f"corpus.formats.{READERS.get(layout.format, layout.format)}")


def recognise(path: FilePath, name: str | None = None, **chosen: Any) -> Layout:
    """What the file seems to hold. `chosen` fixes any of the layout's fields, and the rest follow from it."""
    if unknown := chosen.keys() - FIELDS:
        raise no_such_option(min(unknown))
    file = InputFile(Path(path))
    file.check_size()
    layout = arranged(file, name or file.path.name, chosen)
    return understood(layout, stored_rows(file, layout), chosen)


def arranged(file: InputFile, name: str, chosen: dict[str, Any]) -> Layout:
    """Enough of a layout to split the file into rows and cells."""
    layout = sniff(file, name, chosen.get("encoding"))
    if layout.format == "zip" and (suffix := zipped.data_suffix(file)):
        for entry, member in zipped.members(file, suffix):
            return replace(arranged(member, entry.filename, chosen), member_suffix=suffix)
    is_split = layout.format == "lines" and chosen.keys() & {"delimiter", "header_line"}
    wanted = chosen.get("format", "csv" if is_split else layout.format)
    if wanted != layout.format and not {wanted, layout.format} <= set(TEXT_FORMATS):
        raise FormatError(f"The file is {layout.format}, and cannot be read as {wanted}.")
    layout = replace(layout, format=wanted, delimiter=chosen.get("delimiter", layout.delimiter))
    if layout.is_table:
        layout = reader(layout).arrange(file, layout, chosen)
    return replace(layout, header_line=chosen.get("header_line", layout.header_line))


def understood(layout: Layout, stored: Rows, chosen: dict[str, Any]) -> Layout:
    raw = RowSample(stored)
    numbers = [item.line if isinstance(item, BadRow) else item[0] for item in raw.items]
    layout = replace(layout, is_one_line=layout.format == "json" and len({*numbers}) < len(numbers))
    may_be_survey = layout.is_table and layout.header_line and not names.matching(raw.columns, names.TEXT)
    count = headers.count_subheaders(raw.top) if may_be_survey else 0
    after = numbers[count] if 0 < count < len(numbers) else layout.heading_line + 1
    sample = restated_sample(raw, layout)
    layout = replace(layout, origin=roles.origin(layout, sample), first_row=chosen.get("first_row", after))
    if layout.origin in answers.RESTATERS or layout.is_table:
        sample = restated_sample(raw, layout)
    if not sample.rows:
        bad = next((item for item in sample.items if isinstance(item, BadRow)), None)
        cause = f" {layout.unit.capitalize()} {bad.line:,}: {bad.cause}" if bad else ""
        raise FormatError(f"The file has no documents that can be read.{cause}")
    layout = roles.assign(layout, sample, chosen)
    layout = replace(layout, notes=(*layout.notes, *doubts.notes(layout, sample, chosen)))
    if raw.is_whole_file and sample.is_whole_file and len(layout.suggestion_columns) <= limits.SOURCES:
        found = with_usual_keys(iter(sample.items), layout)
        return replace(layout, never_repeats=repeats.are_absent(found, Interpreter(layout)))
    return layout


def restated_sample(raw: RowSample, layout: Layout) -> RowSample:
    found = list(answers.restated(iter(raw.items), layout))
    return raw if found == raw.items else RowSample(iter(found))


def stored_rows(file: InputFile, layout: Layout) -> Rows:
    """Where lines would not tell the rows apart, they are counted."""
    found = packed_rows(file, layout) if layout.member_suffix else reader(layout).rows(file, layout)
    if layout.unit != "record":
        return found
    return (BadRow(n, r.cause) if isinstance(r, BadRow) else (n, r[1]) for n, r in enumerate(found, 1))


def packed_rows(file: InputFile, layout: Layout) -> Rows:
    for entry, member in zipped.members(file, layout.member_suffix):
        for row in reader(layout).rows(member, layout):
            yield replace(row, cause=f"{entry.filename}: {row.cause}") if isinstance(row, BadRow) else row


def rows(file: InputFile, layout: Layout) -> Rows:
    return with_usual_keys(answers.restated(stored_rows(file, layout), layout), layout)


def with_usual_keys(found: Rows, layout: Layout) -> Rows:
    """JSON that was joined from several sources may say “Labels” or “label” in some of its rows."""
    used = {layout.id_column, *layout.suggestion_columns, *layout.text_columns, *layout.label_columns}
    usual = {key.strip().casefold().removesuffix("s"): key for key in used - {"", "sources"}}

    def renamed(cells: Cells) -> Cells:
        for key in cells.keys() - used:
            if (role := usual.get(key.strip().casefold().removesuffix("s"))) and role not in cells:
                cells[role] = cells.pop(key)
        return cells

    return converted(found, renamed) if layout.is_json and layout.origin != "gainsay" else found


def read(path: FilePath, layout: Layout, progress: Progress | None = None) -> Iterator[Record | BadRow]:
    """Streams the file's documents and bad rows, in its order. May raise FormatError at any point."""
    file = InputFile(Path(path), progress) if progress else InputFile(Path(path))
    return within_limits(lambda *part: rows(file.part(*part), layout), layout)


def within_limits(open_rows: repeats.Opener, layout: Layout) -> Iterator[Record | BadRow]:
    labels: set[str] = set()
    sources: set[str] = set()
    limits.check_counts(layout.label_count, len({*layout.suggestion_columns} & {*layout.columns}))
    for item in repeats.merged(open_rows, Interpreter(layout)):
        if isinstance(item, Record):
            labels.update(item.labels or (), *item.sources.values())
            sources.update(item.sources)
            limits.check_counts(len(labels), len(sources))
        yield item


def read_start(path: FilePath, layout: Layout, count: int) -> tuple[list[Record | BadRow], RowSample]:
    """What the first rows hold, however long the file is, and their cells."""
    first = RowSample(rows(InputFile(Path(path)), layout), count)
    return list(repeats.merged(lambda *_: iter(first.items), Interpreter(layout))), first


def read_records(objects: Iterable[Any], *, wants_decisions: bool = False) -> list[Record | BadRow]:
    """Rows of the native format that come in no file. Each one's `line` is its position, from 1."""
    found = list(converted(enumerate(objects, 1), lambda row: values.as_object(values.shallow(row))))
    sample = RowSample(iter([(0, {"text": None}), *found]))
    layout = Layout("json", is_one_line=True, wants_decisions=wants_decisions)
    layout = roles.assign(layout, sample, {"text_columns": ("text",)})
    return list(within_limits(lambda *_: with_usual_keys(iter(found), layout), layout))


def own_rows(path: FilePath, layout: Layout) -> Iterator[tuple[int, Sequence[Any]]]:
    """Every row as the file has it, with its line. The headings are on `layout.heading_line`."""
    file = InputFile(Path(path))
    if layout.is_table and not layout.member_suffix:
        if not layout.header_line:
            yield 0, layout.columns
        yield from reader(layout).own_lines(file, layout)
        return
    # A key may first be seen in the last row.
    keys = (key for _, cells in good(rows(file, layout)) for key in cells)
    columns = [key for key in dict.fromkeys(chain(layout.columns, keys)) if key == values.storable(key)]
    yield 0, columns
    yield from ((line, [*map(cells.get, columns)]) for line, cells in good(rows(file, layout)))


def load(path: FilePath, **chosen: Any) -> tuple[list[Record], list[BadRow]]:
    """The whole file at once."""
    return parted(list(read(path, recognise(path, **chosen))))
