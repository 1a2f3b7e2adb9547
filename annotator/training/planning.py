"""Deciding what a project's training needs next, from its state alone, so that any step can be repeated."""

from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from typing import Any

from annotator.jobs.attempts import Attempt
from annotator.jobs.queue import STOPPED, enqueue, ensure, ensure_each
from annotator.training import artefacts
from annotator.training.models import Run, StoredShard, live_shards, ranking_of
from annotator.training.requests import drop_run, jobs_of_run, knows_everything, source_ids, start_afresh
from annotator.training.shards import configured_embeddings
from annotator.training.tasks import EMBED, EMBED_NOW, FEATURIZE, FIT, REFRESH, SCORE
from corpus.catalog import Catalog
from corpus.models import Project

FEW = 250  # Documents that a refresh takes in by itself, sooner than it could hand them to a job.
# A model that had embeddings waits for this many new ones, instead of being replaced by a weaker one.
WORTH_WAITING_FOR = 2_000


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
        """The model's name, or "" for none."""
        wanted = self.project.uses_embeddings and self.project.learner == "auto"
        return configured_embeddings() if wanted else ""

    @property
    def embedding_model(self) -> str:
        """The one to train and score with today: none while too many documents lack their vectors."""
        model, size = self.wanted_embeddings, self.size
        missing = size - sum(shard.embedded for shard in self.shards if shard.embedding_model == model)
        had_them = any(run == self.current and run.embedding_model == model for run in self.usable_runs)
        patience = WORTH_WAITING_FOR if had_them else min(FEW, size // 2)
        return model if missing <= (0 if self.ranking.embedding_problem else patience) else ""

    def scored(self, run: Run) -> list[StoredShard]:
        """The shards up to the first that it has not scored."""
        return list(takewhile(lambda shard: shard.pk in run.scored_shard_ids, self.shards))

    def to_score(self, run: Run) -> list[StoredShard]:
        """Those that it has yet to score, up to the first that has not been read."""
        if run.embedding_model not in ("", self.embedding_model):
            return []
        takes_more = knows_everything(run, self.catalog)
        read = takewhile(lambda s: s.featurized and (takes_more or s.pk in run.shard_ids), self.shards)
        return [shard for shard in read if shard.pk not in run.scored_shard_ids]

    def can_publish(self, run: Run) -> bool:
        """No document that had a suggestion may lose it."""
        count = sum(shard.size for shard in self.scored(run))
        return count >= max(run.document_count, self.ranking.document_count, 1)


def is_ready(shard: StoredShard, run: Run) -> bool:
    return shard.featurized and (not run.embedding_model or shard.embedded == shard.size)


def plan(project: Project, as_cut: Project, *, retrain: bool) -> None:
    """Queue the jobs that can start now. Call this under the project's lock.

    `as_cut` is the project's row from before its shards were cut. In a stream it is never the latest.
    """
    # Vectors from another model than today's cannot be mixed with its own, and are computed again.
    if model := configured_embeddings():
        foreign = project.shards.exclude(embedding_model=model)
        foreign.update(embedded=0, embedding_model=model)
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
    if not state.has_labels(run) or run.embedding_model not in ("", state.embedding_model):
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
    )


def start_run(state: TrainingState, project: Project) -> Run:
    return project.runs.create(
        revision=project.revision,
        shard_ids=[shard.pk for shard in state.shards],
        label_ids=list(state.catalog.labels),
        source_ids=source_ids(project),
        document_count=state.size,
        example_count=project.example_count,
        embedding_model=state.embedding_model,
    )


def plan_embedding(state: TrainingState, awaited: set[StoredShard]) -> None:
    """The others only once the queue is open, so that embedding never slows the first ranking."""
    project = state.project
    for shard in awaited:
        project.jobs.filter(kind=EMBED.name, arguments__shard_id=shard.pk).delete()
        ensure(EMBED_NOW, project, shard_id=shard.pk)
    if state.current and state.wanted_embeddings and not state.ranking.embedding_problem:
        lacking = [s for s in state.shards if s.featurized and s.embedded < s.size and s not in awaited]
        ensure_each(EMBED, project, [{"shard_id": shard.pk} for shard in lacking])


def rebuild(project: Project, damaged: str) -> None:
    """Make again only what is damaged or gone, as embeddings take hours."""
    whole = set(artefacts.stored_names(project.pk)) - {damaged}
    for shard in project.shards.all():
        shard.featurized &= {f"shard-{shard.pk}-index", f"shard-{shard.pk}-features"} <= whole
        shard.embedded *= f"shard-{shard.pk}-vectors" in whole
        shard.save(update_fields=["featurized", "embedded"])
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
