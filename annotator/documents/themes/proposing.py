"""The job that finds themes."""

import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from django.db.models.functions import Left

from annotator.documents.themes.deciding import main_group
from annotator.documents.themes.models import Proposal, Theme
from annotator.jobs.attempts import Attempt
from annotator.training import artefacts, encoders, shards
from annotator.training.models import live_shards, ranking_of
from annotator.training.suggestions import published_suggestions
from annotator.visibility import visible_documents
from corpus.catalog import Catalog
from corpus.fields import holds_any
from corpus.models import Document, Project
from corpus.projects import ids_of
from ranking.embeddings import Embedder, choice
from ranking.features import MAX_CHARACTERS
from ranking.themes import FEWEST_TEXTS, TYPICAL
from ranking.themes.finding import sample_of, themes_of

# A lead is waiting, so on a slow machine the sample ends where the time does.
EMBEDDING_SECONDS, FEWEST_EMBEDDED, EMBEDDED_AT_ONCE = 120, 500, 50
FITS = 0.5  # The probability from which a label fits.
TYPICAL_KEPT = 2 * TYPICAL  # Some may be removed, or drawn for an audit.


def propose(attempt: Attempt, unfitted_only: bool, count: int | None) -> None:
    project = attempt.project
    among = unfitted(project) if unfitted_only else ids_of(visible_documents(project))
    proposal = Proposal(project=project, unfitted_only=unfitted_only, documents=len(among))
    drawn = among[sample_of(len(among))].tolist()
    stored = dict(Document.objects.filter(pk__in=drawn).values_list("pk", Left("text", MAX_CHARACTERS)))
    texts, found = {pk: stored[pk] for pk in drawn if pk in stored}, []
    if (different := len(set(texts.values()))) < FEWEST_TEXTS:
        proposal.problem = f"Themes need at least {FEWEST_TEXTS} different texts, and there are {different}."
    else:
        chosen, table = encoder_for(project), None
        if chosen.embedder:
            vectors = vectors_for(attempt, chosen.embedder, texts)
            texts, table = {pk: texts[pk] for pk in vectors}, np.array(list(vectors.values()))
            proposal.encoder = chosen.embedder.location.partition("@")[0]
        found = themes_of(list(texts.values()), table, list(texts), len(among), count)
        proposal.sampled = len(texts)
    with attempt.finishing():
        Proposal.objects.filter(project=project).delete()
        proposal.save()
        Theme.objects.bulk_create(
            Theme(
                proposal=proposal,
                name=t.name,
                size=t.size,
                words=t.words,
                typical_ids=t.members[:TYPICAL_KEPT],
            )
            for t in found
        )


def unfitted(project: Project) -> np.ndarray:
    """The documents that have none of the main group's labels, and those for which none is likely."""
    catalog, suggested = Catalog(project), published_suggestions(project)
    group = main_group(catalog)
    labels = [pk for pk, heir in catalog.heirs.items() if group and catalog.labels[heir].group_id == group.pk]
    owners = np.repeat(suggested.document_ids, np.diff(suggested.bounds))
    fitted = owners[np.isin(suggested.label_ids, labels) & (suggested.chances >= FITS)]
    documents = visible_documents(project)
    without = documents.filter(labels__isnull=False).exclude(holds_any("labels", labels))
    return np.union1d(np.setdiff1d(ids_of(documents.filter(labels=None)), fitted), ids_of(without))


def encoder_for(project: Project) -> choice.Choice:
    """The one that the project's model has, or is about to choose."""
    asked, ranking = encoders.asked_for(project), ranking_of(project)
    if asked is None:
        return choice.Choice(None, "")
    if not encoders.is_choice_due(project, ranking):
        return choice.load_first([ranking.encoder]) if ranking.can_embed else choice.Choice(None, "")
    return choice.load_first(
        [asked] if asked else choice.suited(encoders.sample_of(project), project.document_count)
    )


def vectors_for(attempt: Attempt, embedder: Embedder, texts: dict[int, str]) -> dict[int, np.ndarray]:
    """For the leading texts, which are in random order. Those that the shards hold are not made again."""
    held, ids, began = held_vectors(attempt.project, embedder, list(texts)), list(texts), time.monotonic()
    vectors: dict[int, np.ndarray] = {}
    for start in range(0, len(ids), EMBEDDED_AT_ONCE):
        spent = (time.monotonic() - began) / EMBEDDING_SECONDS
        if spent > 1 and start >= FEWEST_EMBEDDED:
            break
        attempt.report(max(start / len(ids), min(spent, start / FEWEST_EMBEDDED)))
        batch = ids[start : start + EMBEDDED_AT_ONCE]
        lacking = [pk for pk in batch if pk not in held]
        held.update(zip(lacking, embedder.embed([texts[pk] for pk in lacking]), strict=True))
        vectors |= {pk: held[pk] for pk in batch}
    hand_over(attempt, embedder, {pk: row for pk, row in vectors.items() if len(texts[pk]) < MAX_CHARACTERS})
    return vectors


def held_vectors(project: Project, embedder: Embedder, ids: Sequence[int]) -> dict[int, np.ndarray]:
    found: dict[int, np.ndarray] = {}
    for shard in live_shards(project):
        if shard.embedded and shard.embedding_model == embedder.fingerprint:
            with suppress(artefacts.ArtefactMissing):
                index, (stored,) = shards.index_of([shard]), shards.vectors_of([shard])
                has = np.isin(index.ids, ids) & np.isin(index.hashes, stored.hashes)
                rows = stored.values[stored.hashes.searchsorted(index.hashes[has])]
                found.update(zip(index.ids[has].tolist(), rows, strict=True))
    return found


def hand_over(attempt: Attempt, embedder: Embedder, vectors: dict[int, np.ndarray]) -> None:
    """So that the first model starts with them. Once there is a run, its own jobs write those files."""
    for shard in live_shards(attempt.project):
        with suppress(artefacts.ArtefactMissing), attempt.writing() as project:
            if project.runs.exists():
                return
            now = project.shards.filter(pk=shard.pk, retired=False, featurized=True).first()
            if now and now.embedding_model == embedder.fingerprint:
                index = shards.index_of([now])
                if (has := np.isin(index.ids, list(vectors))).any():
                    rows = np.array([vectors[pk] for pk in index.ids[has].tolist()])
                    new = shards.Vectors(embedder.fingerprint, index.hashes[has], rows)
                    shards.keep_vectors(now, index, [*shards.vectors_of([now]), new])
                    shards.save_counts(now)
