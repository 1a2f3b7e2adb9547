"""Choosing an errand's next documents, from a model that has learnt from the answers so far."""

import numpy as np

from annotator.jobs.kinds import EMBED_NOW, FEATURIZE, FIT, REFRESH, SCORE
from annotator.jobs.queue import STOPPED
from annotator.llm.models import Errand, Question
from annotator.llm.prompts import EXAMPLES
from annotator.training import artefacts
from annotator.training.assessment import Assessment, assess
from annotator.training.inputs import LazyShards
from annotator.training.models import Run
from annotator.training.planning import TrainingState
from annotator.training.requests import request_refresh
from annotator.visibility import hidden_documents
from corpus.errors import Refusal
from corpus.models import SourceAnswer
from ranking.asking import round_size, worth_asking, worth_checking
from ranking.estimates.scoring import own_view
from ranking.similar import most_similar

TRAINING = [kind.name for kind in (REFRESH, FEATURIZE, EMBED_NOW, FIT, SCORE)]


def next_round(errand: Errand) -> list[Question] | None:
    """Not saved yet. None while the model is being trained, and empty if no document is left."""
    project, state = errand.project, TrainingState(errand.project)
    if not project.waiting_count:
        return []
    if (run := state.current) and run in state.usable_runs and run.revision >= errand.revision:
        try:
            return choose(errand, assess(run, state.scored(run), project.revision))
        except (artefacts.ArtefactMissing, Run.DoesNotExist):
            pass  # Another run has just taken its place, or the refresh will make it again.
    if project.jobs.filter(kind__in=TRAINING, state__in=STOPPED).exists():
        raise Refusal("Our own model chooses the documents to ask about, and its training has stopped.")
    if not project.jobs.filter(kind__in=TRAINING, finished_at=None).exists():
        request_refresh(project)
    return None


def choose(errand: Errand, assessment: Assessment) -> list[Question]:
    project, inputs, standing = errand.project, assessment.inputs, assessment.standing
    answers = SourceAnswer.objects.filter(source__project=project, source__name=errand.model)
    unusable = Question.objects.filter(
        errand__project=project, errand__model=errand.model, state=Question.State.UNUSABLE
    )
    told = list(answers.values_list("document", flat=True))
    closed = [
        *told,
        *errand.questions.values_list("document", flat=True),
        *hidden_documents(project).values_list("pk", flat=True),
    ]
    # No answer would change a label that was delivered, and a text that was refused is likely to be again.
    last = list(unusable.values_list("document", flat=True))
    for held in assessment.history.delivered.values():
        last += held.document_ids.tolist()
    rows = worth_asking(standing, inputs.rows_of(closed), inputs.rows_of(last))
    coming = 0 if errand.planned else min(errand.cap, len(rows))
    checks = worth_checking(standing, inputs.rows_of(told), inputs.rows_of(closed + last), coming)
    rows = np.concatenate([checks, rows])
    rows = rows[: round_size(errand.cap, errand.planned, len(rows))]

    ids, labelled = inputs.document_ids, standing.answers.rows[standing.counts_once]
    similar: list[list[tuple[int, float]]] = [[]] * len(rows)
    if len(rows) and len(labelled):
        similar = most_similar(LazyShards(inputs), rows, labelled, 2 * EXAMPLES)  # Some may not be usable.
    ours = own_view(standing)[rows].tolil().rows
    return [
        Question(
            errand=errand,
            document_id=int(ids[row]),
            similar_ids=[int(ids[other]) for other, _ in near],
            before=inputs.decode(np.array(ours[at], int)),
            is_check=at < len(checks),
        )
        for at, (row, near) in enumerate(zip(rows, similar, strict=True))
    ]
