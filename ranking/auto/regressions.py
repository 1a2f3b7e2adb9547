"""Three ridge regressions (on terms, on embeddings, on both) and keywords, each with held-out scores.

An exact fit is cubic in the number of texts. So texts are dealt into blocks, each block is fitted exactly,
and the fits are averaged: the cost is linear, and a text's score from any block but its own is held out.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import slices
from ranking.auto import ridge
from ranking.auto.linear import LinearWeights
from ranking.auto.space import ROWS_AT_ONCE, Points
from ranking.auto.terms import TermCounts, TermWeights, cautious_floor

BLOCK = 5000
# Larger blocks learn a little more. The wait is worth it only beside the far longer one for embeddings.
EMBEDDED_BLOCK = 12_000
EMBEDDED_BLOCKS = 2  # Each costs time for every text scored, so later blocks teach through terms only.
MEANING_SHARE = 0.28
MEANING_SHARPNESS, CONTEXT_SHARPNESS = 1.5, 2.5

Opinions = dict[str, np.ndarray]  # Each expert's scores by its name, (texts, labels).


@dataclass(frozen=True, eq=False)
class Regressions:
    """`linear` is (terms, labels) for the expert on terms, then as many columns for the joint one.

    The next four have a row for each text that teaches through its embedding.
    """

    terms: TermWeights
    linear: LinearWeights
    meaning: np.ndarray
    context: np.ndarray
    joint_dual: np.ndarray
    context_dual: np.ndarray

    @classmethod
    def fit(
        cls,
        points: Points,
        labels: np.ndarray,
        known: np.ndarray,
        progress: Callable[[float], object],
        floor: float | None = None,
        written_out: int | None = None,
    ) -> tuple[Self, Opinions]:
        """The experts, and their held-out opinions on `points`. `labels` and `known` are (texts, labels).

        `floor` is the least weight of a term, and by default the cautious one.
        """
        floor = floor or cautious_floor(labels)
        counts, penalty = TermCounts(points.terms, labels, points.spelt, floor), ridge.penalties(labels)
        embeds = points.meaning.shape[1] > 0
        blocks = _deal(labels, EMBEDDED_BLOCK if embeds else BLOCK)
        embedded = blocks[:EMBEDDED_BLOCKS] if embeds else []
        kinds = ["terms", "joint", "context"] if embeds else ["terms"]
        opinions = {kind: np.zeros(labels.shape, np.float32) for kind in [*kinds, "keyword"]}
        duals = {kind: np.zeros(labels.shape, np.float32) for kind in ("terms", "joint", "context")}
        weighed = []
        for number, rows in enumerate(blocks):
            block = points[rows]
            x, opinions["keyword"][rows] = counts.held_out(block.terms, labels[rows])
            for kind, kernel in _kernels(x, block if number < len(embedded) else None):
                dual, own = ridge.solve(kernel, penalty[rows], labels[rows], known[rows])
                share = 1 / len(blocks if kind == "terms" else embedded)
                duals[kind][rows] = dual * share
                opinions[kind][rows] = kernel @ dual - own if len(blocks) == 1 else -own * share
            weighed.append(x)
            progress((number + 1) / len(blocks))

        shares = {"terms": 1, "joint": 1 - MEANING_SHARE}
        on_terms = [np.hstack([shares[kind] * duals[kind][rows] for kind in kinds[:2]]) for rows in blocks]
        linear = LinearWeights.of(weighed, on_terms, written_out or points.terms.shape[1])
        near = np.concatenate([np.zeros(0, int), *embedded])
        joint, context = MEANING_SHARE * duals["joint"][near], duals["context"][near]
        experts = cls(counts.terms, linear, points.meaning[near], points.context[near], joint, context)
        if len(blocks) > 1:
            for rows, x in zip(blocks, weighed, strict=True):
                for kind, scores in experts._scores(replace(points[rows], terms=x)).items():
                    opinions[kind][rows] += scores
        return experts, opinions

    def opinions(self, points: Points) -> Opinions:
        """Each expert's scores for texts that it has not seen, (texts, labels)."""
        weighed = replace(points, terms=self.terms.weigh(points.terms))
        return self._scores(weighed) | {"keyword": self.terms.best_keyword(points.terms)}

    def _scores(self, points: Points) -> Opinions:
        linear = self.linear.scores(points.terms)
        if not len(self.meaning):
            return {"terms": linear}
        terms, joint = (half.copy() for half in np.hsplit(linear, 2))
        context = np.empty_like(joint)
        for rows in slices(len(points), ROWS_AT_ONCE):
            joint[rows] += _closeness(points.meaning[rows], self.meaning, MEANING_SHARPNESS) @ self.joint_dual
            context[rows] = (
                _closeness(points.context[rows], self.context, CONTEXT_SHARPNESS) @ self.context_dual
            )
        return {"terms": terms, "joint": joint, "context": context}


def _deal(labels: np.ndarray, size: int) -> list[np.ndarray]:
    """Blocks of at most `size` rows, with each label's texts spread evenly among them."""
    if len(labels) > 4 * size:  # An average of many blocks depends little on their size.
        size = 2 * size // 3
    rarest = np.where(labels, labels.sum(0).argsort().argsort().astype(np.int32), labels.shape[1]).min(1)
    order, count = np.argsort(rarest, kind="stable"), -(-len(labels) // size)
    return [np.sort(order[block::count]) for block in range(count)]


def _kernels(x: sparse.csr_array, embedded: Points | None) -> Iterator[tuple[str, np.ndarray]]:
    """Each expert's kernel in turn, written over the last one's to save memory."""
    kernel = ridge.gram(x)
    yield "terms", kernel
    if embedded is None:
        return
    kernel *= 1 - MEANING_SHARE
    for rows in slices(len(kernel), ROWS_AT_ONCE):
        kernel[rows] += MEANING_SHARE * _closeness(
            embedded.meaning[rows], embedded.meaning, MEANING_SHARPNESS
        )
    yield "joint", kernel
    for rows in slices(len(kernel), ROWS_AT_ONCE):
        kernel[rows] = _closeness(embedded.context[rows], embedded.context, CONTEXT_SHARPNESS)
    yield "context", kernel


def _closeness(a: np.ndarray, b: np.ndarray, sharpness: float) -> np.ndarray:
    """The Gaussian kernel of unit vectors."""
    kernel = (sharpness * a) @ b.T
    kernel -= sharpness
    return np.exp(kernel, out=kernel)
