"""An imported file's own rows and columns, with our columns after them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from corpus import formats
from corpus.exported import ExportNotes
from corpus.exporting import ROWS_AT_ONCE, Exporter
from corpus.formats import ExportRow, Layout
from corpus.formats.writers.sheets import labels_cell
from corpus.importing.content import Content, load_contents
from corpus.models import Document, Import, ImportedRow
from corpus.tables import batched

OURS = ("labels", "source", "changed", "note")
WITHHELD = "Withheld until an audit has read it blind."
HIDDEN_KEY = "Its answer key is hidden."
NOT_KEPT = "The file itself was not kept, so these are the rows and columns that were stored from it."

Line = tuple[int, Sequence[Any]]


class OwnFile:
    def __init__(self, upload: Import, exporter: Exporter, *, with_flags: bool) -> None:
        self.upload, self.exporter = upload, exporter
        self.notes = ExportNotes(upload.project)
        self.flags = list(exporter.catalog.by_name) if with_flags else []
        self.causes = {row["line"]: f"Left out: {row['cause']}" for row in upload.bad_rows}

    def from_file(self, path: Path, layout: Layout) -> tuple[Iterator[list[Any]], int]:
        """The table, and the position of its headings."""
        width, header_row, headings = 0, 0, layout.columns
        for position, (line, cells) in enumerate(formats.own_rows(path, layout)):
            width = max(width, len(cells))
            if line == layout.heading_line and not (position and line == 0):
                header_row, headings = position, tuple(map(str, cells))
        # A table's columns are named by position, as its headings may be blank or repeated.
        columns = layout.columns if layout.heading_line else headings
        return self.table(formats.own_rows(path, layout), layout, columns, width, header_row), header_row

    def table(
        self, lines: Iterator[Line], layout: Layout, columns: Sequence[str], width: int, header_row: int
    ) -> Iterator[list[Any]]:
        rows = self.upload.rows.values_list("pk", "lines").iterator(ROWS_AT_ONCE)
        row_on = {int(line): pk for pk, numbers in rows for line in numbers.split()}
        answers = {*layout.label_columns, *layout.suggestion_columns, *layout.confidence_columns}
        if layout.source_column:  # It came from us, and these may tell the answer too.
            answers |= {layout.source_column, "probabilities", "note", *self.exporter.catalog.by_name}
        telling = {position for position, column in enumerate(columns) if column in answers}
        ours = self.headings(columns)
        position = 0
        for batch in batched(lines, ROWS_AT_ONCE):
            found = self.documents([row_on[line] for line, _ in batch if line in row_on])
            for line, cells in batch:
                cells = [*cells, *[None] * (width - len(cells))]
                if position == header_row:
                    yield [*cells, *ours]
                elif described := found.get(row_on.get(line, 0)):
                    row, _, has_key = described
                    if row.withheld or has_key:
                        cells = [None if at in telling else cell for at, cell in enumerate(cells)]
                    yield [*cells, *self.our_cells(*described)]
                else:
                    yield [*cells, None, None, None, self.causes.get(line), *[None] * len(self.flags)]
                position += 1

    def from_store(self) -> Iterator[list[Any]]:
        """For rows that came in no file, or in one that an earlier release did not keep."""
        columns = self.upload.metadata_columns
        theirs = ["id", "text", *columns]
        yield [*theirs, *self.headings(theirs)]
        note = None if self.upload.is_stream else NOT_KEPT
        ids = self.upload.rows.order_by("document").values_list("pk", flat=True).iterator(ROWS_AT_ONCE)
        for batch in batched(ids, ROWS_AT_ONCE):
            for row, said, has_key in map(self.documents(batch).__getitem__, batch):
                ours = self.our_cells(row, said, has_key)
                ours[3], note = " ".join(filter(None, (note, ours[3]))) or None, None
                yield [row.id, said.text, *map(said.metadata.get, columns), *ours]

    def headings(self, theirs: Sequence[str]) -> list[str]:
        """If one of ours is taken, all gain a prefix, so that an import knows them as belonging together."""
        taken = {column.strip().casefold() for column in theirs}
        names = [*OURS, *self.flags]
        distinct = len({name.casefold() for name in names}) == len(names)
        flags = self.flags if distinct else [f"is {name}" for name in self.flags]
        names = [*OURS, *flags]
        while taken.intersection(name.casefold() for name in names):
            names = [f"gainsay_{name}" for name in names]
        return names

    def documents(self, row_ids: list[int]) -> dict[int, tuple[ExportRow, Content, bool]]:
        """By row: the document as exported, what the row said of it, and whether it has an answer key."""
        rows = list(ImportedRow.objects.filter(pk__in=row_ids))
        held = load_contents([row.document_id for row in rows])
        exported = dict(self.exporter.rows_of(Document.objects.filter(pk__in=held)))
        found = {}
        for row in rows:
            content = held[row.document_id][1]
            said = content.as_said_by(row.content, row.text)
            found[row.pk] = exported[row.document_id], said, said.is_answer_key or content.is_answer_key
        return found

    def our_cells(self, row: ExportRow, said: Content, has_key: bool) -> list[Any]:
        self.notes.note(row)
        if row.labels is None:
            return [None, None, None, WITHHELD if row.withheld else None, *[None] * len(self.flags)]
        given = said.labels
        if given is None and said.sources:
            given = said.sources[min(said.sources)].suggestion(self.exporter.catalog)[0]
        # Whether a guess equals the answer key would give the key away.
        changed = None if given is None or has_key else int(self.exporter.names(given) != row.labels)
        note = "\n".join(filter(None, (HIDDEN_KEY * has_key, row.note))) or None
        return [
            labels_cell(row.labels),
            row.source,
            changed,
            note,
            *(int(f in row.labels) for f in self.flags),
        ]
