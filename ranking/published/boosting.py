"""MP-Boost (Esuli, Fagni and Sebastiani): AdaBoost.MH on real-valued stumps, with a word for each label."""

import numpy as np
from scipy.sparse import csr_array

from ranking.published.learners import Linear

ROUNDS = 100
CANDIDATES = 1000
SEPARATED = 1e-3  # An exponential loss this low, summed over the documents, leaves nothing to learn.


def mp_boost(presence: csr_array, label: np.ndarray, subsets: np.ndarray) -> Linear:
    """The Learner of boosted committees. `presence` is 1 where a document has a word.

    A stump adds one value if its word is there and another if not, so a committee is linear in
    `presence`. The committees advance together, a round at a time, each among the words that best split
    its own subset in the first round.
    """
    committees = np.arange(subsets.shape[1])
    size = subsets.sum(axis=0).astype(np.float32)
    yes, no = presence[label], presence[~label]
    on_yes, on_no = subsets[label] / size, subsets[~label] / size

    first = _loss(*_split(yes.T, on_yes), *_split(no.T, on_no))
    allowed, count = np.zeros(first.shape, bool), min(CANDIDATES, len(first))
    np.put_along_axis(allowed, np.argpartition(first, count - 1, axis=0)[:count], True, axis=0)
    words = np.flatnonzero(allowed.any(axis=1))
    barred = np.where(allowed[words], 0, np.inf).astype(np.float32)
    yes, no = yes[:, words].T.tocsr(), no[:, words].T.tocsr()
    in_yes, in_no = yes.astype(bool).toarray(), no.astype(bool).toarray()

    weights = np.zeros((presence.shape[1], len(committees)), np.float32)
    bias, loss = np.zeros(len(committees), np.float32), size.copy()
    for _ in range(ROUNDS):
        cells = (*_split(yes, on_yes), *_split(no, on_no))
        pivot = (_loss(*cells) + barred).argmin(axis=0)
        yes_with, yes_without, no_with, no_without = (cell[pivot, committees] + 1 / size for cell in cells)
        # A finished committee waits for the others unchanged, so none depends on another's documents.
        step = (loss >= SEPARATED) * np.float32(0.5)
        present, absent = step * np.log(yes_with / no_with), step * np.log(yes_without / no_without)
        weights[words[pivot], committees] += present - absent
        bias += absent
        on_yes *= np.where(in_yes[pivot].T, np.exp(-present), np.exp(-absent))
        on_no *= np.where(in_no[pivot].T, np.exp(present), np.exp(absent))
        total = _sum(on_yes) + _sum(on_no)
        on_yes /= total
        on_no /= total
        loss *= total
        if loss.max() < SEPARATED:
            break
    return Linear(weights, bias)


def _split(words: csr_array, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the documents with each word, and without it: each (words, committees)."""
    inside = words @ weight
    return inside, np.maximum(_sum(weight) - inside, 0)


def _sum(weight: np.ndarray) -> np.ndarray:
    return np.einsum("dc->c", weight)  # Several times faster than `sum` down a narrow array.


def _loss(yes_in: np.ndarray, yes_out: np.ndarray, no_in: np.ndarray, no_out: np.ndarray) -> np.ndarray:
    """Half of Schapire and Singer's Z: the share of the exponential loss that a word's stump leaves."""
    return np.sqrt(yes_in * no_in) + np.sqrt(yes_out * no_out)
