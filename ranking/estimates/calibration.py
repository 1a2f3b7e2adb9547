"""How far the model's probabilities may be from the truth: draws of a correction to their log-odds.

The correction is a curve shared by all labels plus an offset for each. Held-out probabilities of the
labelled documents say what it is among them (a Bayesian logistic regression, by Laplace's method).
The waiting documents are never quite like those, so each draw also gets a drift that no amount of
evidence removes.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from ranking.estimates.tallies import CENTRES, Tally, tally
from ranking.standing import Standing

FEWEST_DOCUMENTS, FEWEST_OF_EACH_ANSWER = 20, 5

# Standard deviations, in log-odds.
CURVE_SPREAD = 0.6
LABEL_SPREAD = 0.3
DRIFT_SHIFT, DRIFT_SHARPNESS = 0.06, 0.1
DRIFT_FEWER_ERRORS, DRIFT_MORE_ERRORS, SINGLE_CHOICE = 0.06, 0.12, 2.5

# What the queue has passed over many times is safer than its score says: by this much, at the very end.
SURVIVAL = 0.4
REVIEW_WEIGHT = 0.25
# With this many labels given, half of the mean correction applies: a few odd ones would bend it too far.
HALF_BELIEVED = 20
DOUBT_QUANTILES = (0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)

# The curve is smooth over about this many bands, so a few components describe it.
_LENGTH = 3.0
_COVARIANCE = CURVE_SPREAD**2 * np.exp(-(((CENTRES[:, None] - CENTRES) / _LENGTH) ** 2) / 2)
_VALUES, _VECTORS = np.linalg.eigh(_COVARIANCE)
_BASIS = (_VECTORS * np.sqrt(_VALUES.clip(0)))[:, -8:]


def has_evidence(standing: Standing) -> bool:
    """Whether enough is labelled to say how far the model can be trusted."""
    answers = standing.answers
    yes = int(answers.labels.sum())
    no = int(answers.known.sum()) - yes
    return len(answers.rows) >= FEWEST_DOCUMENTS and min(yes, no) >= FEWEST_OF_EACH_ANSWER


def corrections(standing: Standing, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Float32 (draws, labels, bands), to add to the log-odds of the waiting documents."""
    answers = standing.answers
    scores = standing.scores[answers.rows]
    weights = _likeness(standing)
    cells = tally(scores, weights=weights)
    if answers.asked is not None:
        cells -= tally(scores, sparse.csr_array(~answers.known), weights)
    positives = tally(scores, sparse.csr_array(answers.labels), weights).count
    withheld = HALF_BELIEVED / (HALF_BELIEVED + positives.sum())
    curve, offsets = (part - withheld * part.mean(0) for part in _posterior(cells, positives, draws, rng))
    shift, sharpness = rng.normal(size=(2, draws, 1))
    progress = np.sqrt(1 - len(standing.waiting) / len(standing.pool))
    sharpness = DRIFT_SHARPNESS * sharpness + SURVIVAL * progress
    curve = curve + DRIFT_SHIFT * shift + sharpness * np.tanh(CENTRES / 3)
    return curve.astype(np.float32)[:, None, :] + offsets.astype(np.float32)[:, :, None]


def error_drift(standing: Standing, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Float32 (draws, labels, 1), to add to the log-odds that a decision is wrong, whichever way it went.

    Held-out scores flatter a model more often than they wrong it, so it reaches further upwards. It counts
    more in a single-choice group, where errors come in pairs and the other drifts cancel out. And the fewer
    labels have been given, the less the answers can say about the kinds of document that are being missed.
    """
    scheme = standing.scheme
    drift, weight = rng.normal(size=(draws, 1, 1)), np.ones((len(scheme.names), 1))
    weight[[column for group in scheme.single_choice for column in group]] = SINGLE_CHOICE
    drift = drift * np.where(drift > 0, DRIFT_MORE_ERRORS, DRIFT_FEWER_ERRORS) * weight
    luck = rng.normal(size=(draws, 1, 1)) / np.sqrt(standing.answers.labels.sum() + 1)
    return (drift + luck).astype(np.float32)


def _likeness(standing: Standing) -> np.ndarray:
    """How much each labelled document says about the waiting ones, from 0 to 1.

    That is the share of the pool's documents, as doubtful as it is, that still wait. Reviews count for
    less than examples: they were picked for being hard, in ways that their scores no longer show.
    """
    answers, kept = standing.answers, standing.scores.kept
    doubt = sparse.csr_array((kept.data * (1 - kept.data), kept.indices, kept.indptr), kept.shape).sum(axis=1)
    edges = np.quantile(doubt[standing.pool], DOUBT_QUANTILES)
    level = np.searchsorted(edges, doubt)
    waiting, pool = (
        np.bincount(level[rows], minlength=len(edges) + 1) for rows in (standing.waiting, standing.pool)
    )
    weights = ((waiting + 0.5) / (pool + 0.5))[level[answers.rows]]
    weights[answers.examples :] *= REVIEW_WEIGHT
    if standing.copies is not None:
        _, group, size = np.unique(standing.copies[answers.rows], return_inverse=True, return_counts=True)
        weights /= size[group]
    return weights


def _posterior(
    cells: Tally, positives: np.ndarray, draws: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the curve (draws, bands) and of the labels' offsets (draws, labels)."""
    log_odds, weights, offsets = cells.log_odds, np.zeros(_BASIS.shape[1]), np.zeros(len(positives))
    for _ in range(50):
        chance = expit(log_odds + _BASIS @ weights + offsets[:, None])
        residual, curvature = positives - cells.count * chance, cells.count * chance * (1 - chance)
        # Newton's step, with the offsets eliminated, as there may be thousands.
        own = curvature.sum(1) + LABEL_SPREAD**-2
        coupling = curvature @ _BASIS / own[:, None]
        shared = _BASIS.T * curvature.sum(0) @ _BASIS + np.eye(len(weights)) - coupling.T * own @ coupling
        pull = residual.sum(1) - offsets / LABEL_SPREAD**2
        step = np.linalg.solve(shared, residual.sum(0) @ _BASIS - weights - pull @ coupling)
        offset_step = pull / own - coupling @ step
        length = max(np.abs(_BASIS @ step).max(), np.abs(offset_step).max())
        weights, offsets = weights + step / max(length, 1), offsets + offset_step / max(length, 1)
        if length < 1e-3:
            break
    noise = rng.normal(size=(draws, len(weights))) @ np.linalg.inv(np.linalg.cholesky(shared))
    offset_noise = rng.normal(size=(draws, len(offsets))) / np.sqrt(own) - noise @ coupling.T
    return (weights + noise) @ _BASIS.T, offsets + offset_noise


def spot_check_share(standing: Standing) -> float:
    """The share of the next reviews to draw at random: more while little is known of the pool."""
    return 0.02 + 0.3 / (1 + (standing.answers.examples + np.count_nonzero(standing.drawn)) / 20)
