"""All that the correction may depend on. `ranking.constants.COVARIATES` has each one's prior."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ranking import constants
from ranking.arrays import marked
from ranking.estimates.slips import NONE, Slips
from ranking.standing import Standing
from ranking.suggestions import Suggestions

GAP_SPREAD = 1.0  # In log-odds. It keeps chance from passing for a gap.


class Covariates:
    """For judging the `slips` of some unread `rows`, which `members` (segments, documents) may divide.

    The `labellings` start with the sources. The first `shared` covariates hold for all labels.
    """

    def __init__(
        self,
        standing: Standing,
        rows: np.ndarray,
        slips: Slips,
        members: sparse.csr_array | None,
        labellings: Sequence[Suggestions],
    ) -> None:
        self.standing, (documents, self.width) = standing, standing.scores.shape
        self.labellings = labellings
        rows, doubt, self._sources = rows[slips.at], slips.odds / (1 + slips.odds) ** 2, []
        for number, source in enumerate(labellings):
            kind = (
                "source" if number < len(standing.sources) else "labelling"
            )  # The model has seen the former.
            # Centred, since what a source knows moves errors about and leaves their number as it is.
            weights = doubt * source.given[rows]
            usual = weights @ _says(source, rows, slips.changes(self.width)) / (weights.sum() + 1e-9)
            self._sources.append((source, kind, usual))
        self._segments = None if members is None else (members.T.tocsr(), _gaps(standing, members))
        examples = standing.answers.rows[: standing.answers.examples]
        self._unshown = np.full(documents, standing.none_unshown)
        self._unshown[examples] = 0
        sizes = (standing.scores.totals() - standing.scores[examples].totals()).clip(1e-9)
        logs, parts = np.log1p(sizes), sizes / sizes.sum()
        # How many factors of e each label is rarer than most given labels are; 0 if it is never met.
        self._rarity = (parts @ logs - logs) * sizes.clip(max=1)
        # Near 1 for one label and 0 for many, whose calibration the model can check against each other.
        self._few = float(np.exp(parts @ np.log(parts) / 2))

    def of(self, rows: np.ndarray, slips: Slips) -> tuple[sparse.csr_array, np.ndarray]:
        """For slips of these rows: covariates in units of their spreads, and the shift that is expected."""
        rows, change = rows[slips.at], slips.changes(self.width)
        sure = ((-slips.log_odds).clip(0, 6) - 1.5) / 3
        names, values = zip(*self._shared(rows, slips, change, sure), strict=True)
        shared, (means, spreads) = (
            np.column_stack(values),
            np.array([constants.COVARIATES[n] for n in names]).T,
        )
        self.shared = len(names)
        parts, shift = [sparse.csr_array(shared * spreads)], shared @ means
        for name, own in self._own(rows, change, sure):
            mean, spread = constants.COVARIATES[name]
            parts.append(own * spread)
            shift += own.sum(1) * mean
        return sparse.hstack(parts, "csr"), shift

    def _shared(
        self, rows: np.ndarray, slips: Slips, change: sparse.csr_array, sure: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray]]:
        added, rarer, loses = change.sum(1), change @ self._rarity, slips.loses != NONE
        yield "wrong", np.ones(len(rows))
        yield "wrong if sure", sure
        yield "wrong among few labels", np.full(len(rows), self._few)
        yield "wrong if sure among few labels", sure * self._few
        yield "commoner", added
        yield "commoner if sure", added * sure
        yield "rare commoner", rarer
        yield "rare commoner if sure", rarer * sure
        yield "no label", (2 * loses - 1) * self._unshown[rows]
        for source, kind, usual in self._sources:
            yield f"{kind} right", (_says(source, rows, change) - usual) * source.given[rows]
            yield f"wrong where {kind} answered", source.given[rows] - source.given.mean()

    def _own(
        self, rows: np.ndarray, change: sparse.csr_array, sure: np.ndarray
    ) -> Iterator[tuple[str, sparse.csr_array]]:
        yield "label commoner", change
        yield "label wrong", abs(change)
        waves = self.standing.waves
        late = np.flatnonzero(waves[rows])
        inside = marked(late, waves[rows[late]] - 1, (len(rows), waves.max())).astype(float)
        yield "wave wrong", inside
        yield "wave wrong if sure", sparse.diags_array(sure) @ inside
        if self._segments:
            inside, gaps = self._segments[0][rows], self._segments[1]
            yield "segment wrong", inside
            yield "segment commoner", in_segments(inside, change)
            yield "segment gap", inside * (change @ gaps.T)


def in_segments(inside: sparse.csr_array, cells: sparse.csr_array) -> sparse.csr_array:
    """Each row of `cells` again for each segment that it is `inside`: (rows, segments * labels)."""
    row, segment = inside.nonzero()
    repeated, width = cells[row].tocoo(), cells.shape[1]
    at = row[repeated.row], segment[repeated.row].astype(np.int64) * width + repeated.col
    return sparse.csr_array((repeated.data, at), (cells.shape[0], inside.shape[1] * width))


def _says(source: Suggestions, rows: np.ndarray, change: sparse.csr_array) -> np.ndarray:
    """For each slip, on how many of the labels that it changes the source is on its side."""
    return (change * source.said[rows]).sum(1) + (change < 0).sum(1)


def _gaps(standing: Standing, members: sparse.csr_array) -> sparse.csr_array:
    """Each segment's log-odds of each label less those of all documents, (segments, labels).

    The model cannot see segments, so it pulls their shares together. If a segment shows in the text, none of
    its gap is to be added back, and if it shows only in the labels, all. This is the first step of Saerens's
    adjustment of a classifier to new priors.
    """
    kept, sizes = standing.scores.kept, members.sum(1)[:, None]
    mean, squares = (np.bincount(kept.indices, kept.data**n, kept.shape[1]) / kept.shape[0] for n in (1, 2))
    surprise = (members @ kept).toarray() - sizes * mean
    return sparse.csr_array((surprise / (sizes * (squares - mean**2) + GAP_SPREAD**-2)).clip(-3, 3))
