"""Learning from the answers, and scoring documents with what was learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ranking.auto.learner import AutoScorer, learn
from ranking.problem import Answers, Method, Scheme
from ranking.published.training import TalkScorer, learn_as_published
from ranking.scores import KEPT, Scores, affordable
from ranking.shards import Shard

CELLS_AT_ONCE = 200_000
ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Model:
    """`scorer` gives probabilities for new documents; `held_out` has those of the `rows` learnt from."""

    scorer: AutoScorer | TalkScorer
    rows: np.ndarray
    held_out: Scores
    most_kept: int = KEPT


def fit(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    method: Method,
    *,
    label_embeddings: np.ndarray | None = None,
    copies: np.ndarray | None = None,
    progress: Callable[[float], object] | None = None,
) -> Model:
    """Learns from any number of answers, none included. `shards` may load lazily.

    `copies` gives each row the row that stands for its duplicates, and no held-out probability has seen
    its own group. `progress` is called with the fraction done.
    """
    if method.learner != "auto":
        taught = slice(None if method.learns_from_reviews(answers.examples) else answers.examples)
        answers = Answers(
            answers.rows[taught], answers.labels[taught], answers.examples, answers.known[taught]
        )
        published, held_out = learn_as_published(shards, answers, scheme, method, copies, progress or float)
        return Model(published, answers.rows, held_out)
    copies = np.arange(sum(map(len, shards))) if copies is None else copies
    learnt = learn(shards, answers, scheme, method, label_embeddings, copies, progress or float)
    return Model(*learnt, affordable(len(copies)))


def score(model: Model, shard: Shard, first_row: int = 0) -> Scores:
    """Probabilities for a shard that starts at `first_row`: held-out ones where the model saw the answer."""
    label_count = model.held_out.shape[1]
    seen = np.flatnonzero((model.rows >= first_row) & (model.rows < first_row + len(shard)))
    answered = model.rows[seen] - first_row
    fresh = np.setdiff1d(np.arange(len(shard)), answered)
    step = min(ROWS_AT_ONCE, CELLS_AT_ONCE // max(label_count, 1) + 1)
    parts = [model.held_out[seen]]
    for start in range(0, len(fresh), step):
        p = model.scorer.probabilities(shard[fresh[start : start + step]])
        parts.append(Scores.of(p, most=model.most_kept))
    return Scores.concatenate(parts)[np.argsort(np.concatenate([answered, fresh]))]


def retrain_due(fitted_on: int, labelled: int) -> bool:
    """Whether a model fitted on `fitted_on` answers is stale now that there are `labelled`.

    A small model is quick to fit and learns most from each answer, so it waits for fewer: ten up to about
    800 answers, and 3.5% more from 2,500.
    """
    wait = min(fitted_on**2 / 70_000, 0.035 * fitted_on)
    return abs(labelled - fitted_on) >= max(wait, min(10, fitted_on // 2 + 1))
