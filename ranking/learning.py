"""Learning from the answers, and scoring documents with what was learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.arrays import CELLS_AT_ONCE, firsts, slices
from ranking.auto.effects import Effects
from ranking.auto.learner import AutoScorer, learn
from ranking.auto.stand_ins import TEACHERS, StandIns
from ranking.problem import Answers, Method, Scheme
from ranking.published.training import TalkScorer, learn_as_published
from ranking.scores import KEPT, Scores, affordable
from ranking.screening import learner as screening
from ranking.shards import Shard, gather

ROWS_AT_ONCE = 2_000
CELLS_FOR_COLUMNS = 2_000_000  # Answers times labels that the columns' effects are learnt from.
ANSWERS_A_LESSON = 10


@dataclass(frozen=True, eq=False)
class Fit:
    """`scorer` gives probabilities for new documents; `held_out` has those of the `rows` learnt from.

    `stand_ins` guess the vectors that are yet to come, and `effects` add what the columns say.
    """

    scorer: AutoScorer | TalkScorer | screening.Finder
    rows: np.ndarray
    held_out: Scores
    most_kept: int = KEPT
    stand_ins: StandIns | None = None
    effects: Effects | None = None

    def probabilities(self, shard: Shard) -> np.ndarray:
        """For documents that were not learnt from, (documents, labels)."""
        p = self.scorer.probabilities(self.stand_ins.fill(shard) if self.stand_ins else shard)
        return self.effects.revise(p, shard.columns) if self.effects and shard.columns is not None else p


def fit(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    method: Method,
    *,
    label_embeddings: np.ndarray | None = None,
    copies: np.ndarray | None = None,
    embedded: np.ndarray | None = None,
    columns: np.ndarray | None = None,
    progress: Callable[[float], object] | None = None,
) -> Fit:
    """Learns from any number of answers, none included. `shards` may load lazily.

    `copies` gives each row the row that stands for its duplicates, and no held-out probability has seen
    its own group. `embedded` says which rows have their vectors, if some may not. `columns` are those of
    all the shards. `progress` is called with the fraction done.
    """
    if method.learner != "auto":
        if not method.learns_from_reviews(answers.examples):
            answers = answers.only(np.arange(len(answers.rows)) < answers.examples)
        published, held_out = learn_as_published(shards, answers, scheme, method, copies, progress or float)
        return Fit(published, answers.rows, held_out)
    copies = np.arange(sum(map(len, shards))) if copies is None else copies
    stand_ins = None
    if embedded is not None:
        rows = np.random.default_rng(method.seed).permutation(np.flatnonzero(embedded))
        stand_ins = StandIns.fit(gather(shards, rows[:TEACHERS]))
    if method.recall:
        found = screening.learn(shards, answers, scheme, label_embeddings, copies, stand_ins)
        return Fit(*found, stand_ins=stand_ins)
    learnt = learn(shards, answers, scheme, method, label_embeddings, copies, progress or float, stand_ins)
    model = Fit(*learnt, affordable(len(copies)), stand_ins)
    return model if columns is None else _with_effects(model, columns, answers, scheme, copies)


def _with_effects(
    model: Fit, columns: np.ndarray, answers: Answers, scheme: Scheme, copies: np.ndarray
) -> Fit:
    taught = firsts(copies[answers.rows])[-CELLS_FOR_COLUMNS // len(scheme.names) :]
    rows, order = answers.rows[taught], np.argsort(model.rows)
    p = model.held_out.dense(order[model.rows.searchsorted(rows, sorter=order)])
    found = Effects.fit(p, columns[rows], answers.labels[taught], answers.known[taught], scheme)
    if found is None:
        return model
    (effects, p), place = found, np.full(len(copies), -1)
    place[copies[rows]] = np.arange(len(rows))

    def held_out(some: slice) -> np.ndarray:
        revised = effects.revise(model.held_out.dense(some), columns[model.rows[some]])
        own = place[copies[model.rows[some]]]
        revised[own >= 0] = p[own[own >= 0]]
        return revised

    return replace(
        model, held_out=Scores.by_rows(held_out, model.held_out.shape, model.most_kept), effects=effects
    )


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


def score(model: Fit, shard: Shard, first_row: int = 0) -> Scores:
    """Probabilities for a shard that starts at `first_row`: held-out ones where the model saw the answer."""
    label_count = model.held_out.shape[1]
    seen = np.flatnonzero((model.rows >= first_row) & (model.rows < first_row + len(shard)))
    answered = model.rows[seen] - first_row
    fresh = np.setdiff1d(np.arange(len(shard)), answered)
    step = min(ROWS_AT_ONCE, CELLS_AT_ONCE // max(label_count, 1) + 1)
    parts = [model.held_out[seen]]
    for some in slices(len(fresh), step):
        parts.append(Scores.of(model.probabilities(shard[fresh[some]]), model.most_kept))
    return Scores.concatenate(parts)[np.argsort(np.concatenate([answered, fresh]))]


def need_of_vectors(scores: Scores, average: str) -> np.ndarray:
    """How much an embedding may do for each document: its doubt. For macro, rare labels count more."""
    totals = scores.totals()
    return scores.variances() @ (1 / (totals + 1) if average == "macro" else np.ones_like(totals))
