"""Synthetic standings whose true labels are known, for testing estimates and audits."""

import numpy as np
from scipy.special import expit

from ranking.measures import Table, averaged
from ranking.problem import Answers, Method, Scheme
from ranking.refreshing import DocumentFacts, Handling, refresh
from ranking.scores import Scores
from ranking.standing import HastyRows, assess

SCHEME, MICRO = Scheme(("a", "b", "c")), Method(average="micro")


class Project:
    """Hands back what a refresh asks to be remembered, as the library and the app do."""

    def __init__(self, p, truth, examples=0, scheme=SCHEME, method=MICRO):
        self.scores, self.truth, self.examples = Scores.of(p), truth, examples
        self.scheme, self.method, self.rows, self.last = scheme, method, list(range(examples)), None

    def refresh(self, leased=(), skipped=(), aim="labels", bulk=None, hasty=None, **facts):
        kept = {name: getattr(self.last, name, None) for name in ("first", "journal", "shown")}
        answers = Answers(self.rows, self.truth[self.rows], self.examples)
        handling = Handling(leased, skipped, bulk=bulk, hasty=hasty or HastyRows())
        given = {"documents": DocumentFacts(**facts), "handling": handling, "aim": aim}
        self.last = refresh(self.scores, answers, self.scheme, self.method, **kept, **given)
        return self.last

    def work(self, count, batch=10, **options):
        for _ in range(count // batch):
            self.rows += self.refresh(**options).queue(batch).tolist()
        return self.refresh(**options)


def chances(seed, size=1500, sharpen=1.0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-3, 4, (size, 3))
    return expit(sharpen * odds), rng.random(odds.shape) < expit(odds)


def world(seed=0, *, examples=400, pool=1500, labels=6, average="micro", beta=1.0, sharpen=1.0, base=-5.0):
    """A standing and its truth. With `sharpen` above 1 the model is overconfident."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(base - np.linspace(0, 4, labels), 5, (examples + pool, labels))
    truth = rng.random(log_odds.shape) < expit(log_odds)
    standing = assess(
        Scores.of(expit(sharpen * log_odds)),
        Answers(np.arange(examples), truth[:examples], examples),
        Scheme(tuple(f"label {column}" for column in range(labels))),
        Method(average=average, beta=beta),
    )
    return standing, truth


def reviewed(standing, truth, count):
    """The standing after `count` more right answers, from the head of the queue."""
    rows = np.concatenate([standing.answers.rows, standing.head(count)])
    answers = Answers(rows, truth[rows], standing.answers.examples)
    return assess(standing.scores, answers, standing.scheme, standing.method)


def true_figure(standing, truth, measure="f", average=None, skip_empty=False):
    table, method = Table.of(truth[standing.pool], standing.labels(standing.pool)), standing.method
    return float(
        averaged(table, average or method.average, method.beta, measure=measure, skip_empty=skip_empty)
    )


def holds(estimate, value):
    return estimate.low - 1e-9 <= value <= estimate.high + 1e-9


def with_unused_label(standing):
    answers = standing.answers
    return assess(
        Scores.of(np.pad(standing.scores.dense(), ((0, 0), (0, 1)), constant_values=1e-6)),
        Answers(answers.rows, np.pad(answers.labels, ((0, 0), (0, 1))), answers.examples),
        Scheme((*standing.scheme.names, "unused")),
        standing.method,
    )
