"""The documents that results are of, and the ways to split them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.results.column_index import MOST_VALUES, ids_by_value, too_many
from annotator.results.dates import months_of
from annotator.training.stored_standing import StoredStanding, published_standing
from annotator.visibility import metadata_columns, withheld_documents
from corpus.errors import Refusal
from corpus.exporting import finished_import, finished_imports
from corpus.models import Import, Project

NO_IDS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Split:
    """Each segment's document ids, in the order to show them. The segment "" has no value."""

    segments: dict[str, np.ndarray]
    is_monthly: bool = False


@dataclass(frozen=True)
class Scope:
    """A project's documents, or those of one file, but for any that await an audit's blind reading."""

    project: Project
    upload: Import | None = None

    @classmethod
    def of(cls, project: Project, import_id: int | None) -> "Scope":
        return cls(project, None if import_id is None else finished_import(project, import_id))

    @cached_property
    def stored(self) -> StoredStanding:
        return published_standing(self.project)

    @cached_property
    def held(self) -> np.ndarray:
        """For each row of the standing, whether the file holds it."""
        held = np.full(len(self.stored.document_ids), not self.upload)
        if self.upload:
            held[self.stored.rows_of(file_ids(self.project, self.upload.pk))] = True
        return held

    @cached_property
    def inside(self) -> np.ndarray:
        withheld = np.fromiter(withheld_documents(self.project).values_list("pk", flat=True), np.int64)
        inside = self.held.copy()
        inside[self.stored.rows_of(withheld)] = False
        return inside

    @property
    def withheld_count(self) -> int:
        return int(self.held.sum() - self.inside.sum())

    @property
    def unscored_count(self) -> int:
        return max(self.project.document_count - len(self.held), 0)

    def rows_of(self, document_ids: np.ndarray) -> np.ndarray:
        rows = self.stored.rows_of(document_ids)
        return rows[self.inside[rows]]


def files_of(project: Project) -> list[Import]:
    return list(finished_imports(project).only("pk", "project", "file_name"))


def file_ids(project: Project, import_id: int) -> np.ndarray:
    return ids_by_value(project, None).get(str(import_id), NO_IDS)


def ways_to_split(project: Project) -> dict[str, str]:
    """Titles by what `by` may be: the columns, then "file", which gives way to a column of that name."""
    columns, by_file = {name: name for name in metadata_columns(project)}, "file"
    while by_file in columns:
        by_file = f"imported {by_file}"
    return columns | {by_file: "Imported file"}


def split(project: Project, by: str) -> Split:
    *columns, by_file = ways_to_split(project)
    if by == by_file:
        files, segments = files_of(project), {}
        names = Counter(upload.file_name for upload in files)
        for upload in files:
            name = upload.file_name + f" (import {upload.pk})" * (names[upload.file_name] > 1)
            segments[name] = file_ids(project, upload.pk)
        return Split(segments)
    if by not in columns:
        known = ", ".join(f"“{name}”" for name in [*columns[:20], by_file])
        raise Refusal(f"The documents have no column “{by[:200]}”. Split by one of {known}.")
    found = ids_by_value(project, by)
    months = months_of(found.keys() - {""})
    # Values that differ only in case are one, under their commonest spelling.
    spellings: dict[str, str] = {}
    parts = defaultdict(list)
    for value in sorted(found, key=lambda value: (-len(found[value]), value)):
        parts[spellings.setdefault((name := months.get(value, value)).casefold(), name)].append(found[value])
    if len(parts) > MOST_VALUES:
        raise too_many(by)
    return Split({name: joined(parts[name]) for name in sorted(parts, key=natural)}, bool(months))


def joined(parts: list[np.ndarray]) -> np.ndarray:
    ids = np.sort(np.concatenate(parts), kind="stable")
    return ids[np.diff(ids, prepend=-1) > 0]


def natural(name: str) -> tuple[bool, str]:
    """Puts 9 before 10, and the segment without a value last."""
    return not name, re.sub(r"(?<![.\d])\d+", lambda number: number[0].zfill(20), name.casefold())
