"""How far the model's probabilities may be from the truth: draws of a correction to their log-odds.

The correction says whether decisions are wrong more often than they look, whether labels are commoner, and
whether rare ones are, each for close calls and for sure ones. It is a Bayesian logistic regression (by
Laplace's method) on the held-out probabilities of the answered documents. Spot checks show it as it is among
the waiting documents. The examples and the picked reviews each show it plus a departure of their own, which
limits what any number of them can prove. Every label also has an offset.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from ranking import constants
from ranking.estimates.tallies import CENTRES, Tally, sided_tally
from ranking.resemblance import CHOSEN_UNTIL
from ranking.standing import Standing

FEWEST_DOCUMENTS, FEWEST_OF_EACH_ANSWER = CHOSEN_UNTIL, 5
FEWEST_REVIEWS, ENOUGH_REVIEWS = 40, 50
LABEL_SPREAD = 0.3

# Along the last axis of a sided tally: first the cells that are not claimed, then those that are.
_WRONG = np.repeat([1.0, -1.0], len(CENTRES))  # The way in which the log-odds move when errors grow.
_SURE = ((-_WRONG * np.tile(CENTRES, 2)).clip(0, 6) - 1.5) / 3
_SHAPES = np.column_stack([_WRONG, _WRONG * _SURE, np.ones(len(_SURE)), _SURE, np.ones(len(_SURE)), _SURE])


def can_estimate(standing: Standing) -> bool:
    """Whether enough is labelled to say how far the model can be trusted."""
    answers, reviews = standing.answers, standing.reviews
    yes = int(answers.labels.sum())
    varied = min(yes, int(answers.known.sum()) - yes) >= FEWEST_OF_EACH_ANSWER
    return reviews >= ENOUGH_REVIEWS or (varied and (reviews >= FEWEST_REVIEWS or standing.strange < 1))


def corrections(standing: Standing, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Float32 (draws, labels, sided bands), to add to the log-odds of the waiting documents."""
    answers, single = standing.answers, standing.scheme.is_single
    scores, given = standing.scores[answers.rows], sparse.csr_array(answers.labels)
    is_example = np.arange(len(answers.rows)) < answers.examples
    is_check = standing.drawn > 0
    apart = np.hypot(constants.TYPICAL_SPREAD, constants.STRANGE_SPREAD * standing.strange)
    cells, positives = [], []
    for members in (is_check, is_example, ~is_check & ~is_example):
        rows = np.flatnonzero(members & standing.counts_once)
        part, claimed = scores[rows], standing.held_out[rows]
        asked = sided_tally(part, claimed)
        if answers.asked is not None:
            asked -= sided_tally(part, claimed, sparse.csr_array(~answers.known[rows]))
        cells.append(asked)
        positives.append(sided_tally(part, claimed, given[rows]).count)
    # Each kind of answer sees the shared correction and its own departure, all in units of their spreads.
    sees = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1]]) * [constants.SPREAD, apart, constants.PICKED_SPREAD]
    # A single choice has as many labels whatever the model says, so all the spread goes to its errors. Each
    # of those shows in two cells.
    rarity = _rarity(standing) * constants.RARITY_SPREAD / constants.SPREAD
    applies = np.column_stack([*[np.sqrt(1 + single)] * 2, ~single, ~single, rarity, rarity])
    weights, offsets = _posterior(
        Tally(np.hstack([part.count for part in cells]), np.hstack([part.mass for part in cells])),
        np.hstack(positives),
        np.kron(sees, _SHAPES),
        np.tile(applies, len(sees)),
        np.where(single, 0.5, 1)[:, None],
        rng.normal(size=(draws, sees.shape[1] * _SHAPES.shape[1] + len(single))),
    )
    shared = constants.SPREAD * weights[:, : _SHAPES.shape[1]]
    shared[:, 0] += _hidden_by_skips(standing, draws, rng)
    curves = (shared[:, None, :] * applies).astype(np.float32) @ _SHAPES.T.astype(np.float32)
    return curves + offsets.astype(np.float32)[:, :, None]


def _rarity(standing: Standing) -> np.ndarray:
    """How many factors of e each label is rarer than most given labels are; 0 for one that is never met."""
    sizes = (
        standing.scores.totals()
        - standing.scores[standing.answers.rows[: standing.answers.examples]].totals()
    )
    sizes = sizes.clip(1e-9)
    logs = np.log1p(sizes)
    return (np.average(logs, weights=sizes) - logs) * sizes.clip(max=1)


def _hidden_by_skips(standing: Standing, draws: int, rng: np.random.Generator) -> np.ndarray:
    """People skip what is hard. Any part of the documents that skipped checks stand for may be wrong."""
    if not len(standing.skipped):
        return np.zeros(draws)
    share = len(standing.skipped) / (len(standing.skipped) + np.count_nonzero(standing.drawn) + 1)
    kept, claimed = standing.scores.kept[standing.waiting], standing.decided[standing.waiting]
    wrong = kept.sum() + claimed.sum() - 2 * (kept * claimed).sum()
    return np.log1p(rng.beta(0.3, 1, draws) * share * 2 * claimed.sum() / (wrong + 1))


def _posterior(
    cells: Tally,
    positives: np.ndarray,
    shapes: np.ndarray,
    applies: np.ndarray,
    worth: np.ndarray,
    noise: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `noise`, a draw of the weights of `shapes` (bands, weights) and of the labels' offsets.

    `applies` (labels, weights) scales each shape for each label, and `worth` (labels, 1) its evidence.
    """
    log_odds, count, positives = cells.log_odds, cells.count * worth, positives * worth
    weights, offsets = np.zeros(shapes.shape[1]), np.zeros(len(positives))
    pairs = shapes[:, :, None] * shapes[:, None, :]
    for _ in range(50):
        chance = expit(log_odds + (applies * weights) @ shapes.T + offsets[:, None])
        residual, curvature = positives - count * chance, count * chance * (1 - chance)
        # Newton's step, with the offsets eliminated, as there may be thousands.
        own = curvature.sum(1) + LABEL_SPREAD**-2
        coupling = curvature @ shapes * applies / own[:, None]
        shared = np.eye(len(weights)) - coupling.T * own @ coupling
        shared += np.einsum("li,lij,lj->ij", applies, np.tensordot(curvature, pairs, 1), applies)
        pull = residual.sum(1) - offsets / LABEL_SPREAD**2
        step = np.linalg.solve(shared, (residual @ shapes * applies).sum(0) - weights - pull @ coupling)
        offset_step = pull / own - coupling @ step
        length = max(np.abs(shapes @ step).max(), np.abs(offset_step).max())
        weights, offsets = weights + step / max(length, 1), offsets + offset_step / max(length, 1)
        if length < 1e-3:
            break
    moved = noise[:, : len(weights)] @ np.linalg.inv(np.linalg.cholesky(shared))
    return weights + moved, offsets + noise[:, len(weights) :] / np.sqrt(own) - moved @ coupling.T
