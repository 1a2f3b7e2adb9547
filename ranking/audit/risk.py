"""What an audit samples from, and how much error each part is expected to hold, which steers the sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ranking.measures import Table, averaged, error_weights
from ranking.standing import Standing

# The chance of a wrong document that is allowed for whatever the model says, or whoever reviewed it.
SLIP = 0.003


@dataclass(frozen=True, eq=False)
class Risk:
    """The frozen pool as units: a document with its duplicates, which one reading answers for.

    rows: the document to read for each unit. sizes: how many documents it is.
    frozen: how many of them carry each label, (units, labels).
    taken: how often each label is given in the answers that are taken as they stand, and are no unit.
    expected: how many waiting documents the model expects to have each label.
    mean, spread: the expectation and standard deviation of each unit's harm to F.
    worst: the harm of one wholly wrong document, in the same arbitrary measure.
    members: 1 for each unit's documents, (units, documents). settled: the rows taken as they stand.
    """

    rows: np.ndarray
    sizes: np.ndarray
    frozen: sparse.csr_array
    taken: np.ndarray
    expected: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    worst: float
    average: str
    beta: float
    members: sparse.csr_array
    settled: np.ndarray

    @classmethod
    def of(cls, standing: Standing, *, machine_only: bool) -> Self:
        """With `machine_only`, people's answers are taken as they stand, unless nothing else is left."""
        pool, waiting, method = standing.pool, standing.waiting, standing.method
        if not len(pool) or not standing.scheme.names:
            raise ValueError("An audit needs documents that are not examples, and at least one label.")
        claims = standing.decided[pool].sum(axis=0)
        audited = waiting if machine_only and len(waiting) else pool
        frozen = standing.decided[audited].astype(np.float32)
        is_open = np.isin(audited, waiting)[:, None]
        chance = sparse.csr_array(standing.scores.kept[audited] * is_open + frozen * ~is_open)
        table = Table.of(chance, frozen)
        f = averaged(replace(table, tp=claims - table.fp), "micro", method.beta)
        # The slopes of F. Under macro-averaging an error weighs more the rarer its label.
        weight = 1 / (claims + 1) if method.average == "macro" else np.ones(len(claims))
        on_miss = max(float(f), 0.1) * error_weights("f", method.beta)[1] * weight
        on_false = weight - on_miss

        claimed = chance * frozen
        doubt, claimed_doubt = (part - part * part for part in (chance, claimed))
        mean = (chance - claimed) @ on_miss + (frozen - claimed) @ on_false
        variance = (doubt - claimed_doubt) @ on_miss**2 + claimed_doubt @ on_false**2
        labels_each = claims.sum() / len(pool)
        worst = float(max(1, labels_each) * on_miss.mean() + labels_each * on_false.mean())
        spread = np.sqrt(variance + SLIP * (worst**2 + (frozen @ on_false) ** 2))

        rows, unit, sizes = np.unique(standing.copies[audited], return_inverse=True, return_counts=True)
        joined = sparse.csr_array((np.ones(len(unit), np.int32), (unit, np.arange(len(unit)))))
        counts = (joined @ frozen).astype(np.int32)
        taken, expected = claims - counts.sum(axis=0), standing.scores[waiting].totals()
        harms = joined @ mean, joined @ spread
        members = sparse.csr_array((joined.data, (unit, audited)), (len(rows), standing.scores.shape[0]))
        parts = members, np.setdiff1d(pool, audited, assume_unique=True)
        return cls(rows, sizes, counts, taken, expected, *harms, worst, method.average, method.beta, *parts)
