"""A project's documents as shards: cutting them, reading and embedding their texts, and merging them."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from annotator.jobs.attempts import Attempt
from annotator.purposes.lookup import purpose_of
from annotator.training import artefacts, encoders
from annotator.training.models import Ranking, Run, StoredShard, live_shards, ranking_of
from annotator.training.requests import documents_replaced
from corpus.duplicates import link_duplicates, release_copies
from corpus.projects import current, documents_of
from corpus.tables import survey_documents
from ranking import columns, duplicates
from ranking.embeddings import EmbeddingsUnavailable
from ranking.embeddings.choice import WITHOUT
from ranking.features import Features, featurize
from ranking.scores import Scores
from ranking.shards import joined
from ranking.suggestions import Suggestions, concatenate_sources

SHARD_SIZE = 10_000
EMBEDDED_AT_ONCE = 900  # A query can have as few as 999 variables.
LINKED_AT_ONCE = 100  # Groups of duplicates, under one hold of the lock.


@dataclass(frozen=True, eq=False)
class ShardIndex:
    """For each document: its id, ascending, its length in characters, hashes of its text, and columns."""

    ids: np.ndarray
    lengths: np.ndarray
    hashes: np.ndarray
    fingerprints: duplicates.Fingerprints
    columns: np.ndarray | None

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        ids, lengths, hashes = map(
            np.concatenate, zip(*((p.ids, p.lengths, p.hashes) for p in parts), strict=True)
        )
        prints = duplicates.Fingerprints.concatenate([p.fingerprints for p in parts])
        return cls(ids, lengths, hashes, prints, joined([p.columns for p in parts]))


@dataclass(frozen=True, eq=False)
class Vectors:
    """Embeddings by their text's hash, ascending, so that they outlive a new cut of the documents."""

    embedding_model: str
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
            model = ranking_of(project).embedding_model
            for piece in np.array_split(ids, -(-len(ids) // SHARD_SIZE)):
                ends = {"first_id": int(piece[0]), "last_id": int(piece[-1])}
                project.shards.create(**ends, size=len(piece), embedding_model=model)


def read_texts(attempt: Attempt, shard: StoredShard) -> None:
    """Store its index and features, and any vectors that retired shards have of its texts."""
    project = current(shard.project_id)
    names = project.evidence_columns  # A change of columns retires the shard.
    rows = list(shard.documents.values_list("pk", "text", "doi", "metadata" if names else "project"))
    if len(rows) != shard.size:
        with attempt.writing() as project:
            if project.shards.filter(pk=shard.pk, retired=False).exists():
                documents_replaced(project, shard.first_id)
        raise StoredShard.DoesNotExist
    ids, texts, dois, cells = zip(*rows, strict=True)
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    lengths, hashes = np.array([len(text) for text in texts]), np.frombuffer(digests, np.int64)
    table = columns.encode([[row.get(name) for row in cells] for name in names])
    prints = duplicates.fingerprint(texts, dois)
    index = ShardIndex(np.array(ids, np.int64), lengths, hashes, prints, table)
    store(shard, "index", index)
    attempt.report(0.3)
    store(shard, "features", featurize(texts))
    overlapping = attempt.project.shards.filter(first_id__lte=shard.last_id, last_id__gte=shard.first_id)
    with suppress(artefacts.ArtefactMissing):
        keep_vectors(shard, index, vectors_of(overlapping.filter(embedding_model=shard.embedding_model)))
    shard.featurized = True
    with attempt.writing():
        StoredShard.objects.filter(pk=shard.pk).update(featurized=True)
        save_counts(shard)


def vectors_of(shards: Iterable[StoredShard]) -> list[Vectors]:
    found = {shard: fetch(shard, "vectors", Vectors) for shard in shards if shard.embedded}
    for shard, vectors in found.items():
        if vectors.embedding_model != shard.embedding_model:
            raise artefacts.ArtefactMissing(f"shard-{shard.pk}-vectors")
    return list(found.values())


def keep_vectors(shard: StoredShard, index: ShardIndex, parts: list[Vectors]) -> None:
    """Store those that are of the shard's texts, and count them in its unsaved row."""
    found = np.zeros(0, np.int64)
    if parts := [part for part in parts if part.embedding_model == shard.embedding_model]:
        hashes, values = np.concatenate([p.hashes for p in parts]), np.concatenate([p.values for p in parts])
        found, at, _ = np.intersect1d(hashes, index.hashes, return_indices=True)
        store(shard, "vectors", Vectors(shard.embedding_model, found, values[at]))
    has_one = np.isin(index.hashes, found)
    shard.embedded = int(has_one.sum())
    shard.answers_embedded = shard.answers_embedded or bool(has_one[answered(shard, index)].all())


def save_counts(shard: StoredShard) -> None:
    same = StoredShard.objects.filter(pk=shard.pk, embedding_model=shard.embedding_model, retired=False)
    same.update(embedded=shard.embedded, answers_embedded=shard.answers_embedded)


def answered(shard: StoredShard, index: ShardIndex) -> np.ndarray:
    return np.isin(index.ids, list(shard.documents.exclude(labels=None).values_list("pk", flat=True)))


def embeddings_of(shard: StoredShard, run: Run) -> np.ndarray | None:
    """A row for each document, of zeros where it has no vector yet; None if none has."""
    if not run.embedding_model:
        return None
    if shard.embedding_model != run.embedding_model:
        raise Run.DoesNotExist
    if not shard.embedded:
        return None
    (vectors,), hashes = vectors_of([shard]), index_of([shard]).hashes
    has_one = np.isin(hashes, vectors.hashes)
    if has_one.sum() < shard.embedded:
        raise artefacts.ArtefactMissing(f"shard-{shard.pk}-vectors")
    return vectors.values[vectors.hashes.searchsorted(hashes) * has_one] * has_one[:, None]


def lacking_vectors(shard: StoredShard, index: ShardIndex, had: list[Vectors], run: Run | None) -> np.ndarray:
    """A row for each text that has none: the answered, and then those that the run doubts most."""
    from ranking.learning import need_of_vectors  # The web server loads this module, but needs no learner.

    need = np.zeros(shard.size)
    if run and run.fitted_on is not None and shard.pk in run.scored_shard_ids:
        need = need_of_vectors(scores_of(run, [shard]).scores, shard.project.average)
    rows = np.argsort(-np.where(answered(shard, index), np.inf, need), kind="stable")
    rows = rows[np.sort(np.unique(index.hashes[rows], return_index=True)[1])]
    return rows[~np.isin(index.hashes[rows], had[0].hashes if had else [])]


def embed(attempt: Attempt, shard: StoredShard, seconds: float) -> bool:
    """Go on embedding the shard for about that long. False if its encoder cannot be had."""
    began, ranking = time.monotonic(), ranking_of(attempt.project)
    if not ranking.can_embed or ranking.embedding_model != shard.embedding_model:
        return False
    try:
        embedder = encoders.load_embedder(ranking.encoder, ranking.embedding_model)
    except EmbeddingsUnavailable as problem:
        with attempt.writing() as project:
            Ranking.objects.filter(project=project).update(can_embed=False)
            encoders.note_failure(project, f"{WITHOUT} {problem}")
        return False
    index, parts, before = index_of([shard]), vectors_of([shard]), shard.embedded
    rows, done, count, start = lacking_vectors(shard, index, parts, ranking.run), 0, 1, time.monotonic()
    while len(batch := rows[done : done + count]):
        ids = index.ids[batch].tolist()
        texts = dict(shard.documents.filter(pk__in=ids).values_list("pk", "text"))
        if len(texts) < len(ids):
            raise StoredShard.DoesNotExist
        parts.append(
            Vectors(shard.embedding_model, index.hashes[batch], embedder.embed([texts[pk] for pk in ids]))
        )
        # Cores idle at the end of each batch, so batches are as large as the time that is left allows.
        done, spent = done + len(batch), time.monotonic() - start
        count = int(np.clip(done * (seconds - spent) / (spent or 1e-3), 0, min(4 * done, EMBEDDED_AT_ONCE)))
    keep_vectors(shard, index, parts)
    with attempt.writing() as project:
        save_counts(shard)
        if shard.embedded > before and done < len(rows):
            pace = (time.monotonic() - began) / (shard.embedded - before)
            Ranking.objects.filter(project=project).update(seconds_a_vector=pace)
    return True


def group_duplicates(attempt: Attempt, shards: Sequence[StoredShard], index: ShardIndex) -> np.ndarray:
    """Each row's group. New duplicates are also linked, so that a person reads only one."""
    copies, ids = columns.set_apart(duplicates.group([index.fingerprints]), index.columns), index.ids
    if new := [shard for shard in shards if not shard.grouped]:
        if index.columns is not None:
            part_unlike_copies(attempt, new, index)
        touched = copies[(copies != np.arange(len(ids))) & (ids >= new[0].first_id)]
        members, rows = defaultdict(list), np.flatnonzero(np.isin(copies, touched))
        by_text = purpose_of(attempt.project).duplicates.by_text(ids[rows].tolist())
        for row in rows[np.isin(ids[rows], list(by_text))]:
            members[copies[row]].append(int(ids[row]))
        groups = list(members.values())
        for start in range(0, len(groups), LINKED_AT_ONCE):
            with attempt.writing() as project:
                link_duplicates(project, groups[start : start + LINKED_AT_ONCE])
        StoredShard.objects.filter(pk__in=[shard.pk for shard in new]).update(grouped=True)
    return copies


def part_unlike_copies(attempt: Attempt, shards: Sequence[StoredShard], index: ShardIndex) -> None:
    """Undo the links that were made before their columns counted."""
    assert index.columns is not None
    for shard in shards:
        links = np.array(shard.documents.exclude(original=None).values_list("pk", "original")).reshape(-1, 2)
        links = links[np.isin(links, index.ids).all(1)]
        copy, original = index.columns[index.ids.searchsorted(links.T)]
        unlike = links[(copy != original).any(1), 0].tolist()
        if unlike := sorted(purpose_of(attempt.project).duplicates.by_text(unlike)):
            with attempt.writing() as project:
                release_copies(project, unlike)


def worth_merging(shards: list[StoredShard], runs: list[Run], in_hand: list[int]) -> list[StoredShard]:
    """The last shards, while each is no more than twice the size of those after it.

    So a stream leaves a logarithmic number of shards, and rewrites each document as few times.
    Those `in_hand` stay as they are, or the work on them would be lost.
    """

    def stage(shard: StoredShard) -> list[bool]:
        return [shard.pk in run.scored_shard_ids for run in runs]

    parts: list[StoredShard] = []
    for shard in reversed(shards):
        size = sum(part.size for part in parts)
        if not shard.featurized or shard.pk in in_hand or size + shard.size > SHARD_SIZE:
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
        answers_embedded=all(part.answers_embedded for part in parts),
        embedding_model=parts[0].embedding_model,
    )
    store(merged, "index", index)
    store(merged, "features", Features.concatenate([fetch(part, "features", Features) for part in parts]))
    keep_vectors(merged, index, vectors_of(parts))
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
