"""Remembering what each export held. Only the rows that differ from the exports before it are stored."""

import zlib
from array import array
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from corpus.formats import ExportRow
from corpus.formats.values import folded
from corpus.models import Export, Project
from corpus.projects import locked

# Nobody read a row that was labelled in bulk, so it comes back as a suggestion.
SOURCE_CODES = {"suggestion": 1, "bulk": 1, "example": 2, "review": 3}


def key_hash(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=10_000)
def mark_of(source: str | None, labels: tuple[str, ...]) -> int:
    """One number for a row's labels and their source, which is its remainder by 4. It is 0 with no labels."""
    names = "\0".join(sorted({*map(folded, labels)}))
    return zlib.crc32(names.encode()) * 4 + SOURCE_CODES[source] if source else 0


def replay(project: Project, keys: np.ndarray) -> Iterator[tuple[Export, np.ndarray]]:
    """Each export, oldest first, with the mark that each of the keys had last been given by then."""
    marks = np.zeros(len(keys), np.int64)
    order = np.argsort(keys)
    ordered = keys[order]
    for export in project.exports.order_by("pk").iterator(10) if len(keys) else ():
        changed, new = np.frombuffer(zlib.decompress(export.changes), "<i8").reshape(2, -1)
        at = ordered.searchsorted(changed).clip(max=len(keys) - 1)
        is_asked = ordered[at] == changed
        marks[order[at[is_asked]]] = new[is_asked]
        yield export, marks


def likeliest_export(
    project: Project, keys: list[int], marks: list[int]
) -> tuple[datetime, list[int]] | None:
    """When the export was made that a file with these rows differs least from, and the marks that it had."""
    best, found, given = (0, 0), None, np.array(marks, np.int64)
    for export, held in replay(project, np.array(keys, np.int64)):
        # People change labels, and leave the source as it is.
        if (fit := (int((held % 4 == given % 4).sum()), int((held == given).sum()))) > best:
            best, found = fit, (export.created_at, held.tolist())
    return found


class ExportNotes:
    """`note` each row on its way out, and `save` once the file is whole."""

    def __init__(self, project: Project) -> None:
        self.export = Export(project=project)
        self.keys, self.marks = array("q"), array("q")

    def note(self, row: ExportRow) -> ExportRow:
        self.keys.append(key_hash(row.id))
        self.marks.append(mark_of(row.source, tuple(row.labels or ())))
        return row

    def save(self) -> None:
        project, rows = self.export.project, np.array([self.keys, self.marks], "<i8")
        rows = rows[:, np.unique(rows[0], return_index=True)[1]]
        while True:
            newest, held = 0, np.zeros(1, np.int64)
            for export, marks in replay(project, rows[0]):
                newest, held = export.pk, marks
            if not (is_changed := rows[1] != held).any():
                return
            self.export.changes = zlib.compress(rows[:, is_changed].tobytes(), 1)
            with locked(project.pk):  # Two exports at once must not both be stored as following the same one.
                if not project.exports.filter(pk__gt=newest).exists():
                    self.export.save()
                    return
