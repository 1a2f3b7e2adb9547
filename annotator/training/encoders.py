"""Which encoder a project has: the operator's list, the lead's choice, and the job that loads it."""

from functools import lru_cache

from django.conf import settings
from django.db.models.functions import Left

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import LOAD_ENCODER, REFRESH
from annotator.jobs.queue import enqueue
from annotator.training.models import Ranking, Run, ranking_of
from annotator.training.requests import OUTGROWN
from corpus.models import Document, Project
from corpus.projects import documents_of
from ranking.embeddings import Embedder, choice

FIRST_WAIT, LONGEST_WAIT = 10, 600  # Seconds before an encoder that failed to load is tried again.

load_embedder = lru_cache(maxsize=2)(Embedder)


def embedder_of(run: Run) -> Embedder:
    """Raises EmbeddingsUnavailable."""
    return load_embedder(run.encoder, run.embedding_model)


def offered() -> list[str]:
    """Those that a lead may choose."""
    if settings.EMBEDDINGS.lower() == "off":
        return []
    return settings.ENCODERS or ([] if settings.EMBEDDINGS else list(choice.REVISIONS))


def asked_for(project: Project) -> str | None:
    """An encoder's name or folder, "" for the one that suits its texts, or None for none."""
    if settings.EMBEDDINGS.lower() == "off" or not project.uses_embeddings or project.learner != "auto":
        return None
    return project.encoder if project.encoder in offered() else settings.EMBEDDINGS


def is_choice_due(project: Project, ranking: Ranking) -> bool:
    asked, counts = asked_for(project), (project.document_count, ranking.chosen_among)
    if asked is None or not project.document_count:
        return False
    return asked != ranking.asked_for or (not asked and max(counts) > OUTGROWN * min(counts))


def note_failure(project: Project, problem: str) -> None:
    """The vectors that there are still serve. Call this under the project's lock."""
    failures = ranking_of(project).failures
    Ranking.objects.filter(project=project).update(embedding_problem=problem, failures=failures + 1)
    enqueue(LOAD_ENCODER, project, delay=min(FIRST_WAIT * 1.5 ** min(failures, 20), LONGEST_WAIT))


def load_encoder(attempt: Attempt) -> None:
    """Choose, and fetch if need be. It is a job of its own, so that no order waits for a download."""
    asked, count = asked_for(attempt.project), attempt.project.document_count
    if asked is None:
        # No retry follows, so the choice is made again if embeddings are wanted again.
        Ranking.objects.filter(project=attempt.project).update(asked_for=None)
        return
    locations = [asked] if asked else choice.suited(sample_of(attempt.project), count)
    found = choice.load_first(locations)
    with attempt.finishing() as project:
        ranking, embedder = Ranking.objects.get_or_create(project=project)[0], found.embedder
        ranking.asked_for, ranking.chosen_among, ranking.embedding_problem = asked, count, ""
        if found.problem and locations[0] in (ranking.encoder, ranking.encoder.partition("@")[0]):
            ranking.can_embed = False  # Hours of its vectors are not given up for a stand-in.
        else:
            ranking.can_embed = embedder is not None
            ranking.encoder, ranking.embedding_model = (
                (embedder.location, embedder.fingerprint) if embedder else ("", "")
            )
        ranking.failures *= bool(found.problem)
        ranking.save()
        if found.problem:
            note_failure(project, found.problem)
        enqueue(REFRESH, project)


def sample_of(project: Project) -> list[str]:
    ids = list(documents_of(project).order_by("pk").values_list("pk", flat=True))
    wanted = Document.objects.filter(pk__in=[ids[row] for row in choice.sampled(len(ids))])
    return list(wanted.values_list(Left("text", choice.OPENING), flat=True))
