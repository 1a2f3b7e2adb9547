"""What a model may learn from labels that were given in bulk."""

import numpy as np

from ranking.problem import Answers

ANSWERS_A_LESSON = 10


def with_bulk(answers: Answers, bulk: Answers) -> Answers:
    """The `answers`, led by some of the `bulk` rows as examples.

    A search's matches all have one label, and a model taught them all would see that label everywhere. So a
    label gets only as many as most other labels have, or as a tenth of the answers can outweigh.
    """
    bulk = bulk.only(~np.isin(bulk.rows, answers.rows))
    if not len(bulk.rows):
        return answers
    counts = answers.labels.sum(0) + bulk.labels.sum(0)
    if len(counts) == 1:  # Its rival is having no label.
        counts = np.append(counts, np.count_nonzero(~answers.labels))
    most = 1 + max(int(np.quantile(counts, 0.25, method="lower")), len(answers.rows) // ANSWERS_A_LESSON)
    shuffled, wanted = np.random.default_rng(0).permutation(len(bulk.rows)), np.zeros(len(bulk.rows), bool)
    for label in bulk.labels.T:
        wanted[shuffled[label[shuffled]][:most]] = True
    more = bulk.only(wanted)
    rows, labels = np.concatenate([more.rows, answers.rows]), np.concatenate([more.labels, answers.labels])
    known = np.concatenate([more.known, answers.known])
    return Answers(rows, labels, len(more.rows) + answers.examples, None if known.all() else known)
