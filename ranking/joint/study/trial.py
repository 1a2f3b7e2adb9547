"""Routers tried on documents whose true labels are known but were not learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ranking.features import featurize
from ranking.joint.costs import Costs
from ranking.joint.economics import Ledger
from ranking.joint.routing import Routing, for_profit, route
from ranking.joint.study.paper import Groups, is_hard, out_of_fold
from ranking.joint.tariff import Tariff
from ranking.published.learners import naive_bayes
from ranking.standing import Standing

# The discrimination rate at which the paper saw its sets change most.
RATE = 0.3


@dataclass(frozen=True, eq=False)
class Trial:
    """A standing without reviews or duplicate groups, whose rows are the examples and then the pool.

    `texts` has every row, and `truth` is bool (pool, labels).
    """

    standing: Standing
    texts: Sequence[str]
    truth: np.ndarray

    @property
    def example_labels(self) -> np.ndarray:
        return self.standing.answers.labels

    @cached_property
    def counts(self) -> csr_array:
        """Every row's word counts, over the words that occur."""
        words = featurize(self.texts).words
        seen, columns = np.unique(words.indices, return_inverse=True)
        parts = words.data.astype(np.float32), columns.astype(np.int32), words.indptr
        return csr_array(parts, (len(self.texts), len(seen)))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(text) for text in self.texts])

    def split(self, matrix: csr_array) -> tuple[csr_array, csr_array]:
        """The examples' rows and the pool's."""
        return matrix[: len(self.example_labels)], matrix[len(self.example_labels) :]

    def wrong_left(self, suggested: np.ndarray, sent: np.ndarray) -> int:
        """The wrong labels that stay when people correct the documents `sent` (positions or a mask)."""
        wrong = (suggested != self.truth).sum(1)
        return int(wrong.sum() - wrong[sent].sum())

    def true_ledger(self, routing: Routing, costs: Costs) -> Ledger:
        """What the routing's suggestions, and reviews of them, are really worth."""
        pool, tariff = self.standing.pool, Tariff(costs, self.standing.scheme)
        return Ledger.of(self.truth, routing.standing.labels(pool), self.lengths[pool], costs, tariff)


@dataclass(frozen=True, eq=False)
class PaperPair:
    """The paper's learner and routers on a trial.

    `hard_examples` is bool (examples, groups), from out-of-fold confusion. `margins` is (pool, groups).
    """

    suggested: np.ndarray
    hard_examples: np.ndarray
    margins: np.ndarray

    @classmethod
    def of(cls, trial: Trial, groups: Groups | None = None, folds: int = 10) -> "PaperPair":
        """Without `groups`, one router takes all labels as one group."""
        examples, pool = trial.split(trial.counts)
        labels = trial.example_labels
        held_out = out_of_fold(examples, labels, folds, trial.standing.method.seed)
        columns = [list(members) for members in (groups or {"": range(labels.shape[1])}).values()]
        hard = np.hstack(
            [is_hard(labels[:, c], held_out[:, c], [RATE], trial.standing.method.beta) for c in columns]
        )
        return cls(
            naive_bayes(examples, labels).margins(pool) > 0, hard, naive_bayes(examples, hard).margins(pool)
        )

    @property
    def sent(self) -> np.ndarray:
        """A person reads a whole document, so one that is hard for any group is sent."""
        return self.margins.max(axis=1) > 0


@dataclass(frozen=True)
class Contest:
    """Wrong labels left with the machine when each sends the same number of documents to people."""

    documents: int
    sent: int
    paper: int
    ours: int


def contest(trial: Trial, pair: PaperPair) -> Contest:
    sent = int(pair.sent.sum())
    ours = trial.wrong_left(trial.standing.labels(trial.standing.pool), route(trial.standing).order[:sent])
    return Contest(len(trial.truth), sent, trial.wrong_left(pair.suggested, pair.sent), ours)


@dataclass(frozen=True)
class Outcome:
    """True profits. `joint` is that of our split, and `hindsight` of the best cut of the same order."""

    sent: int
    machine_only: float
    human_only: float
    joint: float
    hindsight: float
    all_errors: float

    @property
    def shortfall(self) -> float:
        """How far our split falls short of the best cut, as a share of what all errors cost."""
        return (self.hindsight - self.joint) / self.all_errors if self.all_errors else 0.0


def outcome(trial: Trial, costs: Costs, actual: Costs | None = None) -> Outcome:
    """Routes by `costs`, and counts the profit by `actual` where reality differs from what was assumed."""
    routing = for_profit(trial.standing, costs, trial.lengths)
    ledger = trial.true_ledger(routing, actual or costs)
    profit = ledger.profit_curve(routing.order).tolist()
    return Outcome(
        routing.count, profit[0], profit[-1], profit[routing.count], max(profit), float(ledger.loss.sum())
    )
