"""How far the model's probabilities may be from the truth: draws of a correction to their log-odds.

It is a Bayesian logistic regression of the answers on their held-out probabilities, by Laplace's method.
Everything is sparse, as each of thousands of labels has covariates of its own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from ranking import constants
from ranking.estimates.covariates import Covariates
from ranking.estimates.evidence import Evidence
from ranking.estimates.slips import Slips

RECENTRED_ON = 64  # Worlds.
SKIPS_WRONG = 0.5, 0.5  # The beta distribution of the part of the skipped checks that are wrong.


def shifts(
    covariates: Covariates, rows: np.ndarray, slips: Slips, worlds: int, rng: np.random.Generator
) -> np.ndarray:
    """What to add to the log-odds of the `slips` of these unread `rows`: float32 (slips, worlds)."""
    (x, shift), evidence = covariates.of(rows, slips), Evidence.of(covariates)
    used = np.unique(np.concatenate([x.indices, evidence.x.indices, np.flatnonzero(evidence.seen)]))
    # The model has learnt from the drawn answers too, so a prior centred on it would count them twice.
    fading = 1 + np.count_nonzero(covariates.standing.drawn) / constants.PRIOR_HALVED
    # That of single labels fades more slowly, as each sees few of them.
    is_shared = used % x.shape[1] < covariates.shared
    drawn = Posterior.fit(evidence.only(used), fading ** -(1.0 + is_shared)).draw(worlds, rng)
    own = used[used < x.shape[1]]  # Not the departures.
    found = x[:, own].astype(np.float32) @ drawn[: len(own)].astype(np.float32)
    found += shift[:, None].astype(np.float32)
    return found


@dataclass(frozen=True, eq=False)
class Posterior:
    """The likeliest correction, and the factors of the `curvature` there and of the slope's `variance`."""

    evidence: Evidence
    mode: np.ndarray
    curvature: SuperLU
    variance: SuperLU

    @classmethod
    def fit(cls, evidence: Evidence, usual: np.ndarray) -> Self:
        """By Newton's method. `usual` is the precision of the prior.

        Now and then a model is far off in some way, so the prior gives way where the answers pull hard.
        """
        x, weights, mode = evidence.x, evidence.weights, np.zeros(evidence.x.shape[1])
        for _ in range(50):
            precision = usual / np.maximum(1, (constants.TAILS + usual * mode**2) / (constants.TAILS + 1))
            chances = evidence.chances(mode[:, None])[:, 0]
            curvature = _information(evidence, chances, weights, precision)
            slope = evidence.seen - (weights * chances) @ x - precision * mode
            step = curvature.solve(slope)
            mode = mode + step / max(np.abs(x @ step).max(initial=0) / 2, 1)
            if slope @ step < 0.01:
                break
        # An answer that counts twice says no more than once, and brings twice its luck.
        return cls(evidence, mode, curvature, _information(evidence, chances, weights**2, precision))

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Corrections, (covariates, count). They come in opposite pairs, so luck does not move their mean."""
        evidence, mode, curvature = self.evidence, self.mode[:, None], self.curvature
        noise = rng.normal(size=(len(mode), max(count + 1, RECENTRED_ON) // 2))
        noise = self.variance.L @ (np.sqrt(self.variance.U.diagonal())[:, None] * noise)
        moved = curvature.solve(noise[self.variance.perm_r])
        moved = np.stack([moved, -moved], 2).reshape(len(mode), -1)
        # Doubt about small chances raises their mean, and it is the mean that has to agree with the answers.
        raised = evidence.chances(mode + moved[:, :RECENTRED_ON]).mean(1) - evidence.chances(mode)[:, 0]
        centre = self.mode - curvature.solve(evidence.x.T @ (evidence.weights * raised))
        # People skip what is hard, so any part of the skipped checks may be wrong.
        hidden = curvature.solve(evidence.skipped)[:, None] * rng.beta(*SKIPS_WRONG, count)
        return centre[:, None] + moved[:, :count] + hidden


def _information(evidence: Evidence, chances: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> SuperLU:
    """Fisher's, with the prior's. Without pivoting, its factors are Cholesky's but for a scale."""
    x, together = evidence.x, evidence.slips.by_question
    expected = sparse.diags_array(chances) @ x
    weighed = sparse.diags_array(weights) @ expected
    total = x.T @ weighed - (together @ expected).T @ (together @ weighed) + sparse.diags_array(prior)
    return splu(total.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
