"""All that the correction may depend on. Each covariate is scaled by its spread in `ranking.constants`."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ranking import constants
from ranking.estimates.slips import NONE, Slips
from ranking.standing import Standing
from ranking.suggestions import Suggestions

USUAL_PULL = 0.6  # Of a segment's gap: 0 if the text shows the segment, and 1 if only the labels do.
GAP_SPREAD = 1.0  # In log-odds. It keeps chance from passing for a gap.


class Covariates:
    """`members` is (segments, documents), or None. `others` are labellings that the model has not seen."""

    def __init__(self, standing: Standing, members: sparse.csr_array | None, others: Sequence[Suggestions]):
        self.standing, self.width = standing, standing.scores.shape[1]
        self.sources = [(source, "source") for source in standing.sources]
        self.sources += [(each, "labelling") for each in (standing.in_bulk, *others) if each]
        self.segments = None if members is None else members.T.tocsr()
        self.gaps = None if members is None else _gaps(standing, members)
        self.rarity = _rarity(standing)

    def of(self, rows: np.ndarray, slips: Slips) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
        """For slips of these rows: the covariates of all labels, those of single ones, and a known shift."""
        rows, change = rows[slips.at], changes(slips, self.width)
        shared = [values * constants.SPREADS[name] for name, values in self._shared(rows, slips, change)]
        own = [("label commoner", change), ("label wrong", abs(change))]
        shift = np.zeros(len(rows))
        if self.segments is not None and self.gaps is not None:
            inside = self.segments[rows]
            cells = in_segments(inside, change)
            gaps = inside * (change @ self.gaps.T)
            own += [("segment wrong", inside), ("segment commoner", cells), ("segment gap", gaps)]
            shift = USUAL_PULL * gaps.sum(1)
        parts = [values * constants.SPREADS[name] for name, values in own]
        return np.column_stack(shared), sparse.hstack(parts, "csr"), shift

    def _shared(
        self, rows: np.ndarray, slips: Slips, change: sparse.csr_array
    ) -> Iterator[tuple[str, np.ndarray]]:
        sure, added = ((-slips.log_odds).clip(0, 6) - 1.5) / 3, change.sum(1)
        rarer = change @ self.rarity
        yield "wrong", np.ones(len(rows))
        yield "wrong if sure", sure
        yield "commoner", added
        yield "commoner if sure", added * sure
        yield "rare commoner", rarer
        yield "rare commoner if sure", rarer * sure
        for source, kind in self.sources:
            yield f"{kind} right", (change * source.said[rows]).sum(1)
            yield f"wrong where {kind} answered", source.given[rows] - source.given.mean()


def changes(slips: Slips, width: int) -> sparse.csr_array:
    """(slips, labels): 1 for the label that each gains, and -1 for the one that it loses."""
    labels = np.column_stack([slips.gains, slips.loses])
    slip, side = np.nonzero(labels != NONE)
    return sparse.csr_array(
        (1 - 2 * side.astype(np.float32), (slip, labels[slip, side])), (len(labels), width)
    )


def in_segments(inside: sparse.csr_array, cells: sparse.csr_array) -> sparse.csr_array:
    """Each row of `cells` again for each segment that it is `inside`: (rows, segments * labels)."""
    row, segment = inside.nonzero()
    repeated, width = cells[row].tocoo(), cells.shape[1]
    at = row[repeated.row], segment[repeated.row].astype(np.int64) * width + repeated.col
    return sparse.csr_array((repeated.data, at), (cells.shape[0], inside.shape[1] * width))


def _rarity(standing: Standing) -> np.ndarray:
    """How many factors of e each label is rarer than most given labels are; 0 for one that is never met."""
    examples = standing.scores[standing.answers.rows[: standing.answers.examples]]
    sizes = (standing.scores.totals() - examples.totals()).clip(1e-9)
    logs = np.log1p(sizes)
    return (np.average(logs, weights=sizes) - logs) * sizes.clip(max=1)


def _gaps(standing: Standing, members: sparse.csr_array) -> np.ndarray:
    """Each segment's log-odds of each label less those of all documents, (segments, labels).

    The model cannot see segments, so it pulls their shares together. This is the first step of Saerens's
    adjustment of a classifier to new priors.
    """
    kept, sizes = standing.scores.kept, members.sum(1)[:, None]
    mean, squares = (np.bincount(kept.indices, kept.data**n, kept.shape[1]) / kept.shape[0] for n in (1, 2))
    surprise = (members @ kept).toarray() - sizes * mean
    return (surprise / (sizes * (squares - mean**2) + GAP_SPREAD**-2)).clip(-3, 3)
