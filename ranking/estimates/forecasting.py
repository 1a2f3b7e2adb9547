"""Playing the queue forward in every world, with each answer right."""

import numpy as np

from ranking import constants
from ranking.estimates.beliefs import Beliefs, draw_counts
from ranking.estimates.figures import overall
from ranking.estimates.tallies import tally
from ranking.forecast import Band, Forecast
from ranking.measures import Table, averaged

# Shares of the queue, closer together where the curve is steep.
SHARES = np.linspace(0, 1, 21) ** 2
MOST_WORLDS = 160
MOST_CELLS = 100_000  # Worlds times labels, which bounds the memory.

# Factors on what retraining gains. Where F is low, most errors are ones that no model learns to avoid.
SLOW_USUAL_FAST = np.array([[0.75], [1.0], [1.3]])
# In the slow case the queue is also a little worse than it looks.
PACE = np.array([[0.95], [1.0], [1.0]])
# The worlds keep today's model, while a real review finds whole runs of a rare label once it has met one.
# Surprises are therefore mostly good ones, and the range leans that way.
QUANTILES = (0.1, 0.5, 0.99)


def look_ahead(beliefs: Beliefs) -> Forecast:
    standing, method = beliefs.standing, beliefs.standing.method
    queue = standing.head(len(standing.waiting))
    steps = np.unique(np.ceil(SHARES * len(queue)).astype(int))
    place = np.zeros(len(beliefs.groups), int)
    place[beliefs.groups[queue]] = np.arange(len(queue))
    tables = _tables(
        beliefs, np.searchsorted(steps, place[beliefs.groups[standing.waiting]], "right"), len(steps)
    )
    growth = 1 + steps / max(len(standing.answers.rows), 1)
    power = averaged(beliefs.now, "micro", method.beta).mean() ** constants.LEARNING * SLOW_USUAL_FAST
    worth = np.minimum(steps * PACE * growth**power, steps[-1])
    worth[:, -1] = steps[-1]

    def band(measure: str) -> Band:
        draws = averaged(tables, method.average, method.beta, measure=measure, skip_empty=True).T
        lines = np.quantile(draws, QUANTILES, axis=0)
        now = overall(beliefs.now, method, measure)
        lines[:, 0] = now.low, now.value, now.high
        rising = np.maximum.accumulate(lines, axis=1)
        return [np.interp(at, steps, line).tolist() for at, line in zip(worth, rising, strict=True)]

    return Forecast(steps.tolist(), band("f"), band("recall"))


def _tables(beliefs: Beliefs, reviewed_by: np.ndarray, steps: int) -> Table:
    """The table at each step, (steps, worlds, labels). `reviewed_by` is each waiting document's step."""
    claimed, unclaimed, suggested = beliefs.claimed, beliefs.unclaimed, beliefs.suggested
    claims_seen, cells_seen = np.zeros((2, steps, *claimed.count.shape))
    for step in range(1, steps):
        part = np.flatnonzero(reviewed_by == step)
        scores = beliefs.waiting_scores[part]
        claims_seen[step] = claims_seen[step - 1] + tally(scores, suggested[part]).count
        cells_seen[step] = cells_seen[step - 1] + tally(scores).count
    worlds = min(MOST_WORLDS, MOST_CELLS // len(claimed.count))
    right = beliefs.chances(claimed, claimed=True, worlds=worlds)
    missing = beliefs.chances(unclaimed, claimed=False, worlds=worlds)
    rng = np.random.default_rng(2)
    open_claims, others_seen = claimed.count - claims_seen, cells_seen - claims_seen
    false = draw_counts(1 - right, open_claims, rng)
    found = draw_counts(
        np.concatenate([right, missing], axis=-1), np.concatenate([claims_seen, others_seen], axis=-1), rng
    )
    true = beliefs.answers.sum(axis=0) + found + open_claims.sum(-1)[:, None] - false
    return Table(true, false, draw_counts(missing, unclaimed.count - others_seen, rng))
