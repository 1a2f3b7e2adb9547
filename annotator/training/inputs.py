"""A project in the engine's terms: rows, columns, shards and answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Left
from scipy import sparse

from annotator.purposes.lookup import purpose_of
from annotator.training import shards
from annotator.training.care import hasty_documents
from annotator.training.models import Run, StoredShard
from corpus.bulk_answers import acts_on, answer_from
from corpus.catalog import Catalog
from corpus.duplicates import slices
from corpus.fields import LabelIds
from corpus.models import BulkMark, Document, SourceAnswer
from corpus.sources import Said
from ranking.features import MAX_CHARACTERS, Features
from ranking.history import Keys
from ranking.problem import Answers, Scheme
from ranking.shards import Shard
from ranking.standing import HastyRows
from ranking.suggestions import Suggestions

# Some answers: their rows, their labels, and whether each was asked about each label.
AnswerTable = tuple[np.ndarray, np.ndarray, np.ndarray]


def scheme_of(catalog: Catalog, label_ids: list[int]) -> Scheme:
    labels, column = [catalog.labels[pk] for pk in label_ids], {pk: at for at, pk in enumerate(label_ids)}
    groups = [tuple(column[pk] for pk in members if pk in column) for members in catalog.choices.values()]
    return Scheme(
        tuple(label.name for label in labels),
        tuple(label.description for label in labels),
        tuple(group for group in groups if len(group) > 1),
    )


class RunInputs:
    """The rows are the documents of `shard_rows`. All is read once, but for the reviews in `answers`."""

    def __init__(self, run: Run, shard_rows: Sequence[StoredShard]) -> None:
        self.run, self.project, self.shard_rows = run, run.project, shard_rows
        self.queue, self.catalog = purpose_of(self.project).queue, Catalog(self.project)
        if not self.catalog.labels.keys() >= set(run.label_ids):
            raise Run.DoesNotExist
        self.scheme, self.method = self.queue.problem(self.project, scheme_of(self.catalog, run.label_ids))
        self.label_ids = np.array(run.label_ids, np.int64)
        column = {pk: position for position, pk in enumerate(run.label_ids)}
        self.columns = {pk: column[heir] for pk, heir in self.catalog.heirs.items() if heir in column}

    @classmethod
    def as_fitted(cls, run: Run) -> Self:
        """Without the documents that came later."""
        return cls(run, list(run.project.shards.filter(pk__in=run.shard_ids).order_by("first_id")))

    @cached_property
    def index(self) -> shards.ShardIndex:
        return shards.index_of(self.shard_rows)

    @property
    def document_ids(self) -> np.ndarray:
        return self.index.ids

    @property
    def keys(self) -> Keys:
        return Keys(self.document_ids, self.label_ids, self.columns)

    @property
    def documents(self) -> QuerySet[Document]:
        """Among them may be some of an unfinished import, which have no row."""
        return Document.objects.filter(project=self.project, pk__lte=self.shard_rows[-1].last_id)

    def rows_of(self, document_ids: Iterable[int]) -> np.ndarray:
        """Of those that have one."""
        rows = self.keys.rows_of(np.fromiter(document_ids, np.int64))
        return rows[rows >= 0]

    def with_rows(self, records: Iterable[tuple[Any, ...]]) -> tuple[np.ndarray, list[tuple[Any, ...]]]:
        """Records that start with a document's id: the rows of those that have one, and those records."""
        records = list(records)
        rows = self.keys.rows_of(np.array([record[0] for record in records], np.int64))
        return rows[rows >= 0], [record for record, row in zip(records, rows, strict=True) if row >= 0]

    @cached_property
    def copies(self) -> np.ndarray:
        """For each row, the row that a person reads in its place: itself, unless it is a duplicate."""
        links = list(self.documents.filter(original__isnull=False).values_list("pk", "original"))
        pairs = self.keys.rows_of(np.array(links, np.int64).reshape(-1, 2))
        copy, original = pairs[(pairs >= 0).all(1)].T
        rows = np.arange(len(self.document_ids))
        rows[copy] = original
        return rows

    @cached_property
    def answer_key(self) -> tuple[np.ndarray, sparse.csr_array]:
        """A practice project's hidden labels, and their rows. They never reach the engine."""
        rows, hidden = self.with_rows(self.documents.exclude(answer_key=None).values_list("pk", "answer_key"))
        return rows, self.encode([labels for _, labels in hidden])

    def texts_of(self, rows: np.ndarray, characters: int = MAX_CHARACTERS) -> list[str]:
        """Their beginnings; "" for a document that has gone."""
        ids = self.document_ids[rows].tolist()
        found: Any = Document.objects.only("pk").annotate(start=Left("text", characters)).in_bulk(ids)
        return [found[pk].start if pk in found else "" for pk in ids]

    def encode(self, label_sets: Sequence[Iterable[int]]) -> sparse.csr_array:
        """Sets of label ids as bool (len(label_sets), labels)."""
        columns = self.columns
        cells = [(row, columns[pk]) for row, ids in enumerate(label_sets) for pk in ids if pk in columns]
        at = tuple(np.array(cells, np.int64).reshape(-1, 2).T)
        return sparse.csr_array((np.ones(len(cells), bool), at), (len(label_sets), len(self.label_ids)))

    def decode(self, labels: np.ndarray) -> LabelIds:
        return tuple(self.label_ids[labels].tolist())

    @property
    def reviewed(self) -> QuerySet[Document]:
        return self.queue.decided(self.documents.filter(source=Document.Source.REVIEW))

    @property
    def example_count(self) -> int:
        return len(self._examples[0])

    def answers(self) -> Answers:
        """The examples, as corrected by any review, then the reviewed documents in the order answered."""
        reviewed = self.reviewed.order_by("answered_at", "pk")
        reviews = self._table(reviewed.values_list("pk", "labels", "newest_label", "retired_labels"))
        example_rows = self._examples[0]
        corrected = np.isin(reviews[0], example_rows)
        rows, labels, asked = (
            np.concatenate([given, part[~corrected]])
            for given, part in zip(self._examples, reviews, strict=True)
        )
        at = np.searchsorted(example_rows, reviews[0][corrected])
        labels[at], asked[at] = reviews[1][corrected], reviews[2][corrected]
        return Answers(rows, labels, len(example_rows), None if asked.all() else asked)

    def bulk(self) -> Answers:
        """The labels given in bulk, also where a person has answered since: that shows how good they are."""
        names = "labels", "newest_label", "retired_labels"
        given = list(self.documents.filter(source=Document.Source.BULK).values_list("pk", *names))
        marked = BulkMark.objects.filter(act__project=self.project, act__undone_at=None)
        marked = marked.filter(document__example_labels=None, document__original=None)
        read = marked.exclude(document__source=Document.Source.BULK)
        for ids in slices(sorted(set(read.values_list("document", flat=True)))):
            answers = {pk: answer_from(acts, self.catalog) for pk, acts in acts_on(ids).items()}
            given += [(pk, *map(answer.get, names)) for pk, answer in answers.items() if answer["labels"]]
        rows, labels, asked = self._table(sorted({each[0]: each for each in given}.values()))
        return Answers(rows, labels, len(rows), None if asked.all() else asked)

    def hasty(self, answers: Answers) -> HastyRows:
        """The `answers` that a hasty person gave with the suggestion showing, duplicates included."""
        rows, found = self.with_rows(hasty_documents(self.project).items())
        if not found:
            return HastyRows()
        unread = np.full(len(self.document_ids), np.nan)
        unread[rows] = [chance for _, chance in found]
        reviewed = answers.rows[answers.examples :]
        rows = reviewed[~np.isnan(unread[self.copies[reviewed]])]
        return HastyRows(rows, unread[self.copies[rows]])

    @cached_property
    def _examples(self) -> AnswerTable:
        trusted = self.documents.filter(source__in=[Document.Source.EXAMPLE, Document.Source.REVIEW])
        newest = Coalesce("example_newest_label", "upload__newest_label")
        # A duplicate of an example has only its original's labels.
        imported = trusted.exclude(source=Document.Source.REVIEW, example_labels=None)
        examples = imported.values_list("pk", Coalesce("example_labels", "labels"), newest)
        return self._table((*example, None) for example in sorted(examples))

    def _table(self, answers: Iterable[tuple[Any, ...]]) -> AnswerTable:
        """From each one's document, labels, and the newest and the retired labels of its time."""
        rows, found = self.with_rows(answers)
        offers: dict[tuple[Any, ...], int] = {}
        offer = np.array([offers.setdefault(answer[2:], len(offers)) for answer in found], int)
        asked = ~self.encode([self.catalog.unasked(*labels) for labels in offers]).toarray()
        return rows, self.encode([answer[1] for answer in found]).toarray(), asked[offer]

    def load_shard(self, shard: StoredShard) -> Shard:
        features, columns = shards.fetch(shard, "features", Features), shards.index_of([shard]).columns
        return Shard(features, shards.embeddings_of(shard, self.run), self._sources(shard), columns)

    def embedded(self) -> np.ndarray | None:
        """Which rows have their vectors, if the run does not wait for all."""
        if self.run.embedded is None:
            return None
        tables = ((shard, shards.embeddings_of(shard, self.run)) for shard in self.shard_rows)
        return np.concatenate([np.zeros(s.size, bool) if t is None else t.any(1) for s, t in tables])

    def _sources(self, shard: StoredShard) -> tuple[Suggestions, ...]:
        names = dict(
            self.project.sources.filter(pk__in=self.run.source_ids).order_by("pk").values_list("pk", "name")
        )
        if not names:
            return ()
        answers = SourceAnswer.objects.filter(
            source__in=names, document__pk__range=(shard.first_id, shard.last_id)
        )
        given: dict[int, dict[int, Said]] = defaultdict(dict)
        for source, document, *said in answers.values_list("source", "document", *Said._fields):
            given[source][document] = Said(*said)
        ids, sources = shards.index_of([shard]).ids.tolist(), []
        for source, name in names.items():
            each = [given[source].get(pk) for pk in ids]
            chosen = [bool(said and said.chosen) for said in each]
            sources.append(
                Suggestions.of([said and self._as_columns(said) for said in each], self.scheme, name, chosen)
            )
        return tuple(sources)

    def _as_columns(self, said: Said) -> set[int] | dict[int, float]:
        columns = self.columns
        if said.chances is None:
            return {columns[pk] for pk in said.labels if pk in columns}
        return {columns[pk]: p for pk, p in said.current_chances(self.catalog).items() if pk in columns}


class LazyShards(Sequence[Shard]):
    """Loads a shard when it is asked for, so that a large corpus is never in memory at once."""

    def __init__(self, inputs: RunInputs) -> None:
        self._load = lru_cache(maxsize=2)(lambda position: inputs.load_shard(inputs.shard_rows[position]))
        self._count = len(inputs.shard_rows)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: Any) -> Any:
        return self._load(position)

    def __iter__(self) -> Iterator[Shard]:
        return map(self._load, range(self._count))
