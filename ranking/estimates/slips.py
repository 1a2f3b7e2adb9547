"""The ways in which a document's labels may be wrong.

A question is a single choice, or one label that may or may not apply. A slip is another answer to it than
the one picked: it gains a label, loses one, or both. At most one slip of a question is true.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel
from ranking.standing import Standing
from ranking.suggestions import Suggestions

NONE = -1
FAINTEST = 1e-6
MOST_CELLS = 2_000_000  # Documents times labels, of one set of picks.
ENOUGH, FAINT = 4000, 0.1  # Past so many slips, those under this chance are thinned out.


@dataclass(frozen=True, eq=False)
class Slips(Parallel):
    """In the order of their questions. `at` is the document's place among the `Picks`.

    `log_odds` are the model's, against the pick. A faint slip stands for others like it, and its `odds` are
    those of them all.
    """

    at: np.ndarray
    question: np.ndarray
    gains: np.ndarray
    loses: np.ndarray
    log_odds: np.ndarray
    odds: np.ndarray

    @cached_property
    def questions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each question's first slip, and each slip's question, counted from 0."""
        is_first = np.diff(self.question, prepend=NONE) > 0
        return np.flatnonzero(is_first), is_first.cumsum() - 1

    @cached_property
    def by_question(self) -> sparse.csr_array:
        """Sums over the slips of each question."""
        count, first = len(self.at), self.questions[0]
        parts = np.ones(count, np.float32), np.arange(count), np.append(first, count)
        return sparse.csr_array(parts, (len(first), count))

    def changes(self, width: int) -> sparse.csr_array:
        """(slips, labels): 1 for the label that each gains, and -1 for the one that it loses."""
        labels = np.column_stack([self.gains, self.loses])
        slip, side = np.nonzero(labels != NONE)
        return sparse.csr_array(
            (1 - 2 * side.astype(np.float32), (slip, labels[slip, side])), (len(labels), width)
        )

    def chances(self, shifts: np.ndarray) -> np.ndarray:
        """Once `shifts` (slips, worlds) are added to the log-odds. It writes over them."""
        odds = np.exp(shifts.clip(max=30, out=shifts), out=shifts)
        odds *= self.odds[:, None]
        odds /= (1 + self.by_question @ odds)[self.questions[1]]
        return odds

    def draw(self, chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Which are true, bool like `chances`. One lot for each question falls on a slip or past them all."""
        first, question = self.questions
        ends = np.zeros((len(chances) + 1, chances.shape[1]), np.float32)
        np.cumsum(chances, axis=0, out=ends[1:])
        lots = (ends[first] + rng.random((len(first), chances.shape[1]), np.float32))[question]
        return (ends[:-1] <= lots) & (lots < ends[1:])


class Picks:
    """The `labels` picked for some `rows`, and the `odds` of each slip from them. Both are (rows, labels).

    The cell of a picked label stands for losing it and gaining none. The picks are the model's likeliest,
    but for the rows that are `fixed` to today's labels.
    """

    def __init__(self, standing: Standing, rows: np.ndarray, fixed: np.ndarray | None = None) -> None:
        self.rows, self._groups = rows, [np.array(group) for group in standing.scheme.single_choice]
        p = standing.scores.dense(rows).clip(FAINTEST, 1 - FAINTEST)
        liking = p.copy()
        if fixed is not None:
            liking[fixed] = standing.labels(rows[fixed])
        self.labels = liking > 0.5
        self.odds = np.where(self.labels, (1 - p) / p, p / (1 - p))
        self._replaces = np.where(self.labels, np.arange(p.shape[1], dtype=np.int32), np.int32(NONE))
        self._question, each = np.arange(p.shape[1]), np.arange(len(rows))
        reviews = standing.answers.labels[standing.answers.examples :]
        for group in self._groups:
            pick = group[liking[:, group].argmax(1)]
            has_pick = liking[each, pick] > 0
            self.labels[:, group] = False
            self.labels[each, pick] = has_pick
            self.odds[:, group] = p[:, group] / p[each, pick, None] * has_pick[:, None]
            # A single choice may be a guess, and the model cannot doubt it. People's answers can.
            empty = np.count_nonzero(~reviews[:, group].any(1))
            self.odds[each, pick] = has_pick * empty / (len(reviews) - empty + 1)
            self._replaces[:, group], self._question[group] = pick[:, None], group[0]

    def possible(self, labellings: Sequence[Suggestions] = (), sizes: np.ndarray | float = 1) -> Slips:
        """Faint slips are drawn at even steps, label by label, so that each label keeps its total chance.

        All that one of the `labellings` sides with are kept, as a correction may raise those a long way.
        """
        stays = 1 / (1 + self.odds)
        for group in self._groups:
            stays[:, group] = 1 / (1 + self.odds[:, group].sum(1, keepdims=True))
        chance = self.odds * stays
        root = np.sqrt(chance)
        kept = np.maximum(chance / FAINT, root * (ENOUGH / (root.sum() + 1e-9)))
        for each in labellings:
            kept[
                (each.said[self.rows].toarray() != self.labels) & each.given[self.rows, None] & (chance > 0)
            ] = 1
        kept = (kept * np.reshape(sizes, (-1, 1)).astype(np.float32)).clip(max=1)
        columns, at = np.divmod(at_even_steps(kept.T.ravel()), max(len(self.rows), 1))
        order = np.lexsort((self._question[columns], at))
        cells = at[order], columns[order]
        raised, slips = chance[cells] / kept[cells], self._in(*cells)
        left = (1 - slips.by_question @ raised)[slips.questions[1]]
        return self._in(*cells, raised / np.maximum(left, stays[cells] / 2))

    def true(self, answers: np.ndarray) -> Slips:
        """Those that the `answers`, bool like `labels`, show to be true."""
        is_true = answers != self.labels
        for group in self._groups:
            is_true[:, group] &= ~(self.labels[:, group] & answers[:, group].any(1, keepdims=True))
        return self._in(*np.nonzero(is_true & (self.odds > 0)))

    def _in(self, at: np.ndarray, columns: np.ndarray, odds: np.ndarray | None = None) -> Slips:
        question, own = at * len(self._question) + self._question[columns], self.odds[at, columns]
        gains = np.where(self.labels[at, columns], NONE, columns)
        return Slips(
            at, question, gains, self._replaces[at, columns], np.log(own), own if odds is None else odds
        )


def at_even_steps(chances: np.ndarray) -> np.ndarray:
    """Places drawn with these chances, so that any run of them has its expected number, give or take one."""
    return np.flatnonzero(np.diff(np.floor(chances.cumsum(dtype=float) + 0.5), prepend=0) > 0)
