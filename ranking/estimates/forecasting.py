"""Playing the queue forward in every world, with each answer right."""

import numpy as np

from ranking import constants
from ranking.estimates.figures import overall
from ranking.estimates.worlds import Worlds, membership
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


def look_ahead(worlds: Worlds) -> Forecast:
    standing, method = worlds.standing, worlds.standing.method
    queue = standing.head(len(standing.unread))
    steps = np.unique(np.ceil(SHARES * len(queue)).astype(int))
    place = np.zeros(len(standing.copies), int)
    place[standing.copies[queue]] = np.arange(len(queue))
    reviewed_by = np.searchsorted(steps, place[standing.copies[standing.unread]], "right")
    tables = _tables(worlds, [standing.unread[reviewed_by == step] for step in range(len(steps))])
    growth = 1 + steps / max(len(standing.answers.rows), 1)
    power = averaged(worlds.now, "micro", method.beta).mean() ** constants.LEARNING * SLOW_USUAL_FAST
    worth = np.minimum(steps * PACE * growth**power, steps[-1])
    worth[:, -1] = steps[-1]

    def band(measure: str) -> Band:
        draws = averaged(tables, method.average, method.beta, measure=measure, skip_empty=True)
        lines = np.quantile(draws, QUANTILES, axis=0)
        now = overall(worlds.now, method, measure)
        lines[:, 0] = now.low, now.value, now.high
        rising = np.maximum.accumulate(lines, axis=1)
        return [np.interp(at, steps, line).tolist() for at, line in zip(worth, rising, strict=True)]

    return Forecast(steps.tolist(), band("f"), band("recall"))


def _tables(worlds: Worlds, reviewed: list[np.ndarray]) -> Table:
    """The table once each run of rows is `reviewed`, and those before it: (worlds, steps, labels)."""
    standing, now = worlds.standing, worlds.now
    count, pool = min(MOST_WORLDS, MOST_CELLS // now.tp.shape[1]), standing.pool
    parts = [*reviewed, np.setdiff1d(pool, standing.unread, assume_unique=True)]
    table = worlds.tables(standing.decided, membership(parts, len(standing.copies)), count)
    false, missed = (wrong[:, ::-1].cumsum(1)[:, -2::-1] for wrong in (table.fp, table.fn))
    return Table((table.tp + table.fn).sum(1, keepdims=True) - missed, false, missed)
