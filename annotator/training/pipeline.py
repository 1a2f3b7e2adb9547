"""The jobs of training: read each shard, embed it, fit once, score each shard, and refresh."""

import time
from contextlib import suppress

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import EMBED, EMBED_NOW, KINDS, REFRESH, SCORE
from annotator.jobs.models import ACTIVE
from annotator.jobs.queue import STOPPED, enqueue
from annotator.purposes.lookup import purpose_of
from annotator.training import artefacts, encoders, planning, shards
from annotator.training.assessment import assess
from annotator.training.care import measure_care
from annotator.training.inputs import LazyShards, RunInputs
from annotator.training.models import Ranking, Run, StoredShard, live_shards
from annotator.training.planning import TrainingState, is_ready, step
from annotator.training.publishing import publish
from ranking import learning
from ranking.distilling import distil
from ranking.embeddings import EmbeddingsUnavailable
from ranking.shards import Shard

# Embedding goes in slices, so that it resumes where it stopped and projects take turns.
SLICE_SECONDS = 10.0
SECONDS_IN_A_REFRESH = 1.0


@step
def refresh(attempt: Attempt) -> None:
    """Take in newcomers, publish from stored probabilities, and plan what comes next."""
    Ranking.objects.get_or_create(project=attempt.project)
    shards.cut_newcomers(attempt)
    measure_care(attempt)
    state, retrain = TrainingState(attempt.project), False
    for shard in state.shards:
        if not shard.featurized and shard.size <= planning.FEW:
            shards.read_texts(attempt, shard)
    for run in state.usable_runs:
        score_a_few(attempt, state, run)
        if state.can_publish(run):
            retrain = publish(attempt, run, state.scored(run))
            break
    state = TrainingState(attempt.project)
    busy = attempt.project.jobs.filter(kind__in=[EMBED_NOW.name, SCORE.name], state__in=ACTIVE)
    in_hand = [job.arguments["shard_id"] for job in busy] + (state.coming.shard_ids if state.coming else [])
    if parts := shards.worth_merging(state.shards, state.usable_runs, in_hand):
        shards.merge(attempt, parts, state.usable_runs)
    with attempt.writing() as project:
        planning.plan(project, attempt.project, retrain=retrain)
        project.jobs.filter(kind=REFRESH.name, state__in=STOPPED).delete()
    artefacts.discard_unused(project)


def score_a_few(attempt: Attempt, state: TrainingState, run: Run) -> None:
    deadline = time.monotonic() + SECONDS_IN_A_REFRESH
    for shard in state.to_score(run):
        if shard.size > planning.FEW or time.monotonic() > deadline:
            return
        if run.embedding_model and shard.embedded < shard.size and not is_being_embedded(shard):
            shards.embed(attempt, shard, SECONDS_IN_A_REFRESH)
        if not is_ready(shard, run):
            return
        score_with_stored_model(attempt, run, state.shards[: state.shards.index(shard) + 1])


def is_being_embedded(shard: StoredShard) -> bool:
    return shard.project.jobs.filter(
        kind__in=[EMBED.name, EMBED_NOW.name], state__in=ACTIVE, arguments__shard_id=shard.pk
    ).exists()


@step
def featurize_shard(attempt: Attempt, shard_id: int) -> None:
    shards.read_texts(attempt, StoredShard.objects.get(pk=shard_id, retired=False))
    with attempt.finishing() as project:
        enqueue(REFRESH, project)


@step
def embed_shard(attempt: Attempt, shard_id: int) -> None:
    shard = StoredShard.objects.get(pk=shard_id, retired=False)
    had_answers, is_wanted = shard.answers_embedded, TrainingState(attempt.project).wanted_embeddings
    has_more = is_wanted and shards.embed(attempt, shard, SLICE_SECONDS) and shard.embedded < shard.size
    with attempt.finishing() as project:
        state = TrainingState(project)
        goes_on = has_more and (attempt.job.kind == EMBED_NOW.name or shard in state.to_embed)
        if goes_on:
            enqueue(KINDS[attempt.job.kind], project, shard_id=shard_id)
        if not goes_on or had_answers != shard.answers_embedded or state.has_new_vectors:
            enqueue(REFRESH, project)


@step
def fit_run(attempt: Attempt, run_id: int) -> None:
    inputs = RunInputs.as_fitted(Run.objects.get(pk=run_id))
    run, contents, names = inputs.run, LazyShards(inputs), None
    answers = inputs.queue.taught(inputs, inputs.answers())
    if run.embedding_model:
        with suppress(EmbeddingsUnavailable):  # The documents' vectors still serve.
            names = encoders.embedder_of(run).embed_labels(inputs.scheme)
    by_text = shards.group_duplicates(attempt, inputs.shard_rows, inputs.index)
    model = learning.fit(
        contents,
        # A published method keeps to the examples and the reviews, as it was described.
        learning.with_bulk(answers, inputs.bulk()) if inputs.method.learner == "auto" else answers,
        inputs.scheme,
        inputs.method,
        label_embeddings=names,
        copies=purpose_of(run.project).duplicates.as_learnt(inputs, by_text),
        embedded=inputs.embedded(),
        columns=inputs.index.columns,
        progress=attempt.report,
    )
    artefacts.store(run.project_id, f"run-{run_id}-model", model)
    # A small corpus is scored sooner here than it could be handed to other workers.
    scored = inputs.shard_rows if run.document_count <= 2 * shards.SHARD_SIZE else []
    for shard, content in zip(scored, contents, strict=False):
        store_scores(inputs, model, shard, content)
    with attempt.finishing() as project:
        shards.mark_scored(run, scored)
        Run.objects.filter(pk=run_id).update(fitted_on=len(answers.rows))
        enqueue(REFRESH, project)


@step
def score_shard(attempt: Attempt, run_id: int, shard_id: int) -> None:
    run = Run.objects.get(pk=run_id, fitted_on__isnull=False)
    shard, live = StoredShard.objects.get(pk=shard_id), live_shards(attempt.project)
    if shard not in live:
        raise StoredShard.DoesNotExist
    score_with_stored_model(attempt, run, live[: live.index(shard) + 1])
    with attempt.finishing() as project:
        # A first ranking needs every shard, and a refresh of many is too slow to repeat for each.
        state, run = TrainingState(project), Run.objects.get(pk=run_id)
        if run == state.current or not state.to_score(run) or state.can_publish(run):
            enqueue(REFRESH, project)


@step
def distil_run(attempt: Attempt) -> None:
    """If no run can serve, the next to be published asks for this again."""
    state = TrainingState(attempt.project)
    if not (run := state.current) or run not in state.usable_runs:
        return
    assessment = assess(run, state.scored(run), attempt.project.revision)
    inputs, embedder = assessment.inputs, encoders.embedder_of(run) if run.embedding_model else None
    model = distil(LazyShards(inputs), assessment.standing, embedder, inputs.embedded())
    artefacts.store(run.project_id, f"saved-{run.pk}", model)
    with attempt.finishing() as project:
        Ranking.objects.filter(project=project).update(model_run=run.pk)


def score_with_stored_model(attempt: Attempt, run: Run, leading: list[StoredShard]) -> None:
    """Score the last of the `leading` shards."""
    inputs, shard = RunInputs(run, leading), leading[-1]
    if not shard.grouped:
        shards.group_duplicates(attempt, leading, inputs.index)
    model = artefacts.remembered(attempt.project, f"run-{run.pk}-model", learning.Fit)
    store_scores(inputs, model, shard, inputs.load_shard(shard))
    with attempt.writing():
        shards.mark_scored(run, [shard])


def store_scores(inputs: RunInputs, model: learning.Fit, shard: StoredShard, content: Shard) -> None:
    first_row = sum(each.size for each in inputs.shard_rows if each.first_id < shard.first_id)
    scored = shards.ScoredRows(learning.score(model, content, first_row), content.sources)
    shards.store_scores(inputs.run, shard, scored)
