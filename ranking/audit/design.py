"""Drawing an audit: a stratified random sample that leans towards doubt but neglects no document.

The model only steers the sample. A wrong model costs width, never coverage.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ranking.audit.risk import Risk

PER_STRATUM = 16
MOST_STRATA = 14
# The least chance of any document, as shares of its chance in a uniform sample.
FLOORS = (0.6, 0.7, 0.8, 0.9, 1.0)
# Where few documents carry a label, they get this much of the sample, or precision would go unmeasured.
LABELLED_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Design:
    """All that an audit's result needs besides the answers. `ranking.storage` can save it.

    rows: the document to read for each sampled unit, in a random order that gives nothing away.
    sizes, frozen, strata: each one's documents, how many of them carried each label, and its stratum.
    population, documents, largest: each stratum's units, their documents, and the most in one unit.
    claims: how many documents of each stratum carry each label, (strata, labels).
    taken, expected: as in `Risk`.
    """

    rows: np.ndarray
    sizes: np.ndarray
    frozen: np.ndarray
    strata: np.ndarray
    population: np.ndarray
    documents: np.ndarray
    largest: np.ndarray
    claims: np.ndarray
    taken: np.ndarray
    expected: np.ndarray
    average: str
    beta: float
    seed: int

    def with_unused_labels(self, count: int) -> Self:
        by_label = {name: getattr(self, name) for name in ("frozen", "claims", "taken", "expected")}
        padded: dict[str, Any] = {
            name: np.pad(a, [(0, 0)] * (a.ndim - 1) + [(0, count)]) for name, a in by_label.items()
        }
        return replace(self, **padded)


def draw_design(risk: Risk, size: int, seed: int) -> Design:
    """Sample `size` units without replacement, or all if there are no more."""
    if isinstance(size, bool) or not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"An audit's size must be a whole number from 1, not {size!r}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"An audit's seed must be a whole number from 0, not {seed!r}.")
    return sample(risk, stratify(risk, min(size, len(risk.rows))), seed)


def sample(risk: Risk, strata: list[tuple[np.ndarray, int]], seed: int) -> Design:
    rng = np.random.default_rng(seed)
    samples = [rng.choice(members, count, replace=False) for members, count in strata]
    order = rng.permutation(sum(map(len, samples)))
    chosen = np.concatenate(samples)[order]
    return Design(
        rows=risk.rows[chosen],
        sizes=risk.sizes[chosen],
        frozen=risk.frozen[chosen].toarray(),
        strata=np.repeat(np.arange(len(strata)), [count for _, count in strata])[order],
        population=np.array([len(members) for members, _ in strata]),
        documents=np.array([risk.sizes[members].sum() for members, _ in strata]),
        largest=np.array([risk.sizes[members].max() for members, _ in strata]),
        taken=risk.taken,
        expected=risk.expected,
        claims=np.array([risk.frozen[members].sum(axis=0) for members, _ in strata]),
        average=risk.average,
        beta=risk.beta,
        seed=int(seed),
    )


def stratify(risk: Risk, size: int) -> list[tuple[np.ndarray, int]]:
    """Each stratum's members and how many of them to sample: at least one, and `size` in all."""
    pool = len(risk.rows)
    if size < PER_STRATUM or size == pool:
        return [(np.arange(pool), size)]
    labelled = np.diff(risk.frozen.indptr) > 0
    floors = size * risk.sizes / risk.sizes.sum()
    chances = min(
        (
            _chances(risk.spread, _with_labelled_share(floor * floors, labelled, size), size)
            for floor in FLOORS
        ),
        key=lambda chance: _expected_width(risk, chance),
    )
    order = np.lexsort((risk.mean, chances))
    # A unit of many documents would swamp any stratum, so it is read for certain.
    is_certain = (chances >= 1) & (risk.sizes > 1)
    certain = [(np.flatnonzero(is_certain), int(is_certain.sum()))] if is_certain.any() else []
    order, size = order[~is_certain[order]], size - int(is_certain.sum())
    # Documents without labels can only hide misses, so they are kept apart if they fill a stratum.
    families = [order[labelled[order]], order[~labelled[order]]]
    if min(chances[members].sum() for members in families) < PER_STRATUM / 3:
        families = [order]
    first = round(chances[families[0]].sum())
    per_stratum = max(PER_STRATUM, size / MOST_STRATA)
    return certain + [
        stratum
        for members, count in zip(families, (first, size - first), strict=False)
        for stratum in _cut(members, chances[members], count, per_stratum)
    ]


def _cut(
    members: np.ndarray, chances: np.ndarray, size: int, per_stratum: float
) -> list[tuple[np.ndarray, int]]:
    """Split documents sorted by rising chance into runs that each get about `per_stratum` of `size`."""
    taken = np.linspace(0, size, max(1, round(size / per_stratum)) + 1).round().astype(int)
    ends = np.searchsorted(np.cumsum(chances) * size / chances.sum(), taken[1:-1] + 1e-6)
    # Rounding must not leave a run with fewer documents than it has to give.
    ends = np.minimum(ends, len(members) - (size - taken[1:-1]))
    ends = np.maximum.accumulate(np.maximum(ends - taken[1:-1], 0)) + taken[1:-1]
    return list(zip(np.split(members, ends), np.diff(taken).tolist(), strict=True))


def _with_labelled_share(floors: np.ndarray, labelled: np.ndarray, size: int) -> np.ndarray:
    raised = np.maximum(floors, labelled * min(1, LABELLED_SHARE * size / max(labelled.sum(), 1)))
    return raised * min(1, size / raised.sum())


def _chances(spread: np.ndarray, floors: np.ndarray, size: int) -> np.ndarray:
    """Chances in proportion to `spread` (Neyman's allocation), between `floors` and 1, that sum to `size`."""
    low, high = 1e-9 / spread.max(), 1 / spread.min()
    for _ in range(24):
        scale = np.sqrt(low * high)
        if np.clip(scale * spread, floors, 1).sum() < size:
            low = scale
        else:
            high = scale
    return np.clip(low * spread, floors, 1)


def _expected_width(risk: Risk, chances: np.ndarray) -> float:
    """Sampling noise, plus the room left for wrong documents where the sample is thinnest."""
    unseen = 1 / chances - 1
    blind_spot = (unseen * risk.sizes).max() * risk.worst
    return float(3.92 * np.sqrt(unseen @ risk.spread**2 + blind_spot**2 / 2) + blind_spot)
