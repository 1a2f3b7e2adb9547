"""How far the model's probabilities may be from the truth: draws of a correction to their log-odds.

It is a Bayesian logistic regression (by Laplace's method) of the answers on their held-out probabilities.
Documents drawn at random show it as it is among the unread ones, each weighted by its chance. The examples
and the picked reviews show it plus a departure of their own, which limits what any number of them can prove.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu
from scipy.special import softmax

from ranking import constants
from ranking.estimates.covariates import Covariates
from ranking.estimates.slips import Picks, Slips
from ranking.resemblance import CHOSEN_UNTIL
from ranking.standing import Standing

FEWEST_DOCUMENTS, FEWEST_OF_EACH_ANSWER = CHOSEN_UNTIL, 5
FEWEST_REVIEWS, ENOUGH_REVIEWS = 40, 50
DRAWN, PICKED, EXAMPLE = range(3)
MOST_OF_KIND = (10_000, 2000, 3000)  # More would add next to nothing.
MOST_CELLS = 2_000_000
RECENTRED_ON = 64  # Worlds.


def can_estimate(standing: Standing) -> bool:
    """Whether enough is labelled to say how far the model can be trusted."""
    answers, reviews = standing.answers, standing.reviews
    yes = int(answers.labels.sum())
    varied = min(yes, int(answers.known.sum()) - yes) >= FEWEST_OF_EACH_ANSWER
    return reviews >= ENOUGH_REVIEWS or (varied and (reviews >= FEWEST_REVIEWS or standing.strange < 1))


@dataclass(frozen=True, eq=False)
class Evidence:
    """`x` has the covariates of the possible `slips`, and `seen` their weighted sum over the true ones."""

    slips: Slips
    x: sparse.csr_array
    shift: np.ndarray
    weights: np.ndarray
    seen: np.ndarray

    def chances(self, corrections: np.ndarray) -> np.ndarray:
        return self.slips.chances(self.x @ corrections + self.shift[:, None])

    def fit(self, precision: np.ndarray, mode: np.ndarray) -> tuple[np.ndarray, SuperLU, float]:
        """By Newton's method from `mode`: the likeliest correction, its curvature, and the log evidence."""
        first, together = self.slips.questions[0], self.slips.by_question
        for _ in range(50):
            p = self.chances(mode[:, None])[:, 0]
            weighed = sparse.diags_array(p) @ self.x
            means, scaled = together @ weighed, sparse.diags_array(self.weights) @ weighed
            curvature = self.x.T @ scaled - means.T @ (together @ scaled) + sparse.diags_array(precision)
            factor = splu(curvature.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
            slope = self.seen - scaled.sum(0) - precision * mode
            step = factor.solve(slope)
            mode = mode + step / max(np.abs(self.x @ step).max(initial=0) / 2, 1)
            if slope @ step < 0.1:
                break
        odds = together @ (self.slips.odds * np.exp(self.x @ mode + self.shift))
        fit = self.seen @ mode - self.weights[first] @ np.log1p(odds) - precision @ mode**2 / 2
        return mode, factor, fit + (np.log(precision).sum() - np.log(factor.U.diagonal()).sum()) / 2


def shifts(
    covariates: Covariates, rows: np.ndarray, slips: Slips, worlds: int, rng: np.random.Generator
) -> np.ndarray:
    """What to add to the log-odds of the `slips` of these unread `rows`: float32 (slips, worlds)."""
    shared, own, shift = covariates.of(rows, slips)
    evidence, skipped = _evidence(covariates)
    x = sparse.hstack([sparse.csr_array(shared), own], "csr")
    x.resize(x.shape[0], evidence.x.shape[1])
    is_shared = np.arange(x.shape[1]) % (shared.shape[1] + own.shape[1]) < shared.shape[1]
    used = np.unique(np.concatenate([x.indices, evidence.x.indices, np.flatnonzero(evidence.seen)]))
    evidence = Evidence(
        evidence.slips, evidence.x[:, used], evidence.shift, evidence.weights, evidence.seen[used]
    )

    # Now and then a model is much further off than usual, and the answers say whether this one is.
    fits, mode = [], np.zeros(len(used))
    for scale in constants.SCALES:
        fits.append(evidence.fit(np.where(is_shared[used], scale**-2.0, 1), mode))
        mode = fits[-1][0]
    odds = np.log(list(constants.SCALES.values())) + [fit for *_, fit in fits]
    counts = np.diff((softmax(odds).cumsum() * worlds).round().astype(int), prepend=0)
    parts = [
        _draw(evidence, mode, factor, skipped[used], count, rng)
        for (mode, factor, _), count in zip(fits, counts, strict=True)
        if count
    ]
    corrections = np.hstack(parts)[:, rng.permutation(worlds)].astype(np.float32)
    found = x[:, used].astype(np.float32) @ corrections
    found += shift[:, None].astype(np.float32)
    return found


def _draw(
    evidence: Evidence,
    mode: np.ndarray,
    factor: SuperLU,
    skipped: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Corrections, (covariates, count). They come in opposite pairs, so chance does not move their mean."""
    noise = rng.normal(size=(len(mode), max(count + 1, RECENTRED_ON) // 2))
    moved = factor.solve((factor.L @ (np.sqrt(factor.U.diagonal())[:, None] * noise))[factor.perm_r])
    moved = np.stack([moved, -moved], 2).reshape(len(mode), -1)
    # Doubt about small chances raises their mean, and it is the mean that has to agree with the answers.
    at_mode, around = (
        evidence.chances(mode[:, None]),
        evidence.chances(mode[:, None] + moved[:, :RECENTRED_ON]),
    )
    excess = evidence.x.T @ (evidence.weights * (around.mean(1) - at_mode[:, 0]))
    # People skip what is hard, so any part of the skipped checks may be wrong.
    hidden = factor.solve(skipped)[:, None] * rng.beta(0.3, 1, count)
    return (mode - factor.solve(excess))[:, None] + moved[:, :count] + hidden


def _evidence(covariates: Covariates) -> tuple[Evidence, np.ndarray]:
    """That of the answers, and what it would add to `seen` if every skipped check had its likeliest slip."""
    standing = covariates.standing
    answers = standing.answers
    at, kinds = _witnesses(standing)
    picks = Picks(standing, answers.rows[at])
    picks.odds *= answers.known[at]
    possible, made = picks.possible(), picks.made(answers.labels[at])
    weights = _weights(
        standing, at, np.bincount(possible.at, possible.odds / (1 + possible.odds) ** 2, len(at))
    )
    apart = np.hypot(constants.TYPICAL_APART, constants.STRANGE_APART * standing.strange)
    departures = (kinds == PICKED) * constants.PICKED_APART, (kinds == EXAMPLE) * apart

    def design(slips: Slips) -> tuple[sparse.csr_array, np.ndarray]:
        shared, own, shift = covariates.of(picks.rows, slips)
        x = sparse.hstack([sparse.csr_array(shared), own], "csr")
        return sparse.hstack(
            [x, *(sparse.diags_array(each[slips.at]) @ x for each in departures)], "csr"
        ), shift

    x, shift = design(possible)
    evidence = Evidence(possible, x, shift, weights[possible.at], weights[made.at] @ design(made)[0])
    skipped = np.zeros(x.shape[1])
    if len(standing.skipped):
        slips = Picks(standing, standing.skipped).possible()
        shared, own, _ = covariates.of(standing.skipped, slips)
        part = slips.odds / np.bincount(slips.at, slips.odds)[slips.at]
        skipped[: shared.shape[1] + own.shape[1]] = np.append(part @ shared, part @ own)
    return evidence, skipped


def _witnesses(standing: Standing) -> tuple[np.ndarray, np.ndarray]:
    """The places among the answers of those that serve as evidence, and the kind of each."""
    answers = standing.answers
    is_example = np.arange(len(answers.rows)) < answers.examples
    kinds = np.select([is_example, standing.drawn > 0], [EXAMPLE, DRAWN], PICKED)
    counts = standing.counts_once & ~np.isin(answers.rows, standing.hasty.rows)
    shuffled, room = (
        np.random.default_rng(0).permutation(np.flatnonzero(counts)),
        MOST_CELLS // len(answers.labels.T),
    )
    at = np.sort(
        np.concatenate(
            [shuffled[kinds[shuffled] == k][: min(most, room)] for k, most in enumerate(MOST_OF_KIND)]
        )
    )
    return at, kinds[at]


def _weights(standing: Standing, at: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """1, but a drawn answer counts for the documents that it stands for.

    Uneven weights waste evidence, so together they count for as much as they are worth, and no more.
    """
    weights, drawn = np.ones(len(at)), np.flatnonzero(standing.drawn[at])
    if len(drawn):
        rows, copies = standing.answers.rows, np.bincount(standing.copies)
        left = len(standing.unread) + len(rows) - at[drawn]  # When each was drawn.
        stands_for = copies[standing.copies[rows[at[drawn]]]] / (standing.drawn[at[drawn]] * left)
        stands_for, doubt = stands_for.clip(0.1, 10) ** constants.POWER, doubt[drawn] + 1e-9
        weights[drawn] = stands_for * (doubt @ stands_for) / (doubt @ stands_for**2)
    return weights
