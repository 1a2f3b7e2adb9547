"""What the answers say about the model's errors, each weighed by how it came to be given.

Documents drawn at random show the correction as it is among the unread ones. The examples and the picked
reviews show it plus a departure of their own, which limits what any number of them can prove.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ranking import constants
from ranking.estimates.covariates import Covariates
from ranking.estimates.slips import MOST_CELLS, Picks, Slips
from ranking.resemblance import CHOSEN_UNTIL
from ranking.standing import Standing

FEWEST_DOCUMENTS, FEWEST_OF_EACH_ANSWER = CHOSEN_UNTIL, 5
FEWEST_REVIEWS, ENOUGH_REVIEWS = 40, 50
DRAWN, PICKED, EXAMPLE = range(3)
MOST_OF_KIND = {DRAWN: 10_000, PICKED: 2000, EXAMPLE: 3000}  # More would add next to nothing.


def can_estimate(standing: Standing) -> bool:
    """Whether enough is labelled to say how far the model can be trusted."""
    answers, reviews = standing.answers, standing.reviews
    yes = int(answers.labels.sum())
    varied = min(yes, int(answers.known.sum()) - yes) >= FEWEST_OF_EACH_ANSWER
    return reviews >= ENOUGH_REVIEWS or (varied and (reviews >= FEWEST_REVIEWS or standing.strange < 1))


@dataclass(frozen=True, eq=False)
class Evidence:
    """`x`, `shift` and `weights` are those of the `slips` that the model thought possible, held out.

    `x` has the covariates three times: for the correction, and for the two departures. `seen` is its
    weighted sum over the true slips, and `skipped` what that would gain if each skipped check had one.
    """

    slips: Slips
    x: sparse.csr_array
    shift: np.ndarray
    weights: np.ndarray
    seen: np.ndarray
    skipped: np.ndarray

    @classmethod
    def of(cls, covariates: Covariates) -> Self:
        standing, answers = covariates.standing, covariates.standing.answers
        at, kinds = _witnesses(standing)
        picks = Picks(standing, answers.rows[at])
        picks.odds *= answers.known[at]
        possible, true = picks.possible(covariates.labellings), picks.true(answers.labels[at])
        doubt = np.bincount(possible.at, possible.odds / (1 + possible.odds) ** 2, len(at))
        weights = _weights(standing, at, doubt)
        apart = np.hypot(constants.TYPICAL_APART, constants.STRANGE_APART * standing.strange)
        sees = np.array(
            [np.ones(len(at)), (kinds == PICKED) * constants.PICKED_APART, (kinds == EXAMPLE) * apart]
        )

        x, shift = covariates.of(picks.rows, possible)
        x = sparse.hstack([sparse.diags_array(each) @ x for each in sees[:, possible.at]], "csr")
        seen = ((sees * weights)[:, true.at] @ covariates.of(picks.rows, true)[0]).ravel()
        skipped = np.zeros((len(sees), len(seen) // len(sees)))
        if len(standing.skipped):
            slips = Picks(standing, standing.skipped).possible()
            parts = slips.odds / np.bincount(slips.at, slips.odds)[slips.at]
            skipped[0] = parts @ covariates.of(standing.skipped, slips)[0]
        return cls(possible, x, shift, weights[possible.at], seen, skipped.ravel())

    def only(self, columns: np.ndarray) -> Self:
        return replace(self, x=self.x[:, columns], seen=self.seen[columns], skipped=self.skipped[columns])

    def chances(self, corrections: np.ndarray) -> np.ndarray:
        """Of the slips, under each of the `corrections` (covariates, worlds)."""
        return self.slips.chances(self.x @ corrections + self.shift[:, None])


def _witnesses(standing: Standing) -> tuple[np.ndarray, np.ndarray]:
    """The places among the answers of those that serve as evidence, and the kind of each."""
    answers, room = standing.answers, MOST_CELLS // standing.scores.shape[1]
    is_example = np.arange(len(answers.rows)) < answers.examples
    kinds = np.select([is_example, standing.drawn > 0], [EXAMPLE, DRAWN], PICKED)
    counts = standing.counts_once & ~np.isin(answers.rows, standing.hasty.rows)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(counts))
    chosen = [shuffled[kinds[shuffled] == kind][: min(most, room)] for kind, most in MOST_OF_KIND.items()]
    at = np.sort(np.concatenate(chosen))
    return at, kinds[at]


def _weights(standing: Standing, at: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """1, but a drawn answer counts for the documents that it stands for, by the inverse of its chance.

    Uneven weights waste evidence, so together they count for as much as they are worth, and no more.
    """
    weights, drawn = np.ones(len(at)), np.flatnonzero(standing.drawn[at])
    if len(drawn):
        at, doubt, rows = at[drawn], doubt[drawn] + 1e-9, standing.answers.rows
        unread_then = len(standing.unread) + len(rows) - at
        copies = np.bincount(standing.copies)[standing.copies[rows[at]]]
        chance, drawn_since = standing.drawn[at], np.arange(len(at))[::-1]
        still_unread = np.exp(-chance * drawn_since)  # Of the documents that were as likely to be drawn.
        stands_for = copies * still_unread / (chance * unread_then)
        stands_for = (stands_for / np.median(stands_for)).clip(0.1, 10)
        weights[drawn] = stands_for * (doubt @ stands_for) / (doubt @ stands_for**2)
    return weights
