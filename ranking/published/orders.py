"""The talk's orders. A document's utility is the sum over its labels of P(FP) G(FP) + P(FN) G(FN)."""

import numpy as np
from scipy import sparse

from ranking.decisions import decide
from ranking.measures import Table, f_beta
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores

Gains = tuple[np.ndarray, np.ndarray]
"""For each label, the rise in F from correcting a false positive, and from correcting a false negative."""


def priority(
    scores: Scores,
    answers: Answers,
    scheme: Scheme,
    method: Method,
    waiting: np.ndarray,
    said: sparse.csr_array,
) -> np.ndarray | None:
    """How soon `method.order` reviews each of `waiting`, whose suggestions are `said`: highest first.

    None for "auto", which goes by the engine's own expected gain.
    """
    refuse_oracle(method)
    if method.order == "auto":
        return None
    if method.order == "random":
        return np.random.default_rng(method.seed).random(scores.shape[0])[waiting]
    if method.order == "confidence":
        return utility(scores[waiting], said, (np.ones(scores.shape[1]),) * 2)
    table = _first_table(scores, answers, scheme, method)
    if method.order == "utility":
        return utility(scores[waiting], said, average_gains(_smoothed(table, method), method.beta))
    reviews = slice(answers.examples, None)
    fixed = _held_out_table(scores, answers, reviews, scheme, method)
    if method.average == "micro":
        table, fixed = table.pooled(), fixed.pooled()
    table = Table(table.tp + fixed.fn, (table.fp - fixed.fp).clip(0), (table.fn - fixed.fn).clip(0))
    return utility(scores[waiting], said, pointwise_gains(_smoothed(table, method), method.beta))


def refuse_oracle(method: Method) -> None:
    if method.order == "oracle":
        raise ValueError("The oracle order needs the true labels, so only a simulation can use it")


def oracle_priority(truth: np.ndarray, decided: np.ndarray, method: Method) -> np.ndarray:
    """Each document's utility from the true errors and the true table. Both are bool (documents, labels)."""
    table = Table.of(truth, decided)
    on_fp, on_fn = average_gains(table.pooled() if method.average == "micro" else table, method.beta)
    return np.where(truth != decided, np.where(decided, on_fp, on_fn) + 1e-12, 0).sum(axis=1)


def utility(scores: Scores, said: sparse.csr_array, gains: Gains) -> np.ndarray:
    """(documents,). Micro gains, which have one entry, hold for every label."""
    on_fp, on_fn = (np.broadcast_to(gain, scores.shape[1]) for gain in gains)
    excess = scores.excess()
    both = on_fp + on_fn
    if_none_said = excess @ on_fn + scores.rest * on_fn.sum()
    return if_none_said + said @ on_fp - (excess * said) @ both - scores.rest * (said @ both)


def average_gains(table: Table, beta: float) -> Gains:
    """The static method's: the gain from correcting all errors of a kind, shared among them."""
    tp, fp, fn, now = table.tp, table.fp, table.fn, f_beta(table, beta)
    without_fp, without_fn = Table(tp, 0 * fp, fn), Table(tp + fn, fp, 0 * fn)
    return (f_beta(without_fp, beta) - now) / fp.clip(1), (f_beta(without_fn, beta) - now) / fn.clip(1)


def pointwise_gains(table: Table, beta: float) -> Gains:
    """The dynamic method's: the gain from correcting the next error of a kind."""
    tp, fp, fn, now = table.tp, table.fp, table.fn, f_beta(table, beta)
    return f_beta(Table(tp, fp - 1, fn), beta) - now, f_beta(Table(tp + 1, fp, fn - 1), beta) - now


def _first_table(scores: Scores, answers: Answers, scheme: Scheme, method: Method) -> Table:
    """The pool's table before review: the examples', scaled, or without examples the expected one."""
    if not answers.examples:
        said = decide(scores, np.zeros(scores.shape[1]), scheme, method)
        hits = (scores.kept * said).sum(axis=0, dtype=np.float64)
        return Table(hits, said.sum(axis=0) - hits, scores.totals() - hits)
    table = _held_out_table(scores, answers, slice(answers.examples), scheme, method)
    scale = (scores.shape[0] - answers.examples) / answers.examples
    return Table(table.tp * scale, table.fp * scale, table.fn * scale)


def _held_out_table(scores: Scores, answers: Answers, part: slice, scheme: Scheme, method: Method) -> Table:
    """What the model says of answered rows, without having seen their answers, against those answers."""
    said = decide(scores[answers.rows[part]], np.zeros(scores.shape[1]), scheme, method)
    if answers.asked is not None:
        said = said * answers.known[part]
    return Table.of(answers.labels[part], said)


def _smoothed(table: Table, method: Method) -> Table:
    """Adds 1 to each cell of a label that has a cell under 1, where the gains would be 0 or undefined."""
    table = table.pooled() if method.average == "micro" else table
    thin = np.minimum.reduce([table.tp, table.fp, table.fn]) < 1
    return Table(table.tp + thin, table.fp + thin, table.fn + thin)
