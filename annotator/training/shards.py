"""A project's documents as shards: cutting them, reading and embedding their texts, and merging them."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from django.conf import settings

from annotator.jobs.attempts import Attempt
from annotator.training import artefacts
from annotator.training.models import Ranking, Run, StoredShard, live_shards
from annotator.training.requests import documents_replaced
from corpus.duplicates import link_duplicates
from corpus.projects import documents_of
from corpus.tables import survey_documents
from ranking import duplicates
from ranking.embeddings import DEFAULT_MODEL, Embedder, EmbeddingsUnavailable
from ranking.features import Features, featurize
from ranking.scores import Scores
from ranking.suggestions import Suggestions, concatenate_sources

SHARD_SIZE = 10_000
EMBEDDED_AT_ONCE = 2_000
LINKED_AT_ONCE = 100  # Groups of duplicates, under one hold of the lock.

load_embedder = lru_cache(maxsize=1)(Embedder)


@dataclass(frozen=True, eq=False)
class ShardIndex:
    """For each document: its id, ascending, its length in characters, and hashes of its text."""

    ids: np.ndarray
    lengths: np.ndarray
    hashes: np.ndarray
    fingerprints: duplicates.Fingerprints

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        ids, lengths, hashes = map(
            np.concatenate, zip(*((p.ids, p.lengths, p.hashes) for p in parts), strict=True)
        )
        return cls(ids, lengths, hashes, duplicates.Fingerprints.concatenate([p.fingerprints for p in parts]))


@dataclass(frozen=True, eq=False)
class Vectors:
    """Embeddings by their text's hash, ascending, so that they outlive a new cut of the documents."""

    hashes: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """All that a refresh needs to know of some documents: our probabilities, and other models' answers."""

    scores: Scores
    sources: tuple[Suggestions, ...]

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        sources = concatenate_sources([(part.scores.shape[0], part.sources) for part in parts])
        return cls(Scores.concatenate([part.scores for part in parts]), sources)


def configured_embeddings() -> str:
    """The operator's model, or else the built-in one; "" if they are switched off."""
    return "" if settings.EMBEDDINGS.lower() == "off" else settings.EMBEDDINGS or DEFAULT_MODEL


def fetch(shard: StoredShard, part: str, kind: type[artefacts.T]) -> artefacts.T:
    return artefacts.fetch(shard.project_id, f"shard-{shard.pk}-{part}", kind)


def store(shard: StoredShard, part: str, value: Any) -> None:
    artefacts.store(shard.project_id, f"shard-{shard.pk}-{part}", value)


def index_of(shards: Sequence[StoredShard]) -> ShardIndex:
    return ShardIndex.concatenate([fetch(shard, "index", ShardIndex) for shard in shards])


def scores_of(run: Run, shards: Sequence[StoredShard]) -> ScoredRows:
    names = [f"run-{run.pk}-scores-{shard.pk}" for shard in shards]
    return ScoredRows.concatenate([artefacts.fetch(run.project_id, name, ScoredRows) for name in names])


def store_scores(run: Run, shard: StoredShard, scored: ScoredRows) -> None:
    artefacts.store(run.project_id, f"run-{run.pk}-scores-{shard.pk}", scored)


def cut_newcomers(attempt: Attempt) -> None:
    """Give a shard to each document past the last one."""
    project = attempt.project
    shards = live_shards(project)
    covered = sum(shard.size for shard in shards)
    if covered == project.document_count:
        return
    if project.document_count > 1.1 * covered:
        survey_documents()
    later = documents_of(project).filter(pk__gt=shards[-1].last_id if shards else 0)
    ids = sorted(later.values_list("pk", flat=True))
    # An import that ends after a later one leaves its documents in the range of a shard already cut.
    doubtful = shards if covered + len(ids) < project.document_count else []
    changed = next((shard for shard in doubtful if shard.documents.count() != shard.size), None)
    with attempt.writing():
        if changed:
            documents_replaced(project, changed.first_id)
        elif ids and live_shards(project) == shards:
            for piece in np.array_split(ids, -(-len(ids) // SHARD_SIZE)):
                ends = {"first_id": int(piece[0]), "last_id": int(piece[-1])}
                project.shards.create(**ends, size=len(piece), embedding_model=configured_embeddings())


def read_texts(attempt: Attempt, shard: StoredShard) -> None:
    """Store its index and features, and any vectors that retired shards have of its texts."""
    rows = list(shard.documents.values_list("pk", "text", "doi"))
    if len(rows) != shard.size:
        with attempt.writing() as project:
            if project.shards.filter(pk=shard.pk, retired=False).exists():
                documents_replaced(project, shard.first_id)
        raise StoredShard.DoesNotExist
    ids, texts, dois = zip(*rows, strict=True)
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    lengths, hashes = np.array([len(text) for text in texts]), np.frombuffer(digests, np.int64)
    store(
        shard,
        "index",
        ShardIndex(np.array(ids, np.int64), lengths, hashes, duplicates.fingerprint(texts, dois)),
    )
    attempt.report(0.3)
    store(shard, "features", featurize(texts))
    overlapping = attempt.project.shards.filter(first_id__lte=shard.last_id, last_id__gte=shard.first_id)
    with suppress(artefacts.ArtefactMissing):
        keep_vectors(shard, hashes, vectors_of(overlapping.filter(embedding_model=shard.embedding_model)))
    shard.featurized = True
    with attempt.writing():
        StoredShard.objects.filter(pk=shard.pk).update(featurized=True, embedded=shard.embedded)


def vectors_of(shards: Any) -> list[Vectors]:
    return [fetch(shard, "vectors", Vectors) for shard in shards if shard.embedded]


def keep_vectors(shard: StoredShard, hashes: np.ndarray, parts: list[Vectors]) -> None:
    """Store those that are of the shard's texts, and count them in its unsaved row."""
    if parts:
        found, at, _ = np.intersect1d(np.concatenate([p.hashes for p in parts]), hashes, return_indices=True)
        store(shard, "vectors", Vectors(found, np.concatenate([p.values for p in parts])[at]))
        shard.embedded = int(np.isin(hashes, found).sum())


def embeddings_of(shard: StoredShard) -> np.ndarray:
    """A row for each document."""
    vectors, hashes = fetch(shard, "vectors", Vectors), index_of([shard]).hashes
    if not np.isin(hashes, vectors.hashes).all():
        raise artefacts.ArtefactMissing(f"shard-{shard.pk}-vectors")
    return vectors.values[vectors.hashes.searchsorted(hashes)]


def embed(attempt: Attempt, shard: StoredShard, seconds: float) -> bool:
    """Go on embedding the shard for about that long. False if the model cannot be had."""
    try:
        embedder = load_embedder(shard.embedding_model)
    except EmbeddingsUnavailable as problem:
        with attempt.writing() as project:
            Ranking.objects.filter(project=project).update(embedding_problem=str(problem))
        return False
    index, parts, deadline = index_of([shard]), vectors_of([shard]), time.monotonic() + seconds
    rows = np.unique(index.hashes, return_index=True)[1]
    rows = rows[~np.isin(index.hashes[rows], parts[0].hashes if parts else [])][:EMBEDDED_AT_ONCE]
    texts = dict(shard.documents.filter(pk__in=index.ids[rows].tolist()).values_list("pk", "text"))
    if len(texts) < len(rows):
        raise StoredShard.DoesNotExist
    for row in rows:
        parts.append(Vectors(index.hashes[[row]], embedder.embed([texts[index.ids[row]]])))
        if time.monotonic() > deadline:
            break
    keep_vectors(shard, index.hashes, parts)
    with attempt.writing():
        same = StoredShard.objects.filter(pk=shard.pk, embedding_model=shard.embedding_model, retired=False)
        same.update(embedded=shard.embedded)
    return True


def group_duplicates(attempt: Attempt, shards: Sequence[StoredShard], index: ShardIndex) -> np.ndarray:
    """Each row's group. New duplicates are also linked, so that a person reads only one."""
    copies, ids = duplicates.group([index.fingerprints]), index.ids
    if new := [shard for shard in shards if not shard.grouped]:
        touched = copies[(copies != np.arange(len(ids))) & (ids >= new[0].first_id)]
        members = defaultdict(list)
        for row in np.flatnonzero(np.isin(copies, touched)):
            members[copies[row]].append(int(ids[row]))
        groups = list(members.values())
        for start in range(0, len(groups), LINKED_AT_ONCE):
            with attempt.writing() as project:
                link_duplicates(project, groups[start : start + LINKED_AT_ONCE])
        StoredShard.objects.filter(pk__in=[shard.pk for shard in new]).update(grouped=True)
    return copies


def worth_merging(shards: list[StoredShard], runs: list[Run], coming: Run | None) -> list[StoredShard]:
    """The last shards, while each is no more than twice the size of those after it.

    So a stream leaves a logarithmic number of shards, and rewrites each document as few times.
    Those of the `coming` run stay as they are until it is published.
    """

    def stage(shard: StoredShard) -> list[bool]:
        return [shard.pk in run.scored_shard_ids for run in runs]

    awaited = coming.shard_ids if coming else []
    parts: list[StoredShard] = []
    for shard in reversed(shards):
        size = sum(part.size for part in parts)
        if not shard.featurized or shard.pk in awaited or size + shard.size > SHARD_SIZE:
            break
        if parts and (shard.size > 2 * size or stage(shard) != stage(parts[0])):
            break
        parts.insert(0, shard)
    return parts if len(parts) > 1 else []


def merge(attempt: Attempt, parts: list[StoredShard], runs: list[Run]) -> None:
    """Put one shard in the place of neighbouring ones. Nothing is computed again."""
    project, index = attempt.project, index_of(parts)
    merged = project.shards.create(
        first_id=parts[0].first_id,
        last_id=parts[-1].last_id,
        size=len(index.ids),
        retired=True,  # Until its files are whole.
        featurized=True,
        grouped=all(part.grouped for part in parts),
        embedding_model=parts[0].embedding_model,
    )
    store(merged, "index", index)
    store(merged, "features", Features.concatenate([fetch(part, "features", Features) for part in parts]))
    keep_vectors(merged, index.hashes, vectors_of(parts))
    scoring = [run for run in runs if parts[0].pk in run.scored_shard_ids]
    for run in scoring:
        store_scores(run, merged, scores_of(run, parts))
    with attempt.writing():
        whole = project.shards.filter(pk__in=[part.pk for part in parts], retired=False, featurized=True)
        if whole.count() == len(parts):
            whole.update(retired=True)
            merged.retired = False
            merged.save()
            for run in scoring:
                mark_scored(run, [merged])


def mark_scored(run: Run, shards: Sequence[StoredShard]) -> None:
    """Call this under the project's lock."""
    row = Run.objects.filter(pk=run.pk)
    scored = {*row.values_list("scored_shard_ids", flat=True).get(), *(shard.pk for shard in shards)}
    run.scored_shard_ids = [shard.pk for shard in live_shards(run.project) if shard.pk in scored]
    row.update(scored_shard_ids=run.scored_shard_ids)
