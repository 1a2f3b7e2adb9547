"""Where a project stands now: its stored probabilities and today's reviews, through the engine's refresh."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache

from django.utils import timezone

from annotator.quality.costs.pricing import CostTerms, costs_of
from annotator.training import artefacts
from annotator.training.history import History, read_history
from annotator.training.inputs import RunInputs
from annotator.training.models import Run, StoredShard, is_current, ranking_of
from annotator.training.planning import TrainingState
from annotator.training.requests import request_refresh
from annotator.training.shards import ScoredRows, scores_of
from corpus.errors import Refusal
from corpus.models import Project
from ranking.estimates import Quality
from ranking.history import KeptLabels
from ranking.joint.routing import Routing, route
from ranking.problem import Answers, retrain_due
from ranking.refreshing import Costing, DocumentFacts, Handling, Overview, refresh
from ranking.standing import Standing


@dataclass(frozen=True)
class Assessment:
    """`inputs` turns the overview's rows and columns into documents and labels, and back."""

    inputs: RunInputs
    overview: Overview
    terms: CostTerms | None
    history: History  # As it was before this refresh.
    aim: str

    @property
    def standing(self) -> Standing:
        return self.overview.standing

    @cached_property
    def taught(self) -> Answers:
        return self.inputs.queue.taught(self.inputs, self.standing.answers)

    @property
    def is_retrain_due(self) -> bool:
        method, fitted_on = self.inputs.method, self.inputs.run.fitted_on or 0
        learns = method.learns_from_reviews(self.taught.examples)
        return learns and retrain_due(fitted_on, len(self.taught.rows), method)

    @property
    def has_to_unlearn(self) -> bool:
        """Whether the model was fitted on many answers that no longer count."""
        return self.is_retrain_due and (self.inputs.run.fitted_on or 0) > len(self.taught.rows)

    @property
    def routing(self) -> Routing | None:
        """Set when the queue serves only the reviews that pay. One that measures must reach them all."""
        return self.overview.routing if self.serves_profit else None

    @property
    def serves_profit(self) -> bool:
        return bool(self.terms and self.terms.optimises_profit and self.aim == "labels")

    @cached_property
    def quality(self) -> Quality | None:
        return self.overview.quality()


def assess(run: Run, shards: list[StoredShard], revision: int) -> Assessment:
    """For workers: its time grows with the corpus."""
    inputs, scored = load_run(run.pk, run.created_at, tuple(shards), revision)
    project = inputs.project
    terms = costs_of(project, inputs.catalog)
    # Before the answers, so that a spot check which is saved meanwhile is among the one or the other.
    leased = list(project.leases.filter(expires_at__gte=timezone.now()).values_list("document", flat=True))
    leased += project.assignments.values_list("document", flat=True)
    skipped = inputs.rows_of(project.skips.values_list("document", flat=True).distinct())
    history, shown = read_history(project), None
    with suppress(artefacts.ArtefactMissing):  # Without it, the model's view replaces what was suggested.
        shown = artefacts.fetch(project.pk, f"suggestions-{ranking_of(project).serial}-shown", KeptLabels)
    for_stop, aim = inputs.queue.stop_facts(inputs), inputs.queue.aim(project)
    answers = inputs.answers()
    overview = refresh(
        scored.scores,
        answers,
        inputs.scheme,
        inputs.method,
        aim=aim,
        documents=DocumentFacts(inputs.keys, inputs.copies, scored.sources),
        handling=Handling(
            leased=inputs.rows_of(leased),
            skipped=skipped,
            delivered=list(history.delivered.values()),
            bulk=inputs.bulk() if project.bulk_acts.exists() else None,
            hasty=inputs.hasty(answers),
            stop=for_stop,
        ),
        costing=Costing(terms.costs, inputs.index.lengths, terms.optimises_profit) if terms else None,
        first=history.first,
        journal=history.journal,
        shown=shown,
    )
    if terms and overview.routing and len(overview.standing.bulk):  # Unread, so their review may pay too.
        unread = overview.routing.standing.with_bulk_waiting()
        overview = replace(overview, routing=route(unread, terms.costs, inputs.index.lengths))
    return Assessment(inputs, overview, terms, history, aim)


def current_assessment(project: Project) -> Assessment | None:
    """Of every document, under today's labels and method; else None, with a refresh on its way."""
    state = TrainingState(project)
    run = state.current
    if run and run in state.usable_runs and is_current(project):
        with suppress(artefacts.ArtefactMissing, Run.DoesNotExist):
            return assess(run, state.scored(run), project.revision)
    request_refresh(project)
    return None


def assess_project(project: Project) -> Assessment:
    if assessment := current_assessment(project):
        return assessment
    raise Refusal("The model is still being trained. Try again when it is ready.")


@lru_cache(maxsize=3)
def load_run(
    run_id: int, created_at: datetime, shards: tuple[StoredShard, ...], revision: int
) -> tuple[RunInputs, ScoredRows]:
    """The time is in the key as a restored database may use an id again; the revision, as examples change."""
    run = Run.objects.get(pk=run_id)
    return RunInputs(run, shards), scores_of(run, shards)
