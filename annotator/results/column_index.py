"""Which documents have which value in each metadata column, and which are in which file.

Reading a million documents' metadata takes seconds, so in a large project a job stores it by shard.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import INDEX_COLUMNS
from annotator.jobs.queue import ensure
from annotator.results.dates import day_in
from annotator.training import artefacts
from annotator.training.models import READ_AT_ONCE, StoredShard, live_shards
from annotator.training.stored_standing import NotReady
from corpus.errors import Refusal, version_of
from corpus.exporting import finished_imports
from corpus.formats.values import as_text
from corpus.models import ImportedRow, Project

MOST_VALUES, LONGEST_VALUE = 500, 200


@dataclass(frozen=True, eq=False)
class IndexedColumn:
    """`places[bounds[i]:bounds[i + 1]]` have `values[i]`. `values` is None if they are too many."""

    name: str | None  # None for the files, whose values are the imports' ids.
    values: tuple[str, ...] | None
    bounds: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, name: str | None, cells: Iterable[tuple[int, Any]]) -> Self:
        """From places and their cells. A list counts under each of its items."""
        found: dict[str, list[int]] = defaultdict(list)
        for place, cell in cells:
            for item in (cell or [""]) if isinstance(cell, list) else [cell]:
                found[as_text(item)].append(place)
        tidy: dict[str, list[int]] = defaultdict(list)
        for text, places in found.items():
            tidy[day_in(text := " ".join(text.split())) or text[:LONGEST_VALUE]] += places
        if name is not None and sum(not day_in(value) for value in tidy) > MOST_VALUES:
            return cls(name, None, np.zeros(0), np.zeros(0))
        every = np.array([place for places in tidy.values() for place in places], int)
        bounds = np.cumsum([0, *map(len, tidy.values())])
        return cls(name, tuple(tidy), bounds, every.astype(np.min_scalar_type(every.max(initial=0))))


@dataclass(frozen=True, eq=False)
class ShardColumns:
    stamp: str
    ids: np.ndarray
    columns: tuple[IndexedColumn, ...]

    @classmethod
    def read(cls, shard: StoredShard, stamp: str) -> Self:
        documents = list(shard.documents.values_list("pk", "metadata"))
        place, cells = {pk: at for at, (pk, _) in enumerate(documents)}, [each for _, each in documents]
        held = ImportedRow.objects.filter(
            upload__in=finished_imports(shard.project), document__pk__range=(shard.first_id, shard.last_id)
        )
        files = ((place[pk], upload) for pk, upload in held.values_list("document", "upload") if pk in place)
        columns = [
            IndexedColumn.of(name, enumerate(each.get(name) for each in cells))
            for name in set().union(*cells)
        ]
        return cls(stamp, np.array(list(place), np.int64), (IndexedColumn.of(None, files), *columns))

    def by_value(self, name: str | None) -> dict[str, np.ndarray]:
        if not (column := next((each for each in self.columns if each.name == name), None)):
            return {"": self.ids}
        if column.values is None:
            raise too_many(name)
        return dict(zip(column.values, np.split(self.ids[column.places], column.bounds[1:-1]), strict=False))


def too_many(name: str | None) -> Refusal:
    return Refusal(f"“{name}” has over {MOST_VALUES} different values, which is too many to split by.")


def stamp_of(project: Project) -> str:
    """Changes whenever an import may have changed a document that was there."""
    imports = finished_imports(project).values_list("pk", "changed_count")
    return version_of(project.created_at, list(imports))


def stored(shard: StoredShard, stamp: str) -> ShardColumns | None:
    with suppress(artefacts.ArtefactMissing):
        found = artefacts.fetch(shard.project_id, f"shard-{shard.pk}-columns", ShardColumns)
        return found if found.stamp == stamp else None
    return None


def index_columns(attempt: Attempt) -> None:
    stamp, shards = stamp_of(attempt.project), live_shards(attempt.project)
    for done, shard in enumerate(shards):
        attempt.report(done / len(shards))
        if not stored(shard, stamp):
            artefacts.store(shard.project_id, f"shard-{shard.pk}-columns", ShardColumns.read(shard, stamp))


def ids_by_value(project: Project, name: str | None) -> dict[str, np.ndarray]:
    """The ids of the documents with each value, "" for none."""
    return gather(project, tuple(live_shards(project)), stamp_of(project), name)


@lru_cache(maxsize=4)
def gather(
    project: Project, shards: tuple[StoredShard, ...], stamp: str, name: str | None
) -> dict[str, np.ndarray]:
    parts, unread = defaultdict(list), 0
    for shard in shards:
        if not (columns := stored(shard, stamp)):
            if (unread := unread + shard.size) > READ_AT_ONCE:
                ensure(INDEX_COLUMNS, project)
                raise NotReady("The documents’ columns are being read. Try again in a moment.")
            columns = ShardColumns.read(shard, stamp)
        for value, ids in columns.by_value(name).items():
            parts[value].append(ids)
    return {value: np.concatenate(each) for value, each in parts.items()}
