"""The questions that the paper leaves open (section 6), each answered on a trial."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ranking.joint.costs import Costs
from ranking.joint.routing import route
from ranking.joint.study.paper import is_hard
from ranking.joint.study.trial import RATE, PaperPair, Trial, outcome
from ranking.published.learners import naive_bayes

NEIGHBOURS = 25
ERROR_RATES = (0.0, 0.05, 0.1, 0.2, 0.4)


@dataclass(frozen=True)
class RouterResult:
    learner: str
    router: str
    wrong_left: int


def other_routers(trial: Trial, pair: PaperPair) -> list[RouterResult]:
    """Does a router with another bias than the learner's do better? Each sends as many as the paper's."""
    from sklearn.feature_extraction.text import TfidfTransformer

    examples, pool = trial.split(trial.counts)
    weighted = trial.split(csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(trial.counts)))
    ours, sent = trial.standing.labels(trial.standing.pool), int(pair.sent.sum())
    results = []
    for learner, suggested, hard in (
        ("naive Bayes", pair.suggested, pair.hard_examples.max(axis=1)),
        ("ours", ours, _hard_for_us(trial)),
    ):
        hardness = {
            "naive Bayes": naive_bayes(examples, hard[:, None]).margins(pool)[:, 0],
            "logistic regression": _logistic(*weighted, hard),
            "nearest neighbours": _neighbours(*weighted, hard),
        }
        if learner == "ours":
            hardness["expected gain"] = route(trial.standing).ledger.net
        for router, scores in hardness.items():
            chosen = np.argsort(-scores, kind="stable")[:sent]
            results.append(RouterResult(learner, router, trial.wrong_left(suggested, chosen)))
    return results


@dataclass(frozen=True)
class Retraining:
    """Wrong labels in the documents that the learner's router leaves with the machine."""

    learner: str
    easy_examples: int
    from_all: int
    from_easy: int


def retrain_on_easy(
    trial: Trial, pair: PaperPair, learn: Callable[[np.ndarray], np.ndarray]
) -> list[Retraining]:
    """Is a learner better on the easy documents if it learns from the easy examples alone?

    `learn(rows)` gives our learner's suggestions for the pool, from those examples.
    """
    examples, pool = trial.split(trial.counts)
    results = []
    if len(easy := np.flatnonzero(~pair.hard_examples.any(1))):
        retrained = naive_bayes(examples[easy], trial.example_labels[easy]).margins(pool) > 0
        left = [trial.wrong_left(suggested, pair.sent) for suggested in (pair.suggested, retrained)]
        results.append(Retraining("naive Bayes", len(easy), *left))
    if len(easy := np.flatnonzero(~_hard_for_us(trial))):
        sent = route(trial.standing).order[: pair.sent.sum()]
        left = [trial.wrong_left(s, sent) for s in (trial.standing.labels(trial.standing.pool), learn(easy))]
        results.append(Retraining("ours", len(easy), *left))
    return results


@dataclass(frozen=True)
class Fallible:
    """True profit beyond machine-only, when the router knows the error rate and when it assumes none."""

    error_rate: float
    sent: int
    knowing: float
    assuming_none: float
    human_only: float


def fallible_reviewers(trial: Trial, costs: Costs) -> list[Fallible]:
    """What is left of the profit when the second tier, a person or a costly machine, errs too?"""
    results = []
    for rate in ERROR_RATES:
        actual = replace(costs, error_rate=rate)
        knowing, unaware = outcome(trial, actual), outcome(trial, replace(costs, error_rate=0), actual)
        profits = (knowing.joint, unaware.joint, knowing.human_only)
        results.append(Fallible(rate, knowing.sent, *(profit - knowing.machine_only for profit in profits)))
    return results


def _hard_for_us(trial: Trial) -> np.ndarray:
    """The paper's test of each example, on our learner's held-out probabilities."""
    held_out = trial.standing.scores.dense(trial.standing.answers.rows) > 0.5
    return is_hard(trial.example_labels, held_out, [RATE], trial.standing.method.beta)[:, 0]


def _logistic(examples: csr_array, pool: csr_array, hard: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    if hard.all() or not hard.any():
        return np.zeros(pool.shape[0])
    return LogisticRegression(C=10, solver="liblinear").fit(examples, hard).decision_function(pool)


def _neighbours(examples: csr_array, pool: csr_array, hard: np.ndarray) -> np.ndarray:
    from sklearn.neighbors import KNeighborsRegressor

    return KNeighborsRegressor(min(NEIGHBOURS, len(hard)), metric="cosine").fit(examples, hard).predict(pool)
