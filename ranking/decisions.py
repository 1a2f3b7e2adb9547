"""Which labels to suggest, and what checking each document is expected to gain."""

import numpy as np
from scipy import sparse

from ranking.arrays import marked, to_cells, with_values
from ranking.measures import Table, f_beta
from ranking.problem import Method, Scheme
from ranking.scores import Scores

LOWEST_F = 0.2  # A label that scores less is still decided as if it scored this, to spare wild guesses.


def decide(
    scores: Scores,
    reviewed: np.ndarray,
    scheme: Scheme,
    method: Method,
    leaning: sparse.csr_array | None = None,
) -> sparse.csr_array:
    """The suggestions with the best expected F, bool like `scores`. `reviewed` counts each label's reviews.

    A single-choice group gets its likeliest label. `leaning` is judged in place of the probabilities.
    """
    kept = scores.kept if leaning is None else leaning
    least = np.where(~scheme.is_single, thresholds(scores, reviewed, scheme, method), np.inf)
    at = np.flatnonzero(kept.data > least.min(initial=np.inf))
    at = at[kept.data[at] > least[kept.indices[at]]]
    rows, chosen = [np.searchsorted(kept.indptr, at, "right") - 1], [kept.indices[at]]
    for group in scheme.single_choice:
        rows.append(np.arange(scores.shape[0]))
        whole = group == tuple(range(scores.shape[1]))
        chosen.append(np.array(group)[likeliest(kept if whole else kept[:, list(group)])])
    return marked(np.concatenate(rows), np.concatenate(chosen), scores.shape)


def lean(scores: Scores, labels: sparse.csr_array, margins: np.ndarray) -> sparse.csr_array:
    """The probabilities, moved by each row's margin in log-odds: up where `labels` is 1, down where 0."""
    kept, (rows, columns) = scores.kept, labels.nonzero()
    leaning = with_values(kept, _moved(kept.data, to_cells(kept, np.exp(-margins))))
    if not len(rows):
        return leaning
    raised = _moved(kept[rows, columns], np.exp(margins[rows] * (2 * labels[rows, columns] - 1)))
    return leaning.maximum(sparse.csr_array((raised, (rows, columns)), kept.shape))


def _moved(p: np.ndarray, factor: np.ndarray) -> np.ndarray:
    p = p.clip(1e-5, 1 - 1e-5)
    return p * factor / (p * factor + (1 - p))


def thresholds(scores: Scores, reviewed: np.ndarray, scheme: Scheme, method: Method) -> np.ndarray:
    """A label pays above F / (1 + beta^2) of the table that it joins. The papers' learners use one half."""
    kept, width, weight = scores.kept, scores.shape[1], 1 + method.beta**2
    least = np.full(width, 0.5)
    if method.learner != "auto":
        return least
    at = np.flatnonzero(kept.data > min(LOWEST_F / weight, 0.5))
    at = at[~scheme.is_single[kept.indices[at]]]
    p, columns, present = kept.data[at], kept.indices[at], scores.totals()

    def table() -> Table:
        said = p > least[columns]
        return _table(p[said], columns[said], present, reviewed)

    for _ in range(4):
        least = np.maximum(_f_and_size(table(), method)[0], LOWEST_F) / weight
    if method.average == "micro":
        return least
    # A label that may well have no document at all scores best when nothing is claimed for it.
    absent = np.exp(-present + np.bincount(columns, p + np.log1p(-p.clip(max=0.9999)), width))
    return np.where((reviewed == 0) & (absent > f_beta(table(), method.beta)), least.clip(0.5), least)


def expected_gains(
    scores: Scores, decided: sparse.csr_array, reviewed: np.ndarray, scheme: Scheme, method: Method
) -> tuple[np.ndarray, np.ndarray]:
    """The expected rise in F from correcting each document: now, and once half of today's error is gone.

    Both are (documents,). The second makes the better order, since review goes on until F is high, and by
    then a weak suggestion would have been withdrawn and a likely hit missed.
    """
    rows, columns = decided.nonzero()
    p = np.asarray(scores.kept[rows, columns]) if len(rows) else np.zeros(0)
    f, size = _f_and_size(_table(p, columns, scores.totals(), reviewed), method)
    size = size * (scores.shape[1] if method.average == "macro" else 1)
    excess, gains = scores.excess(), []
    for level, may_withdraw in ((f, False), ((1 + f) / 2, ~scheme.is_single[columns])):
        on_fp, on_fn = level / size, (1 + method.beta**2 - level) / size
        change = (1 - p) * on_fp[columns] - p * on_fn[columns]
        change = np.where(may_withdraw, change.clip(max=0), change)
        missed = excess @ on_fn.astype(np.float32) + scores.rest * on_fn.sum()
        gains.append((missed + np.bincount(rows, change, scores.shape[0])).clip(0))
    return gains[0], gains[1]


def likeliest(kept: sparse.csr_array) -> np.ndarray:
    """The column of each row's largest entry, or 0 in an empty row. SciPy's own argmax loops in Python."""
    lengths, best = np.diff(kept.indptr), np.zeros(kept.shape[0], int)
    filled = np.flatnonzero(lengths)
    starts = kept.indptr[filled]
    highest = np.flatnonzero(kept.data == np.repeat(np.maximum.reduceat(kept.data, starts), lengths[filled]))
    best[filled] = kept.indices[highest[np.searchsorted(highest, starts)]]
    return best


def turns(gain: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each document, how many with the same label have a higher `gain`."""
    order, turn = np.lexsort((-gain, labels)), np.empty(len(gain))
    turn[order] = np.arange(len(gain)) - np.searchsorted(labels[order], labels[order])
    return turn


def _table(p: np.ndarray, columns: np.ndarray, present: np.ndarray, reviewed: np.ndarray) -> Table:
    """The expected table when the labels in `columns`, with probabilities `p`, are the ones claimed."""
    hits = np.bincount(columns, p, len(present)).astype(float)
    return Table(hits + reviewed, np.bincount(columns, minlength=len(present)) - hits, present - hits)


def _f_and_size(table: Table, method: Method) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the F that it counts towards and that F's denominator, smoothed for tiny tables."""
    shape = table.tp.shape
    table = table.pooled() if method.average == "micro" else table
    hits = (1 + method.beta**2) * table.tp
    size = hits + table.fp + method.beta**2 * table.fn + 1
    return np.broadcast_to((hits + 0.5) / size, shape), np.broadcast_to(size, shape)
