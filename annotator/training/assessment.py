"""Where a project stands now: its stored probabilities and today's reviews, through the engine's refresh."""

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from zipfile import BadZipFile

from django.utils import timezone

from annotator.quality.costs.terms import CostTerms, costs_of
from annotator.training import artefacts
from annotator.training.inputs import RunInputs
from annotator.training.models import (
    Baseline,
    Run,
    SpotChecks,
    StoredShard,
    deliveries_of,
    is_current,
    ranking_of,
)
from annotator.training.planning import TrainingState
from annotator.training.requests import request_refresh
from annotator.training.screening import stop_inputs
from annotator.training.shards import ScoredRows, scores_of
from corpus.errors import Refusal
from corpus.models import Project
from ranking import storage
from ranking.history import FirstLabels, Journal, KeptLabels
from ranking.joint.routing import Routing
from ranking.refreshing import Overview, refresh
from ranking.standing import Standing
from ranking.suggestions import Suggestions


@dataclass(frozen=True)
class Assessment:
    """`inputs` turns the overview's rows and columns into documents and labels, and back."""

    inputs: RunInputs
    overview: Overview
    terms: CostTerms | None
    has_new_baseline: bool
    sources: tuple[Suggestions, ...]
    deliveries: dict[int, bytes]

    @property
    def standing(self) -> Standing:
        return self.overview.standing

    @property
    def suggests(self) -> bool:
        """Screening publishes chances and no suggestion, so that no guess can pass for an inclusion."""
        return not self.inputs.project.is_screening

    @property
    def routing(self) -> Routing | None:
        """Set when the project optimises profit. `standing` then has the suggestions and order for that."""
        return self.overview.routing if self.terms and self.terms.optimises_profit else None


def assess(run: Run, shards: list[StoredShard], revision: int) -> Assessment:
    """For workers: its time grows with the corpus."""
    inputs, scored = load_run(run.pk, run.created_at, tuple(shards), revision)
    project = inputs.project
    terms = costs_of(project, inputs.catalog)
    # Before the answers, so that a spot check which is saved meanwhile is among the one or the other.
    leased = list(project.leases.filter(expires_at__gte=timezone.now()).values_list("document", flat=True))
    leased += project.assignments.values_list("document", flat=True)
    skipped = inputs.rows_of(project.skips.values_list("document", flat=True).distinct())
    first = recall(FirstLabels, Baseline.objects.filter(project=project).values_list("labels", flat=True))
    shown, deliveries = None, deliveries_of(project)
    with suppress(artefacts.ArtefactMissing):
        shown = artefacts.fetch(project.pk, f"suggestions-{ranking_of(project).serial}-shown", KeptLabels)
    for_stop = stop_inputs(inputs)
    overview = refresh(
        scored.scores,
        inputs.answers(),
        inputs.scheme,
        inputs.method,
        keys=inputs.keys,
        first=first,
        shown=shown,
        delivered=[storage.load(KeptLabels, io.BytesIO(labels)) for labels in deliveries.values()],
        journal=recall(Journal, SpotChecks.objects.filter(project=project).values_list("journal", flat=True)),
        bulk=inputs.bulk() if inputs.project.bulk_count else None,
        copies=inputs.copies,
        sources=scored.sources,
        leased=inputs.rows_of(leased),
        skipped=skipped,
        costs=terms.costs if terms else None,
        lengths=inputs.index.lengths,
        for_profit=bool(terms and terms.optimises_profit),
        **for_stop,
    )
    return Assessment(inputs, overview, terms, overview.first is not first, scored.sources, deliveries)


def recall(kind: type[artefacts.T], stored: Iterable[bytes | memoryview]) -> artefacts.T | None:
    for content in stored:
        with suppress(BadZipFile, EOFError, ValueError):
            return storage.load(kind, io.BytesIO(content))
    return None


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
