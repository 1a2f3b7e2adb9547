"""Many plausible worlds, each with its own view of how well the model is calibrated."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.auto.calibration import logistic
from ranking.estimates.calibration import corrections
from ranking.estimates.tallies import BANDS, Tally, tally
from ranking.measures import Table
from ranking.standing import Standing

MOST_WORLDS, FEWEST_WORLDS, CELLS = 1000, 100, 800_000
DISPUTE_SPREAD = 1.5  # Another labelling may know much that the model does not.


class Beliefs:
    """Today's evidence about the pool's true labels. The same standing always gives the same worlds."""

    def __init__(self, standing: Standing) -> None:
        self.standing = standing
        answers = standing.answers
        self.worlds = int(np.clip(CELLS / (BANDS * standing.scores.shape[1]), FEWEST_WORLDS, MOST_WORLDS))
        self.groups = standing.copies  # Duplicates share a group, and take one review between them.
        self.reviewed = answers.rows[answers.examples :]
        self.answers = sparse.csr_array(answers.labels[answers.examples :])
        self.waiting_scores = standing.scores[standing.waiting]
        self.suggested = standing.decided[standing.waiting]
        self._corrections = corrections(standing, self.worlds, np.random.default_rng(0))
        # The cells that nobody has settled. A label added after a review is as open as on a waiting document.
        self.claimed = tally(self.waiting_scores, self.suggested)
        self.unclaimed = tally(self.waiting_scores) - self.claimed
        if answers.asked is not None:
            unasked = sparse.csr_array(~answers.known[answers.examples :])
            self.unclaimed += tally(standing.scores[self.reviewed], unasked)

    @cached_property
    def now(self) -> Table:
        """The table of the current labels in each world, (worlds, labels)."""
        rng, claims = np.random.default_rng(1), self.claimed.count.sum(1)
        false = draw_counts(1 - self.chances(self.claimed, claimed=True), self.claimed.count, rng)
        missing = self.chances(self.unclaimed, claimed=False)
        missed = draw_counts(missing, self.unclaimed.count, rng)
        # In a single choice every false label has a missed one beside it.
        for group in map(list, self.standing.scheme.single_choice):
            if claims[group].sum() == len(self.standing.waiting) and self.standing.answers.asked is None:
                expected = _total(missing[:, group], self.unclaimed.count[group]) + 1e-12
                wrong = false[:, group].sum(1).astype(int)
                missed[:, group] = rng.multinomial(wrong, expected / expected.sum(1, keepdims=True))
        return Table(self.answers.sum(axis=0) + claims - false, false, missed)

    def table(self, labelling: sparse.csr_array, *, has_examples: bool = False) -> Table:
        """The same for any labelling, bool (documents, labels). With `has_examples`, their rows count.

        It is today's table, but for the cells in dispute. The model is a party to those, so who is right
        there is learnt from the disputes that answers have settled.
        """
        rng, theirs = np.random.default_rng(2), labelling[self.standing.waiting]
        ours_only, theirs_only = (
            tally(self.waiting_scores, cells) for cells in (self.suggested > theirs, theirs > self.suggested)
        )
        if not (ours_only.count.any() or theirs_only.count.any()):
            now = self.now
            open_cells = Table(now.tp - self.answers.sum(axis=0), now.fp, now.fn)
            return open_cells + Table.of(self.answers, labelling[self.reviewed])
        leans = self._leans(labelling, has_examples, rng)

        def true(whole: Tally, disputed: Tally, claimed: bool) -> tuple[np.ndarray, np.ndarray]:
            """How many of the cells that are agreed on, and of those that are not, have their label."""
            chances = self.chances(disputed, claimed=claimed, lean=leans[int(claimed)])
            agreed = (whole - disputed).count.sum(1).round().astype(int)
            mean = _total(self.chances(whole, claimed=claimed), whole.count) - _total(chances, disputed.count)
            true_agreed = rng.binomial(agreed, (mean / agreed.clip(1)).clip(0, 1))
            return true_agreed, draw_counts(chances, disputed.count, rng)

        both, dropped = true(self.claimed, ours_only, True)
        neither, added = true(self.unclaimed, theirs_only, False)
        open_cells = Table(both + added, theirs.sum(axis=0) - both - added, neither + dropped)
        return open_cells + Table.of(self.answers, labelling[self.reviewed])

    def chances(
        self, cells: Tally, *, claimed: bool, worlds: int | None = None, lean: np.ndarray | float = 0
    ) -> np.ndarray:
        """The chance that a cell of each band truly has its label, (worlds, labels, bands)."""
        correction = self._corrections[:worlds, :, claimed * BANDS :][..., :BANDS]
        return 1 / (1 + np.exp(-cells.log_odds.astype(np.float32) - correction - lean))

    def _leans(self, labelling: sparse.csr_array, has_examples: bool, rng: np.random.Generator) -> np.ndarray:
        """What to add to the log-odds where only they claim, and where only we do: (2, worlds, 1, 1)."""
        standing, answers = self.standing, self.standing.answers
        theirs, ours = labelling[answers.rows], standing.held_out
        rows, columns = (theirs != ours).nonzero()
        is_example = rows < answers.examples
        counted = standing.counts_once[rows] & answers.known[rows, columns] & (has_examples | ~is_example)
        rows, columns, is_example = rows[counted], columns[counted], is_example[counted]
        we_claim, p = np.zeros(0, bool), np.zeros(0)
        if len(rows):
            we_claim = ours[rows, columns]
            p = standing.scores.kept[answers.rows[rows], columns].clip(1e-4, 1 - 1e-4)
        # Examples and picked reviews have departures of their own: the other model may have picked.
        sides, is_picked = np.column_stack([~we_claim, we_claim]), ~is_example & (standing.drawn[rows] == 0)
        spreads = DISPUTE_SPREAD, is_example * standing.strange, is_picked * DISPUTE_SPREAD
        x = np.hstack([sides * np.reshape(spread, (-1, 1)) for spread in spreads])
        odds, prior = np.log(p / (1 - p)), np.eye(x.shape[1])
        mode = logistic(x, answers.labels[rows, columns], np.ones(len(x)), odds, prior)
        p = 1 / (1 + np.exp(-odds - x @ mode))
        covariance = np.linalg.inv(x.T * (p * (1 - p)) @ x + prior)[:2, :2]
        drawn = DISPUTE_SPREAD * rng.multivariate_normal(mode[:2], covariance, self.worlds)
        return drawn.T[:, :, None, None].astype(np.float32)


def draw_counts(chances: np.ndarray, count: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How many of `count` (..., labels, bands) cells come true in each world: (..., worlds, labels).

    One binomial with the right mean and variance stands for the sum over the bands.
    """
    mean, squares = _total(chances, count), _total(chances * chances, count)
    trials = np.minimum(np.ceil(mean**2 / np.maximum(squares, 1e-30)), count.sum(-1)[..., None, :])
    return rng.binomial(trials.astype(int), np.minimum(mean / np.maximum(trials, 1), 1)).astype(float)


def _total(chances: np.ndarray, count: np.ndarray) -> np.ndarray:
    count = count.astype(np.float32)
    return np.einsum("wlb,...lb->...wl", chances, count, optimize=count.ndim > 2).astype(float)
