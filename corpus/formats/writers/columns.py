"""The columns of an export, shared by its formats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from corpus.formats.names import words
from corpus.formats.records import Cells

OWN_COLUMNS = words("id text labels source probabilities reviewer reviewed_at note accepted")


@dataclass(slots=True)
class ExportRow:
    """One document on its way out. `labels` and `source` are None when it has no labels to show."""

    id: str
    text: str
    labels: tuple[str, ...] | list[str] | None
    source: str | None
    probabilities: Mapping[str, float] | None = None
    reviewer: str | None = None
    reviewed_at: datetime | None = None
    note: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    accepted: bool | None = None  # Whether joint effort leaves this suggestion to the machine.
    sources: Mapping[str, Any] | None = None  # Other models' answers, as in the native format.
    withheld: bool = False  # It awaits a blind reading.
    screening: str = ""  # The decision on a paper in ASReview's words: relevant, irrelevant or not_seen.
    # In a screening project.
    decision: str = ""  # included, excluded, disputed or undecided
    exclusion_reason: str = ""
    duplicate_of: str = ""


def original_names(metadata_columns: Sequence[str], reserved: Sequence[str] = OWN_COLUMNS) -> dict[str, str]:
    """The exported name of each original column: one that clashes with ours gains a prefix."""
    taken = {*reserved, *metadata_columns}
    exported = {}
    for column in metadata_columns:
        name = column
        if column.casefold() in reserved:
            while name in taken:
                name = f"original_{name}"
            taken.add(name)
        exported[column] = name
    return exported


def objects(rows: Iterable[ExportRow], exported: dict[str, str], last: Sequence[str]) -> Iterator[Cells]:
    """In JSON's types. Our columns after `source` are left out when they hold nothing."""
    for row in rows:
        cells: Cells = {"id": row.id, "text": row.text, "labels": row.labels, "source": row.source}
        if row.probabilities:
            cells["probabilities"] = {name: round(float(p), 4) for name, p in row.probabilities.items()}
        if row.reviewer:
            cells["reviewer"] = row.reviewer
        if row.reviewed_at:
            cells["reviewed_at"] = row.reviewed_at.isoformat(timespec="seconds")
        if row.note:
            cells["note"] = row.note
        if row.accepted is not None:
            cells["accepted"] = row.accepted
        for column, value in row.metadata.items():
            cells.setdefault(exported.get(column, column), value)
        for column in last:
            if value := getattr(row, column):
                cells[column] = value
        yield cells
