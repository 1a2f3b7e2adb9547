"""Many plausible worlds. Each has its own correction to the model, and its own true labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.arrays import marked, only_rows
from ranking.estimates.correction import MOST_CELLS, can_estimate, shifts
from ranking.estimates.covariates import Covariates, changes, in_segments
from ranking.estimates.slips import Picks, at_even_steps
from ranking.measures import Table
from ranking.standing import Standing
from ranking.suggestions import Suggestions

FEWEST_WORLDS, MOST_WORLDS, DRAWS = 200, 2000, 4_000_000  # The last is worlds times slips, or times counts.
MOST_DOCUMENTS = 4000


class Worlds:
    """The truth about the documents in some `segments` of rows, or about all. It is the same at every call.

    Duplicates are drawn once, and so err together. Of very many documents a sample is drawn, which says how
    far the rest depart from the model's probabilities. `others` are labellings that will be judged.
    """

    def __init__(
        self,
        standing: Standing,
        segments: Sequence[np.ndarray] | None = None,
        others: Sequence[Suggestions] = (),
    ) -> None:
        self.standing, (size, width) = standing, standing.scores.shape
        self.members = membership([np.arange(size)] if segments is None else segments, size)
        self.inside = np.bincount(self.members.indices, minlength=size) > 0
        openness = _openness(standing)
        rows = np.flatnonzero(self.inside & (openness > 0))
        self.is_exact = not len(rows)
        _, first, unit, sizes = np.unique(standing.copies[rows], True, True, True)
        units, chance = _sample(standing, rows[first], sizes, self.members)
        picks, self._sizes = _picks(standing, rows[first][units], openness), sizes[units] / chance[units]
        self._picks, self._slips = picks, picks.possible(sizes[units])
        slips, self.units = self._slips, len(sizes)

        self.count = int(
            np.clip(DRAWS / max(len(slips.at), width * self.members.shape[0], 1), FEWEST_WORLDS, MOST_WORLDS)
        )
        is_whole = self.members.shape[0] == 1 and len(rows) == np.count_nonzero(openness)
        rng, chances = np.random.default_rng(0), np.zeros((0, self.count), np.float32)
        if len(slips.at):
            covariates = Covariates(standing, None if is_whole else self.members, others)
            chances = slips.chances(shifts(covariates, picks.rows, slips, self.count, rng))
        self._true = slips.draw(chances, rng)
        self._expected = self._sizes[slips.at].astype(np.float32) @ chances

        # Each row starts from its answer, its picks, or if it is left to the sample, its probabilities.
        place = np.full(len(sizes), -1)
        place[units] = np.arange(len(units))
        drawn = np.flatnonzero(place[unit] >= 0)
        copies = sparse.csr_array(
            (np.ones(len(drawn), np.float32), (place[unit[drawn]], rows[drawn])), (len(units), size)
        )
        is_guess, is_picked = np.zeros((2, size), bool)
        is_guess[standing.unread], is_picked[rows[chance[unit] == 1]] = True, True
        self._start = only_rows(~is_guess, standing.decided).astype(np.float32)
        self._start += only_rows(is_guess & is_picked, copies.T @ sparse.csr_array(picks.labels))
        self._changed = self._true.astype(np.float32)
        if (chance < 1).any():
            self._start += only_rows(is_guess & self.inside & ~is_picked, standing.scores.kept)
            stands_for = (1 / chance[units][slips.at, None]).astype(np.float32)
            counted = (is_guess & ~is_picked)[picks.rows[slips.at]][:, None] * slips.chances(
                np.zeros((len(slips.at), 1))
            )
            # The correction adds up over the documents that one stands for, while their luck evens out.
            self._changed = stands_for * (chances - counted.astype(np.float32)) + np.sqrt(stands_for) * (
                self._changed - chances
            )
        self._slip, self._row = copies[slips.at].nonzero()
        self._change = changes(slips, width)

    @property
    def can_judge(self) -> bool:
        return bool(self.inside.any()) and (self.is_exact or can_estimate(self.standing))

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
        """The same for each segment, (worlds, segments, labels)."""
        claimed = (members @ labelling).toarray()
        found = np.minimum(self.true_counts(members, labelling, worlds), claimed)
        return Table(found, claimed - found, (self.true_counts(members, None, worlds) - found).clip(0))

    def true_counts(
        self, members: sparse.csr_array, among: sparse.csr_array | None = None, worlds: int | None = None
    ) -> np.ndarray:
        """How many documents truly have each label, (worlds, segments, labels), `among` those given it."""
        start, change = self._start, self._change[self._slip]
        if among is not None:
            start, change = start * among, change * among[self._row]
        cells = in_segments(members.T.tocsr()[self._row], change)
        of_slip = marked(np.arange(len(self._slip)), self._slip, (len(self._slip), len(self._changed)))
        changed = (cells.T @ of_slip).tocsr() @ self._changed[:, :worlds]
        counts = (members @ start).toarray()
        return (counts + changed.T.reshape(-1, *counts.shape).astype(float)).round().clip(0)

    def wrong_documents(self) -> np.ndarray:
        """In each world, how many documents of the pool have a wrong or a missing label today."""
        picks, at = self._picks, self._slips.at
        decided = self.standing.labels(picks.rows)
        more_wrong = (self._change.sum(1) - 2 * (self._change * sparse.csr_array(decided)[at]).sum(1)).astype(
            np.int8
        )
        by_document = sparse.csr_array(
            (more_wrong.astype(np.int16), (at, np.arange(len(at)))), (len(decided), len(at))
        )
        wrong = (decided != picks.labels).sum(1, dtype=np.int16)[:, None] + by_document @ self._true
        sizes = (self._sizes * np.isin(picks.rows, self.standing.pool)).astype(np.float32)
        return (sizes @ (wrong > 0)).round().astype(float)

    def evidence(self) -> float:
        """How many documents drawn at random would say as much about the correction as is known."""
        slips = self._slips
        chance = slips.by_question @ slips.chances(np.zeros((len(slips.at), 1)))[:, 0]
        luck = self._sizes[slips.at[slips.questions[0]]] @ (chance * (1 - chance))
        return float(self._sizes.sum() * luck / (self._expected.var() + 1e-9))


def membership(segments: Sequence[np.ndarray], documents: int) -> sparse.csr_array:
    """1 for the rows of each segment, (segments, documents). They may overlap."""
    bounds = np.append(0, np.cumsum([len(rows) for rows in segments]))
    parts = np.ones(bounds[-1], np.float32), np.concatenate(segments), bounds
    return sparse.csr_array(parts, (len(segments), documents))


def _openness(standing: Standing) -> np.ndarray:
    """For each row, the chance that nobody has read it, or infinity if a label has been added since."""
    answers, openness = standing.answers, np.zeros(standing.scores.shape[0])
    if answers.asked is not None:
        openness[answers.rows[~answers.known.all(1)]] = np.inf
    openness[standing.unread] = 1
    accepted = standing.hasty.unread > 0
    openness[standing.hasty.rows[accepted]] = standing.hasty.unread[accepted]
    return openness


def _picks(standing: Standing, rows: np.ndarray, openness: np.ndarray) -> Picks:
    """An answer stands, but for the labels that were added since, and as far as it may be unread."""
    answers, place = standing.answers, np.full(len(openness), -1)
    place[answers.rows] = np.arange(len(answers.rows))
    answered = np.flatnonzero(place[rows] >= 0)
    picks, unread = Picks(standing, rows, answered), np.nan_to_num(openness[rows[answered], None], posinf=0)
    picks.odds[answered] *= np.where(answers.known[place[rows[answered]]], unread, 1)
    return picks


def _sample(
    standing: Standing, rows: np.ndarray, sizes: np.ndarray, members: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """The places among `rows` of those to draw, and the chance that each row had.

    It follows the model's doubt, with a part for each label and for each segment, however small.
    """
    most = min(MOST_DOCUMENTS * members.shape[0] ** 0.5, 2 * MOST_CELLS / standing.scores.shape[1])
    if len(rows) <= most:
        return np.arange(len(rows)), np.ones(len(rows))
    variances = standing.scores.variances()
    by_label = np.bincount(variances.indices, variances.data, variances.shape[1])
    worth = (variances @ (1 / (by_label + 1) + 1 / (by_label.mean() + 1)).astype(np.float32))[rows]
    worth, inside = sizes * (worth + worth.mean() / 10 + 1e-12), members[:, rows]
    worth = worth * (inside.T @ (1 / (inside @ worth + 1e-12)))
    chance = (most * worth / worth.sum()).clip(1e-9, 1)
    # Like documents lie side by side, so that the steps reach every segment.
    order = np.argsort(inside.T @ np.arange(members.shape[0]), kind="stable")
    return np.sort(order[at_even_steps(chance[order])]), chance
