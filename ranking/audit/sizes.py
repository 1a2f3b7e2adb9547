"""How large an audit must be for the precision wanted, found by rehearsing audits on the model's beliefs."""

from dataclasses import dataclass

import numpy as np

from ranking.audit.certificate import Certificate
from ranking.audit.design import sample, stratify
from ranking.audit.risk import Risk
from ranking.standing import Standing

SIZES = (50, 100, 200, 400, 800, 1600, 3200, 6400)
REHEARSALS, DRAWS = 4, 400


@dataclass(frozen=True, eq=False)
class Rehearsals:
    """The expected interval for F at each of the rising `sizes`: its width, and its reach below the guess."""

    sizes: np.ndarray
    widths: np.ndarray
    below: np.ndarray

    def size_for(self, width: float) -> int:
        """The size, in tens, at which the interval is expected to be `width` from end to end."""
        if not 0 < width <= 1:
            raise ValueError(f"An interval's width must be above 0 and at most 1, not {width}.")
        # Width falls about as the root of the size, so that is the scale on which to interpolate.
        size = np.interp(width, self.widths[::-1], self.sizes[::-1] ** -0.5) ** -2
        return int(min(np.ceil(round(size, 6) / 10) * 10, self.sizes[-1]))

    def reach_below(self, size: int) -> float:
        return float(np.interp(size**-0.5, self.sizes[::-1] ** -0.5, self.below[::-1]))


def rehearse(standing: Standing, *, machine_only: bool) -> Rehearsals:
    risk, rng = Risk.of(standing, machine_only=machine_only), np.random.default_rng(0)
    sizes, expected = [size for size in SIZES if size < len(risk.rows)], []
    for size in sizes:
        strata, intervals = stratify(risk, size), []
        for seed in range(REHEARSALS):
            design = sample(risk, strata, seed)
            guessed = _world(standing, design.rows, rng)
            truth = np.where(np.isin(design.rows, standing.waiting)[:, None], guessed, design.frozen > 0)
            intervals.append(Certificate(design, truth, draws=DRAWS).f)
        expected.append(np.mean([(each.width, each.value - each.low) for each in intervals], axis=0))
    widths, below = np.minimum.accumulate([*expected, (0.0, 0.0)]).T
    return Rehearsals(np.array([*sizes, len(risk.rows)]), widths, below)


def _world(standing: Standing, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """True labels as the model believes them. In a single choice a wrong label is also a missed one."""
    chances = standing.scores.dense(rows)
    labels = rng.random(chances.shape) < chances
    for group in map(list, standing.scheme.single_choice):
        winner = (chances[:, group] / rng.exponential(size=(len(rows), len(group)))).argmax(1)
        labels[:, group] = np.arange(len(group)) == winner[:, None]
    return labels
