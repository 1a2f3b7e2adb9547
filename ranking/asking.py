"""Three tiers of effort: our model is free, an LLM costs a little, and people cost most.

The LLM is asked in rounds, each about the documents on which our model is expected to lose most F. The model
learns from a round before the next is chosen, so what one answer has settled for its neighbours is not bought
again.
"""

from dataclasses import dataclass

import numpy as np

from ranking.decisions import likeliest, turns
from ranking.estimates.scoring import difference, within
from ranking.estimates.worlds import Worlds
from ranking.ranges import Estimate
from ranking.standing import Standing
from ranking.suggestions import Suggestions

ROUNDS = 4
SMALLEST_ROUND, LARGEST_ROUND = 25, 20_000
CHECKED_SHARE, FEWEST_CHECKS, MOST_CHECKS = 0.05, 10, 50
VARIETY = 0.25  # A label's nth candidate counts n to this power less, as its first ones teach the model most.


def round_size(cap: int, spent: int, open_count: int) -> int:
    """How many of `open_count` documents to ask about next. If the cap covers all, there is no choice."""
    left = cap - spent
    size = open_count if left >= open_count else max(-(-cap // ROUNDS), SMALLEST_ROUND)
    return min(size, left, LARGEST_ROUND)


def worth_asking(standing: Standing, closed: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The waiting rows, most worth asking about first, and one for each group of duplicates.

    No group with a row in `closed` is among them, and those with a row in `last` come after the others.
    """
    groups = standing.copies
    is_open = ~np.isin(groups[standing.waiting], groups[closed])
    rows, gain = standing.merged(standing.waiting[is_open], standing.gain[is_open])
    turn = turns(gain, likeliest(standing.scores.kept)[rows])
    return rows[np.lexsort((-gain / (1 + turn) ** VARIETY, np.isin(groups[rows], groups[last])))]


def worth_checking(standing: Standing, told: np.ndarray, closed: np.ndarray, coming: int) -> np.ndarray:
    """Rows whose labels are known, to ask about before `coming` others: they show how far to trust the LLM.

    Without them a poor one would replace better labels. It has answered the rows `told` already.
    """
    rows, wanted = standing.answers.rows, min(int(CHECKED_SHARE * coming), MOST_CHECKS)
    if wanted < FEWEST_CHECKS:
        return rows[:0]
    # Spot checks first, then other reviews, then examples.
    chance = np.random.default_rng(standing.method.seed).random(len(rows))
    order = np.lexsort((chance, np.arange(len(rows)) < standing.answers.examples, standing.drawn == 0))
    is_open = standing.counts_once & standing.answers.known.all(1) & ~np.isin(rows, closed)
    return rows[order[is_open[order]]][: max(wanted - np.isin(rows, told).sum(), 0)]


@dataclass(frozen=True)
class Gain:
    """`lead` is in F, on the `documents` asked about. It is None while there is too little evidence.

    People have `settled` some of the `disagreements`: the LLM `won` some outright, and `lost` some.
    """

    documents: int
    disagreements: int
    settled: int
    won: int
    lost: int
    lead: Estimate | None


def is_checked(asked: Worlds) -> bool:
    """Whether an LLM can be scored. Its documents were picked, so answers on others say little about it."""
    answered = asked.inside[asked.standing.answers.rows].sum()
    return asked.can_judge and answered >= min(FEWEST_CHECKS, asked.inside.sum())


def gain_from(standing: Standing, answers: Suggestions, before: Suggestions) -> Gain:
    """How much better the LLM's `answers` are than what our model had said `before` it asked."""
    asked = answers.given & before.given
    worlds, differs = within(standing, asked), (answers.said != before.said).sum(1) > 0
    lead = difference(worlds, answers, before) if is_checked(worlds) else None
    settled = standing.answers.rows[(asked & differs)[standing.answers.rows]]
    won, lost = (
        int(((each.said[settled] != standing.decided[settled]).sum(1) == 0).sum())
        for each in (answers, before)
    )
    return Gain(int(asked.sum()), int(differs[asked].sum()), len(settled), won, lost, lead)
