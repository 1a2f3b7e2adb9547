"""Deciding what a project's training needs next, from its state alone, so that any step can be repeated."""

from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from typing import Any

from django.utils import timezone

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import EMBED, EMBED_NOW, FEATURIZE, FIT, LOAD_ENCODER, REFRESH, SCORE
from annotator.jobs.queue import STOPPED, enqueue, ensure, ensure_each
from annotator.training import artefacts, encoders
from annotator.training.models import Run, StoredShard, live_shards, ranking_of
from annotator.training.requests import drop_run, jobs_of_run, knows_everything, source_ids, start_afresh
from corpus.catalog import Catalog
from corpus.models import Project

FEW = 250  # Documents that a refresh takes in by itself, sooner than it could hand them to a job.
# A model that had embeddings waits for this many new ones, instead of being replaced by a weaker one.
WORTH_WAITING_FOR = 2_000
WORTH_USING = 500  # Vectors, while other documents still lack theirs.


class TrainingState:
    """A project's shards and runs at one moment. `current` is published, and `coming` is to replace it."""

    def __init__(self, project: Project) -> None:
        self.project, self.ranking, self.catalog = project, ranking_of(project), Catalog(project)
        self.shards = live_shards(project)
        self.size = sum(shard.size for shard in self.shards)
        runs = {run.pk: run for run in project.runs.order_by("pk")}
        self.current = runs.pop(self.ranking.run_id or 0, None)
        self.coming = next(iter(runs.values()), None)

    @property
    def usable_runs(self) -> list[Run]:
        """Newest first. One that predates a change serves until it is replaced, unless a label has gone."""
        runs = (self.coming, self.current)
        return [run for run in runs if run and run.fitted_on is not None and self.has_labels(run)]

    def has_labels(self, run: Run) -> bool:
        return self.catalog.labels.keys() >= set(run.label_ids)

    @property
    def wanted_embeddings(self) -> str:
        """The encoder's fingerprint, or "" for none."""
        return "" if encoders.asked_for(self.project) is None else self.ranking.embedding_model

    @property
    def embedded(self) -> int:
        return sum(shard.embedded for shard in self.shards if shard.embedding_model == self.wanted_embeddings)

    @property
    def waits_for_vectors(self) -> bool:
        """Whether so few documents lack theirs that a model does best to wait."""
        size, run = self.size, self.current
        had_all = run and run in self.usable_runs and run.embedding_model and run.embedded is None
        patience = WORTH_WAITING_FOR if had_all else min(FEW, size // 2)
        return size - self.embedded <= patience * self.ranking.can_embed

    @property
    def embedding_model(self) -> str:
        """The one to train and score with today: none until the answers and some others have vectors."""
        in_use = self.current and self.current.embedding_model == self.wanted_embeddings
        has_enough = self.embedded >= WORTH_USING and (in_use or not self._lacking_answers)
        return self.wanted_embeddings if self.waits_for_vectors or has_enough else ""

    def has_vectors_for(self, run: Run) -> bool:
        can_score = run.embedded is not None or self.waits_for_vectors
        return not run.embedding_model or (run.embedding_model == self.embedding_model and can_score)

    @property
    def has_new_vectors(self) -> bool:
        """Whether they are worth a retrain: the first to serve, twice as many as last time, or the last."""
        run = self.coming or self.current
        if not run or not self.embedding_model:
            return False
        if run.embedded is None:
            return not run.embedding_model
        return self.embedded >= min(2 * run.embedded, self.size)

    @property
    def to_embed(self) -> list[StoredShard]:
        return self._lacking_answers or [s for s in self.shards if s.featurized and s.embedded < s.size]

    @property
    def _lacking_answers(self) -> list[StoredShard]:
        return [shard for shard in self.shards if shard.featurized and not shard.answers_embedded]

    def scored(self, run: Run) -> list[StoredShard]:
        """The shards up to the first that it has not scored."""
        return list(takewhile(lambda shard: shard.pk in run.scored_shard_ids, self.shards))

    def to_score(self, run: Run) -> list[StoredShard]:
        """Those that it has yet to score, up to the first that has not been read."""
        if not self.has_vectors_for(run):
            return []
        takes_more = knows_everything(run, self.catalog)
        read = takewhile(lambda s: s.featurized and (takes_more or s.pk in run.shard_ids), self.shards)
        return [shard for shard in read if shard.pk not in run.scored_shard_ids]

    def can_publish(self, run: Run) -> bool:
        """No document that had a suggestion may lose it."""
        count = sum(shard.size for shard in self.scored(run))
        return count >= max(run.document_count, self.ranking.document_count, 1)


def is_ready(shard: StoredShard, run: Run) -> bool:
    return shard.featurized and (
        not run.embedding_model or run.embedded is not None or shard.embedded == shard.size
    )


def plan(project: Project, as_cut: Project, *, retrain: bool) -> None:
    """Queue the jobs that can start now. Call this under the project's lock.

    `as_cut` is the project's row from before its shards were cut. In a stream it is never the latest.
    """
    # Vectors from another model than today's cannot be mixed with its own, and are computed again.
    if model := ranking_of(project).embedding_model:
        foreign = project.shards.exclude(embedding_model=model)
        foreign.update(embedded=0, answers_embedded=False, embedding_model=model)
    state = TrainingState(project)
    unread = [shard for shard in state.shards if not shard.featurized]
    ensure_each(FEATURIZE, project, [{"shard_id": shard.pk} for shard in unread])
    if state.coming and is_hopeless(state, state.coming):
        drop_run(state.coming)
        state.coming = None
    # After a new cut, only reading the shards tells how many of them have inherited their vectors.
    inherits = unread and project.shards.filter(retired=True, last_id__gte=unread[0].first_id).exists()
    covered = next((each for each in (project, as_cut) if 0 < each.document_count <= state.size), None)
    if covered and not state.coming and not inherits and is_due(state, retrain=retrain):
        state.coming = start_run(state, covered)

    awaited = set()
    for run in state.usable_runs:
        shards = state.to_score(run)
        if run == state.current:
            # Small ones behind the first wait and merge, as a job for each could not keep up with a stream.
            shards = shards[:1] + [shard for shard in shards[1:] if shard.size > FEW]
        ensure_each(
            SCORE, project, [{"run_id": run.pk, "shard_id": s.pk} for s in shards if is_ready(s, run)]
        )
        awaited |= {shard for shard in shards if not is_ready(shard, run)}
    if (coming := state.coming) and coming.fitted_on is None:
        unready = {s for s in state.shards if s.pk in coming.shard_ids and not is_ready(s, coming)}
        awaited |= {shard for shard in unready if shard.featurized}
        if not unready:
            ensure(FIT, project, run_id=coming.pk)
    plan_embedding(state, awaited)
    if not inherits and (covered or not project.document_count):
        in_runs = {pk for run in (state.current, state.coming) if run for pk in run.shard_ids}
        project.shards.filter(retired=True).exclude(pk__in=in_runs).delete()


def is_hopeless(state: TrainingState, run: Run) -> bool:
    """Whether it could never be published."""
    if not state.has_labels(run) or not state.has_vectors_for(run):
        return True
    if run.revision != state.project.revision and jobs_of_run(run).filter(state__in=STOPPED).exists():
        return True  # What changed may be the cure, so the next run need not wait for a retry.
    is_stuck = run.fitted_on is not None and not knows_everything(run, state.catalog)
    return is_stuck and not state.to_score(run) and not state.can_publish(run)


def is_due(state: TrainingState, *, retrain: bool) -> bool:
    project, run = state.project, state.current
    return bool(state.catalog.labels) and (
        retrain
        or run is None
        or run.fitted_on is None
        or not knows_everything(run, state.catalog)
        or (run.revision, run.embedding_model) != (project.revision, state.embedding_model)
        or not state.has_vectors_for(run)
        or state.has_new_vectors
    )


def start_run(state: TrainingState, project: Project) -> Run:
    model = state.embedding_model
    return project.runs.create(
        revision=project.revision,
        shard_ids=[shard.pk for shard in state.shards],
        label_ids=list(state.catalog.labels),
        source_ids=source_ids(project),
        document_count=state.size,
        example_count=project.example_count,
        encoder=state.ranking.encoder if model else "",
        embedding_model=model,
        embedded=state.embedded if model and not state.waits_for_vectors else None,
    )


def plan_embedding(state: TrainingState, awaited: set[StoredShard]) -> None:
    """The others only once the queue is open, so that embedding never slows the first ranking."""
    project = state.project
    for shard in awaited:
        project.jobs.filter(kind=EMBED.name, arguments__shard_id=shard.pk).delete()
        ensure(EMBED_NOW, project, shard_id=shard.pk)
    if encoders.is_choice_due(project, state.ranking):
        ensure(LOAD_ENCODER, project)
        project.jobs.filter(kind=LOAD_ENCODER.name, due_at__gt=timezone.now()).update(due_at=timezone.now())
    elif state.current and state.wanted_embeddings and state.ranking.can_embed:
        ensure_each(EMBED, project, [{"shard_id": s.pk} for s in state.to_embed if s not in awaited])


def rebuild(project: Project, damaged: str) -> None:
    """Make again only what is damaged or gone, as embeddings take hours."""
    whole = set(artefacts.stored_names(project.pk)) - {damaged}
    for shard in project.shards.all():
        shard.featurized &= {f"shard-{shard.pk}-index", f"shard-{shard.pk}-features"} <= whole
        if f"shard-{shard.pk}-vectors" not in whole:
            shard.embedded, shard.answers_embedded = 0, False
        shard.save(update_fields=["featurized", "embedded", "answers_embedded"])
    start_afresh(project)


def step(handler: Callable[..., None]) -> Callable[..., None]:
    """A job of the pipeline. If its input has gone, the next refresh plans again from what there is."""

    @wraps(handler)
    def guarded(attempt: Attempt, **arguments: Any) -> None:
        try:
            handler(attempt, **arguments)
        except (StoredShard.DoesNotExist, Run.DoesNotExist, artefacts.ArtefactMissing) as gone:
            with attempt.finishing() as project:
                if isinstance(gone, artefacts.ArtefactMissing) and artefacts.in_use(project, [str(gone)]):
                    rebuild(project, str(gone))
                enqueue(REFRESH, project)

    return guarded
