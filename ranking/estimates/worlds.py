"""Many plausible worlds. Each has its own correction to the model, and its own true labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.arrays import marked, only_rows
from ranking.estimates.correction import shifts
from ranking.estimates.covariates import Covariates, in_segments
from ranking.estimates.evidence import can_estimate
from ranking.estimates.sample import Sample
from ranking.measures import Table
from ranking.standing import Standing
from ranking.suggestions import Suggestions

FEWEST_WORLDS, MOST_WORLDS = 200, 2000
DRAWS = 4_000_000  # Worlds times slips, or times counts, where that lies between the two.


class Worlds:
    """The truth about the documents in some `segments` of rows, or about all. It is the same at every call.

    Duplicates are drawn once, and so err together. `others` are labellings that will be judged, and that may
    know more than the model does.
    """

    def __init__(
        self,
        standing: Standing,
        segments: Sequence[np.ndarray] | None = None,
        others: Sequence[Suggestions] = (),
        most: int | None = None,
    ) -> None:
        self.standing, (size, width) = standing, standing.scores.shape
        self.members = members = membership([np.arange(size)] if segments is None else segments, size)
        self.inside = np.bincount(members.indices, minlength=size) > 0
        self.sample = sample = Sample.of(standing, members, self.inside)
        labellings = [each for each in (*standing.sources, standing.in_bulk, *others) if each]
        self._slips = slips = sample.picks.possible(labellings, sample.sizes)
        affordable = DRAWS // max(len(slips.at), width * members.shape[0], 1)
        self.count = min(max(affordable, FEWEST_WORLDS), most or MOST_WORLDS)

        rng, chances = np.random.default_rng(0), np.zeros((0, self.count), np.float32)
        if len(slips.at):
            parts = members if members.shape[0] > 1 or sample.is_part else None
            covariates = Covariates(standing, sample.picks.rows, slips, parts, labellings)
            chances = slips.chances(shifts(covariates, sample.picks.rows, slips, self.count, rng))
        self._true, self._change = slips.draw(chances, rng), slips.changes(width)
        stands_for = (sample.sizes / sample.chance).astype(np.float32)
        self._expected = stands_for[slips.at] @ chances
        self._start, self._counted = self._start_and_counts(chances)

    def _start_and_counts(self, chances: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """Each document's labels before any slip, and how often each slip counts, (slips, worlds).

        Where only a sample is drawn, it says how far the documents depart from the model's probabilities.
        """
        standing, sample, slips = self.standing, self.sample, self._slips
        is_unread = np.zeros(len(self.inside), bool)
        is_unread[standing.unread] = True
        picked = sample.copies.T @ sparse.csr_array(sample.picks.labels)
        start = only_rows(~is_unread, standing.decided) + only_rows(is_unread & ~sample.passed, picked)
        if (sample.chance == 1).all():
            return start, self._true.astype(np.float32)
        weight = (1 / sample.chance[slips.at, None]).astype(np.float32)
        started = slips.chances(np.zeros_like(weight)) * sample.passed[sample.picks.rows[slips.at], None]
        # The correction adds up over the documents that one stands for, while their luck evens out.
        counted = weight * (chances - started) + np.sqrt(weight) * (self._true - chances)
        return start + only_rows(sample.passed, standing.scores.kept), counted

    @property
    def can_judge(self) -> bool:
        return bool(self.inside.any()) and (not self.sample.groups or can_estimate(self.standing))

    @cached_property
    def now(self) -> Table:
        """The table of today's labels, examples aside."""
        return self.table(self.standing.decided, self.standing.pool)

    def table(self, labelling: sparse.csr_array, rows: np.ndarray | None = None) -> Table:
        """That of any labelling, bool (documents, labels), on these rows or all: (worlds, labels)."""
        rows = np.flatnonzero(self.inside) if rows is None else rows[self.inside[rows]]
        table = self.tables(labelling, membership([rows], len(self.inside)))
        return Table(table.tp[:, 0], table.fp[:, 0], table.fn[:, 0])

    def tables(
        self, labelling: sparse.csr_array, members: sparse.csr_array, worlds: int | None = None
    ) -> Table:
        """The same for each segment, in the first `worlds` or all: (worlds, segments, labels)."""
        claimed = (members @ labelling).toarray()
        found = np.minimum(self.true_counts(members, labelling, worlds), claimed)
        return Table(found, claimed - found, (self.true_counts(members, None, worlds) - found).clip(0))

    def true_counts(
        self, members: sparse.csr_array, among: sparse.csr_array | None = None, worlds: int | None = None
    ) -> np.ndarray:
        """How many documents truly have each label, `among` those given it: (worlds, segments, labels)."""
        slip, row = self.sample.copies[self._slips.at].nonzero()
        start, change = self._start, self._change[slip]
        if among is not None:
            start, change = start * among, change * among[row]
        of_slip = marked(np.arange(len(slip)), slip, (len(slip), len(self._counted)))
        by_slip = in_segments(members[:, row].T.tocsr(), change).T @ of_slip
        counts, changed = (members @ start).toarray(), by_slip.tocsr() @ self._counted[:, :worlds]
        return (counts + changed.T.reshape(-1, *counts.shape).astype(float)).round().clip(0)

    def wrong_documents(self, labelling: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        """In each world, on how many of these rows the labelling has a wrong or a missing label."""
        sample, at, is_counted = self.sample, self._slips.at, np.zeros(len(self.inside), bool)
        is_counted[rows] = True
        settled = np.flatnonzero(is_counted & ~sample.is_open)
        known = np.count_nonzero((labelling[settled] != self.standing.decided[settled]).sum(1))
        said = labelling[sample.picks.rows]
        more_wrong = self._change.sum(1) - 2 * (self._change * said[at]).sum(1)
        parts = more_wrong.astype(np.int16), (at, np.arange(len(at)))
        wrong = sparse.csr_array(parts, (said.shape[0], len(at))) @ self._true
        wrong += (said.toarray() != sample.picks.labels).sum(1, dtype=np.int16)[:, None]
        return known + ((sample.copies @ is_counted / sample.chance) @ (wrong > 0)).round()

    def evidence(self) -> float:
        """How many documents drawn at random would say as much about the correction as is known."""
        slips = self._slips
        chance = slips.by_question @ slips.chances(np.zeros((len(slips.at), 1)))[:, 0]
        stands_for = self.sample.sizes / self.sample.chance
        luck = stands_for[slips.at[slips.questions[0]]] @ (chance * (1 - chance))
        return float(stands_for.sum() * luck / (self._expected.var() + 1e-9))


def membership(segments: Sequence[np.ndarray], documents: int) -> sparse.csr_array:
    """1 for the rows of each segment, (segments, documents). They may overlap."""
    bounds = np.append(0, np.cumsum([len(rows) for rows in segments]))
    parts = np.ones(bounds[-1], np.float32), np.concatenate(segments), bounds
    return sparse.csr_array(parts, (len(segments), documents))
