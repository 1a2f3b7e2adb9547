"""How many documents truly have each label, in any segments of them.

Answers are counted. The other documents add their corrected chances, so the range holds the errors left.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ranking.estimates.beliefs import Beliefs
from ranking.estimates.calibration import can_estimate
from ranking.estimates.tallies import BANDS, Tally, sided_tally
from ranking.ranges import TAIL, Estimate
from ranking.standing import Standing

SPREAD = 0.35  # In log-odds: how far a label's correction in one segment may be from that of all documents.
PULLS = np.linspace(0, 1.25, 6)  # The parts of a gap that may have to be added back, all as likely.
IMAGINED, STEPS = 0.5, 10
FEWEST_ASKED = 30  # Until so many answers know of a label added later, its range allows for anything.
DRAWS, FEWEST_WORLDS = 400_000, 100


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """`sizes` is (segments,). The others are (segments, labels), and `labelled` counts today's labels."""

    sizes: np.ndarray
    labelled: np.ndarray
    low: np.ndarray
    value: np.ndarray
    high: np.ndarray

    def shares(self, segment: int) -> list[Estimate]:
        ends = np.column_stack([self.low[segment], self.value[segment], self.high[segment]])
        return [Estimate(*each) for each in (ends / self.sizes[segment]).tolist()]


def shares_of(standing: Standing, rows: np.ndarray) -> dict[str, Estimate]:
    return dict(zip(standing.scheme.names, count_labels(Beliefs(standing), [rows]).shares(0), strict=True))


def count_labels(beliefs: Beliefs, segments: Sequence[np.ndarray]) -> LabelCounts:
    """Each segment is distinct rows. With too little evidence, the range allows for any answers."""
    standing, sizes = beliefs.standing, np.array([len(rows) for rows in segments])
    answers, shape = standing.answers, standing.scores.shape
    members = sparse.csr_array(
        (np.ones(sizes.sum(), np.float32), np.concatenate(segments), np.append(0, sizes.cumsum())),
        (len(segments), shape[0]),
    )
    answered, labelled = members[:, answers.rows], (members @ standing.decided).toarray().astype(float)
    settled = answered @ answers.labels
    most = settled + sizes[:, None] - answered @ answers.known
    if not can_estimate(standing) or (most == settled).all():
        return LabelCounts(sizes, labelled, settled, labelled, most)

    rng = np.random.default_rng(3)
    worlds = min(max(DRAWS // labelled.size, FEWEST_WORLDS), beliefs.worlds)
    tallies, together = zip(*_open_cells(standing, segments), strict=True)
    cells = Tally(np.array([each.count for each in tallies]), np.array([each.mass for each in tallies]))
    lean = _leans(standing, answered, _gaps(beliefs, cells, settled, sizes), rng, worlds)
    # Each error of a single choice shows in two cells, and `_balanced` then takes half of the variance away.
    clump = np.array(together)[:, None] * (1 + standing.scheme.is_single)
    missed, false = (_errors(beliefs, cells, claimed, lean, clump, rng) for claimed in (False, True))
    draws = labelled + missed - false
    for group in map(list, standing.scheme.single_choice):
        draws[..., group] = _balanced(draws[..., group], labelled[:, group].sum(1))
    low, high = np.quantile(draws, [TAIL, 1 - TAIL], axis=0)
    if answers.asked is not None:
        is_new = answers.known.sum(0) < FEWEST_ASKED
        low, high = np.where(is_new, settled, low), np.where(is_new, most, high)
    low, value, high = np.clip([low.round(), draws.mean(0), high.round()], settled, most)
    return LabelCounts(sizes, labelled, np.minimum(low, value), value, np.maximum(high, value))


def _balanced(draws: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Moves the counts on the last axis to add up to `total`, each as far as it varies with their sum."""
    sums = draws.sum(-1, keepdims=True)
    parts = ((draws - draws.mean(0)) * (sums - sums.mean(0))).mean(0).clip(1e-9)
    return draws + parts / parts.sum(-1, keepdims=True) * (total[..., None] - sums)


def _open_cells(standing: Standing, segments: Sequence[np.ndarray]) -> list[tuple[Tally, float]]:
    """For each segment, the cells that nobody has settled, and how many documents err together there."""
    answers, found = standing.answers, []
    place = np.full(standing.scores.shape[0], -1)
    place[answers.rows] = np.arange(len(answers.rows))
    unasked = None if answers.asked is None else sparse.csr_array(~answers.known)
    for rows in segments:
        waiting = rows[place[rows] < 0]
        scores = standing.scores[waiting]
        cells, together = sided_tally(scores, standing.decided[waiting]), 1.0
        if (standing.copies[waiting] != waiting).any():
            _, group, copies = np.unique(standing.copies[waiting], return_inverse=True, return_counts=True)
            together = np.average(copies[group], weights=scores.doubt() + 1e-9)
        if unasked is not None:
            done = rows[place[rows] >= 0]
            cells += sided_tally(standing.scores[done], standing.decided[done], unasked[place[done]])
        found.append((cells, together))
    return found


def _gaps(beliefs: Beliefs, cells: Tally, settled: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each segment's log-odds of each label less the pool's, if the texts said nothing else of the segment.

    That is Saerens's adjustment of a classifier to new priors, by expectation and maximisation.
    """
    expected = (beliefs.claimed + beliefs.unclaimed).mass.sum(1) + beliefs.answers.sum(axis=0)
    usual = ((expected + 0.5) / (len(beliefs.standing.pool) + 1)).clip(0, 1 - 1e-6)
    # Imagined documents of the usual kind keep chance from passing for a gap.
    imagined, log_odds, gaps = (
        IMAGINED / np.minimum(usual, 1 - usual),
        cells.log_odds,
        np.zeros(settled.shape),
    )
    for _ in range(STEPS):
        found = settled + (cells.count * expit(log_odds + gaps[..., None])).sum(-1)
        gaps = logit((found + imagined * usual) / (sizes[:, None] + imagined)) - logit(usual)
    return gaps


def _leans(
    standing: Standing, answered: sparse.csr_array, gaps: np.ndarray, rng: np.random.Generator, worlds: int
) -> np.ndarray:
    """What to add to the log-odds in each segment, (worlds, segments, labels).

    The model cannot see segments, so it pulls their shares together. If a segment shows in the text, none of
    its gap is to be added back, and if it shows only in the labels, all. Its own answers tell which.
    """
    answers, (segments, labels) = standing.answers, gaps.shape
    segment, answer = answered.nonzero()
    cells = standing.scores.kept[answers.rows[answer]].tocoo()
    at, segment, label = answer[cells.row], segment[cells.row], cells.col
    y, odds = answers.labels[at, label], logit(cells.data.clip(1e-4, 1 - 1e-4))
    worth = np.where(at < answers.examples, 1 - standing.strange, 1) * standing.counts_once[at]
    worth = worth * answers.known[at, label] / (1 + standing.scheme.is_single[label])

    gap = gaps[segment, label]
    misfit = np.array(
        [
            np.bincount(segment, worth * np.logaddexp(0, (1 - 2 * y) * (odds + p * gap)), segments)
            for p in PULLS
        ]
    )
    pull = PULLS[(rng.gumbel(size=(worlds, *misfit.shape)) - misfit).argmax(1)]

    # What is left over, in one step of Newton's method.
    p = expit(odds + pull.mean(0)[segment] * gap)
    surprise, information = (
        np.bincount(segment * labels + label, worth * each, gaps.size).reshape(gaps.shape)
        for each in (y - p, p * (1 - p))
    )
    variance = 1 / (SPREAD**-2 + information)
    noise = rng.standard_normal((worlds, *gaps.shape), np.float32)
    return pull[..., None] * gaps + variance * surprise + noise * np.sqrt(variance)


def _errors(
    beliefs: Beliefs,
    cells: Tally,
    claimed: bool,
    lean: np.ndarray,
    clump: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The false labels among the `claimed` cells, or the missed among the others, shaped like `lean`."""
    count, mass = (part[..., claimed * BANDS :][..., :BANDS] for part in (cells.count, cells.mass))
    whole = Tally(count.sum(0), mass.sum(0))
    chances = beliefs.chances(whole, claimed=claimed, worlds=len(lean))
    if claimed:
        chances, lean = 1 - chances, -lean
    else:
        count = mass.clip(0) / expit(whole.log_odds)  # The lowest band's chances differ widely.
    mean, squares = (
        np.einsum("wlb,slb->wsl", each, count.astype(np.float32), optimize=True).clip(1e-12)
        for each in (chances, chances**2)
    )
    # As in `draw_counts`, one binomial stands for the bands. Its trials come in clumps.
    trials = np.ceil(np.minimum(mean**2 / squares, count.sum(-1) + 1e-9) / clump)
    chance = expit(logit((mean / clump / trials).clip(1e-12, 1 - 1e-9)) + lean)
    return rng.binomial(trials.astype(int), chance) * clump
