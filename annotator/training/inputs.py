"""A project in the engine's terms: rows, columns, shards and answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from annotator.training import artefacts
from annotator.training.models import Run, Shard
from corpus.catalog import Catalog
from corpus.fields import LabelIds
from corpus.models import Document, Project, SourceAnswer
from ranking import shards
from ranking.features import Features
from ranking.problem import Answers, Method, Scheme
from ranking.suggestions import Suggestions

EMBEDDED_AT_ONCE = 1_000


@dataclass(frozen=True)
class Array:
    values: np.ndarray


def method_of(project: Project) -> Method:
    return Method(project.learner, project.order, project.average, project.beta)


def scheme_of(catalog: Catalog, label_ids: list[int]) -> Scheme:
    labels, column = [catalog.labels[pk] for pk in label_ids], {pk: at for at, pk in enumerate(label_ids)}
    single = [group.pk for group in catalog.groups.values() if group.single_choice]
    groups = [tuple(column[pk] for pk in catalog.members(group)) for group in single]
    return Scheme(
        tuple(label.name for label in labels),
        tuple(label.description for label in labels),
        tuple(group for group in groups if len(group) > 1),
    )


class RunInputs:
    """Keeps what cannot change within a run. `answers` reads the reviews anew each time."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.project = run.project
        self.method = method_of(self.project)
        self.catalog = Catalog(self.project)
        self.label_ids = np.array(run.label_ids, np.int64)
        column = {pk: position for position, pk in enumerate(run.label_ids)}
        self.columns = {pk: column[heir] for pk, heir in self.catalog.heirs.items() if heir in column}
        self.shard_rows = list(Shard.objects.filter(pk__in=run.shard_ids).order_by("first_id"))

    @cached_property
    def scheme(self) -> Scheme:
        return scheme_of(self.catalog, self.run.label_ids)

    @cached_property
    def document_ids(self) -> np.ndarray:
        """Each row's primary key, ascending."""
        return np.concatenate(
            [self.fetch(f"shard-{shard.pk}-ids", Array).values for shard in self.shard_rows]
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each row's length in characters."""
        return np.concatenate(
            [self.fetch(f"shard-{shard.pk}-lengths", Array).values for shard in self.shard_rows]
        )

    @cached_property
    def copies(self) -> np.ndarray:
        """For each row, the row that a person reads in its place: itself, unless it is a duplicate."""
        links = self.documents.filter(original__isnull=False).values_list("pk", "original")
        copy, original = self.rows_of(np.array(list(links), np.int64).reshape(-1, 2)).T
        rows = np.arange(len(self.document_ids))
        rows[copy] = original
        return rows

    @property
    def documents(self) -> Any:
        return Document.objects.filter(project=self.project, pk__lte=self.shard_rows[-1].last_id)

    def fetch(self, name: str, kind: type[artefacts.T]) -> artefacts.T:
        return artefacts.fetch(self.project.pk, name, kind)

    def rows_of(self, document_ids: Any) -> np.ndarray:
        return np.searchsorted(self.document_ids, document_ids)

    def first_row(self, shard: Shard) -> int:
        return sum(each.size for each in self.shard_rows if each.first_id < shard.first_id)

    def encode(self, label_sets: Sequence[Iterable[int]]) -> np.ndarray:
        """Sets of label ids as bool (len(label_sets), labels)."""
        matrix = np.zeros((len(label_sets), len(self.label_ids)), bool)
        cells = [
            (row, self.columns[pk]) for row, ids in enumerate(label_sets) for pk in ids if pk in self.columns
        ]
        matrix[tuple(np.array(cells, np.int64).reshape(-1, 2).T)] = True
        return matrix

    def decode(self, labels: np.ndarray) -> LabelIds:
        return tuple(self.label_ids[labels].tolist())

    def answers(self) -> Answers:
        """The examples, as corrected by any review, then the reviewed documents in the order answered."""
        reviewed = self.documents.filter(source=Document.Source.REVIEW).order_by("answered_at", "pk")
        rows, labels, newest = self._table(reviewed.values_list("pk", "labels", "newest_label"))
        example_rows, example_labels, example_newest = (part.copy() for part in self._examples)
        corrected = np.isin(rows, example_rows)
        at = np.searchsorted(example_rows, rows[corrected])
        example_labels[at], example_newest[at] = labels[corrected], newest[corrected]
        asked = self.label_ids <= np.concatenate([example_newest, newest[~corrected]])[:, None]
        answered = np.concatenate([example_rows, rows[~corrected]])
        if retired := dict(reviewed.filter(retired_labels__isnull=False).values_list("pk", "retired_labels")):
            ids = self.document_ids[answered].tolist()
            asked &= ~self.encode([self.catalog.labels.keys() & retired.get(pk, ()) for pk in ids])
        return Answers(
            answered,
            np.concatenate([example_labels, labels[~corrected]]),
            len(example_rows),
            None if asked.all() else asked,
        )

    @cached_property
    def _examples(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        trusted = self.documents.filter(source__in=[Document.Source.EXAMPLE, Document.Source.REVIEW])
        examples = trusted.filter(example_labels__isnull=False)
        return self._table(sorted(examples.values_list("pk", "example_labels", "upload__newest_label")))

    def _table(
        self, answers: Iterable[tuple[int, LabelIds, int]]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        ids, label_sets, newest = list(zip(*answers, strict=True)) or ((), (), ())
        return self.rows_of(np.array(ids, np.int64)), self.encode(label_sets), np.array(newest, np.int64)

    def load_shard(self, shard: Shard) -> shards.Shard:
        vectors = None
        if self.run.with_embeddings:
            starts = range(0, shard.size, EMBEDDED_AT_ONCE)
            vectors = np.concatenate(
                [self.fetch(f"shard-{shard.pk}-vectors-{s}", Array).values for s in starts]
            )
        return shards.Shard(
            self.fetch(f"shard-{shard.pk}-features", Features), vectors, self._suggestions(shard)
        )

    def _suggestions(self, shard: Shard) -> tuple[Suggestions, ...]:
        answers = SourceAnswer.objects.filter(document__in=shard.documents.values("pk")).order_by("-source")
        given = {
            pk: chances or labels
            for pk, labels, chances in answers.values_list("document", "labels", "chances")
        }
        if not given:
            return ()
        first = self.first_row(shard)
        suggestions = [
            self._as_columns(given.get(pk)) for pk in self.document_ids[first : first + shard.size].tolist()
        ]
        return (Suggestions.of(suggestions, self.scheme),)

    def _as_columns(self, suggestion: Any) -> set[int] | dict[int, float] | None:
        if isinstance(suggestion, dict):
            rising = sorted(
                suggestion.items(), key=lambda item: item[1]
            )  # Of merged labels, the likelier wins.
            return {self.columns[int(pk)]: p for pk, p in rising if int(pk) in self.columns}
        return None if suggestion is None else {self.columns[pk] for pk in suggestion if pk in self.columns}


class LazyShards(Sequence[shards.Shard]):
    """Loads a shard when it is asked for, so that a large corpus is never in memory at once."""

    def __init__(self, inputs: RunInputs) -> None:
        self._load = lru_cache(maxsize=2)(lambda position: inputs.load_shard(inputs.shard_rows[position]))
        self._count = len(inputs.shard_rows)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: Any) -> Any:
        return self._load(position)

    def __iter__(self) -> Iterator[shards.Shard]:
        return map(self._load, range(self._count))
