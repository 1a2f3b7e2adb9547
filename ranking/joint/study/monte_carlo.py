"""The paper's Monte Carlo study (section 4): R_1 under a simulated learner and a simulated router."""

from dataclasses import dataclass

import numpy as np

from ranking.joint.economics import confusion, r_score
from ranking.measures import Table

TASKS, ITEMS, LABELS, MOST_LABELS = 100, 1000, 20, 5
DISCRIMINATION_RATE = 0.5
# The ends are left out: a perfect learner has an infinite R_1.
SUCCESS_RATES = tuple(step / 20 for step in range(1, 20, 2))


@dataclass(frozen=True, eq=False)
class MonteCarlo:
    """The mean over tasks of R_1, as [router's success rate][learner's success rate]."""

    rates: tuple[float, ...]
    easy: np.ndarray
    hard: np.ndarray

    @property
    def difference(self) -> np.ndarray:
        return self.easy - self.hard


def simulate(tasks: int = TASKS, seed: int = 0) -> MonteCarlo:
    """Each true label is found at the learner's success rate, and else gives way to one that the item lacks.

    The router sends an item to the set where it belongs at its own success rate, and else to the other.
    """
    rng = np.random.default_rng(seed)
    rates = np.array(SUCCESS_RATES)
    scores = np.zeros((2, tasks, len(rates), len(rates)))
    for task in range(tasks):
        truth, predicted = _label_items(rates, rng)
        cells = [cell.sum(-1) for cell in (truth & predicted, ~truth & predicted, truth & ~predicted)]
        truly_easy = confusion(Table(*(cell[..., None] for cell in cells))) < DISCRIMINATION_RATE
        routed_easy = truly_easy == (rng.random(ITEMS) < rates[:, None, None])
        for side, members in enumerate((routed_easy, ~routed_easy)):
            scores[side, task] = r_score(Table(*(members * cell for cell in cells)))
    return MonteCarlo(SUCCESS_RATES, *scores.mean(axis=1))


def _label_items(rates: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The truth (items, labels), and the learner's labels at each success rate (rates, items, labels)."""
    shuffled = rng.permuted(np.tile(np.arange(LABELS), (ITEMS, 1)), axis=1)
    item, slot = np.nonzero(np.arange(MOST_LABELS) < rng.integers(1, MOST_LABELS + 1, ITEMS)[:, None])
    right, wrong = shuffled[item, slot], shuffled[item, MOST_LABELS + slot]
    truth = np.zeros((ITEMS, LABELS), bool)
    truth[item, right] = True
    predicted = np.zeros((len(rates), ITEMS, LABELS), bool)
    given = np.where(rng.random(len(item)) < rates[:, None], right, wrong)
    predicted[np.arange(len(rates))[:, None], item, given] = True
    return truth, predicted
