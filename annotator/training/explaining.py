"""What the review screen shows beside a suggestion: telling words, and similar labelled documents."""

import json

from annotator.jobs.attempts import Attempt
from annotator.training.inputs import LazyShards, RunInputs
from annotator.training.models import LabelWords, Neighbours
from annotator.training.planning import TrainingState, step
from corpus.tables import insert
from ranking.keywords import LEARNT_CHARACTERS, keyword_sample, learn_keywords
from ranking.similar import most_similar


@step
def explain(attempt: Attempt) -> None:
    state = TrainingState(attempt.project)
    if not (run := state.current) or run not in state.usable_runs:
        return
    inputs = RunInputs.as_fitted(run)
    answers, ids = inputs.answers(), inputs.document_ids

    sample = keyword_sample(answers)
    texts = inputs.texts_of(answers.rows[sample], LEARNT_CHARACTERS)
    words = learn_keywords(texts, answers.labels[sample], inputs.scheme, answers.known[sample])

    head = inputs.rows_of(attempt.project.queue.values_list("pk", flat=True))
    similar = most_similar(LazyShards(inputs), head, answers.rows) if len(head) and texts else []

    # In the database's terms already, as every save waits while they are stored.
    tables = list(zip(run.label_ids, map(json.dumps, words), strict=True))
    neighbours = [
        (run.project_id, pk, json.dumps([int(ids[row]) for row, _ in found]))
        for pk, found in zip(ids[head].tolist(), similar, strict=False)
    ]
    with attempt.finishing() as project:
        if project.revision != run.revision and run not in TrainingState(project).usable_runs:
            return
        LabelWords.objects.filter(label__project=project).delete()
        insert(LabelWords, ("label", "weights"), tables)
        Neighbours.objects.filter(project=project).delete()
        insert(Neighbours, ("project", "document", "document_ids"), neighbours)
