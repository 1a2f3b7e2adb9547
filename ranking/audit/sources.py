"""An audit's sample scores any labelling that was fixed before it was read, and so every source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.audit.certificate import Certificate
from ranking.audit.design import Design, stratify
from ranking.audit.risk import Risk
from ranking.measures import Table
from ranking.standing import Standing
from ranking.suggestions import Suggestions


@dataclass(frozen=True, eq=False)
class FrozenSource:
    """The arrays take the place of the design's, and count only the documents that the source answered.

    `settled` is its table on the answers that are taken as they stand.
    """

    name: str
    sizes: np.ndarray
    frozen: np.ndarray
    documents: np.ndarray
    claims: np.ndarray
    settled: Table

    def certificate(self, design: Design, truth: np.ndarray) -> Certificate:
        arrays = {name: getattr(self, name) for name in ("sizes", "frozen", "documents", "claims")}
        return Certificate(replace(design, taken=0 * design.taken, **arrays), truth, settled=self.settled)


@dataclass(frozen=True, eq=False)
class FrozenSources:
    """`ranking.storage` can save it."""

    sources: tuple[FrozenSource, ...]


def freeze(sources: Sequence[Suggestions], standing: Standing, risk: Risk, design: Design) -> FrozenSources:
    """Leaves out a source that answered nothing in the sample."""
    strata = [members for members, _ in stratify(risk, len(design.rows))]
    sampled, frozen = risk.rows.searchsorted(design.rows), []
    for source in sources:
        sizes, said = risk.members @ source.given, risk.members @ source.said
        if sizes[sampled].any():
            documents = np.array([sizes[members].sum() for members in strata])
            claims = np.array([said[members].sum(axis=0) for members in strata])
            rows = risk.settled[source.given[risk.settled]]
            settled = Table.of(standing.decided[rows], source.said[rows])
            arrays = sizes[sampled], said[sampled].toarray(), documents, claims
            frozen.append(FrozenSource(source.name, *arrays, settled))
    return FrozenSources(tuple(frozen))
