"""Scoring any labelling on any of the documents, and comparing two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ranking import constants
from ranking.arrays import marked, only_rows
from ranking.estimates.beliefs import DISPUTE_SPREAD, Beliefs, draw_counts
from ranking.estimates.calibration import can_estimate
from ranking.estimates.figures import LabelQuality, by_label, overall, summarise
from ranking.estimates.tallies import Tally, tally
from ranking.measures import Table, averaged
from ranking.ranges import Estimate, lower, upper
from ranking.standing import Standing
from ranking.suggestions import Suggestions

# Models err together, which few random answers cannot show: more doubt, in log-odds, until there are many.
EARLY_SPREAD, EARLY_HALVED = 0.55, 30
PAIR_SPREAD = 0.2  # In log-odds: how far open disputes may differ from the settled ones.


@dataclass(frozen=True)
class Score:
    """`accuracy` is the share of single choices that are right, if there are any."""

    documents: int
    f: Estimate
    precision: Estimate
    recall: Estimate
    errors: Estimate
    accuracy: Estimate | None
    labels: list[LabelQuality]


class Within(Beliefs):
    """The beliefs about the documents that are marked `inside`, examples too. All answers are evidence."""

    def __init__(self, standing: Standing, inside: np.ndarray) -> None:
        super().__init__(replace(standing, waiting=standing.waiting[inside[standing.waiting]]))
        answers, answered = standing.answers, inside[standing.answers.rows]
        self.inside = inside.copy()
        self.inside[standing.bulk] = False
        self.reviewed, self.answers = answers.rows[answered], sparse.csr_array(answers.labels[answered])
        if answers.asked is not None:
            unasked = tally(standing.scores[self.reviewed], sparse.csr_array(~answers.known[answered]))
            self.unclaimed = tally(self.waiting_scores) - self.claimed + unasked
        typical = np.count_nonzero(standing.drawn) + answers.examples * (1 - standing.strange)
        spread = EARLY_SPREAD / (1 + typical / EARLY_HALVED)
        self._harder = np.random.default_rng(6).normal(0, spread, (self.worlds, 1, 1)).astype(np.float32)
        if not inside[standing.pool].all():
            self._harder += _departure(standing, answered, self.worlds)[:, None, None]

    @property
    def can_judge(self) -> bool:
        return bool(self.inside.any()) and (not self.unclaimed.count.any() or can_estimate(self.standing))

    def chances(
        self, cells: Tally, *, claimed: bool, worlds: int | None = None, lean: np.ndarray | float = 0
    ) -> np.ndarray:
        harder = self._harder[:worlds] * (-1 if claimed else 1)
        return super().chances(cells, claimed=claimed, worlds=worlds, lean=lean + harder)

    def judge(self, source: Suggestions) -> Table:
        """Where the source is silent, it disputes nothing."""
        said = source.said
        if not source.given.all():
            said = said + only_rows(~source.given, own_view(self.standing))
        table, present = self.table(said, has_examples=True), self.now.tp + self.now.fn
        # A single choice has as many true labels whoever is judged, so what is not found is missed.
        known = Table.of(self.answers, said[self.reviewed]).fn
        missed = table.fn - known
        for group in map(list, self.standing.scheme.single_choice):
            due = (present - table.tp - known)[:, group].sum(1, keepdims=True).clip(0)
            parts = missed[:, group]
            parts = np.where(parts.any(1, keepdims=True), parts, parts.mean(0))
            missed[:, group] = due * parts / parts.sum(1, keepdims=True).clip(1e-9)
        return replace(table, fn=known + missed)

    def score(self, table: Table) -> Score:
        scheme, method, documents = self.standing.scheme, self.standing.method, int(self.inside.sum())
        choices = documents * len(scheme.single_choice)
        return Score(
            documents,
            overall(table, method),
            overall(table, method, "precision"),
            overall(table, method, "recall"),
            summarise((table.fp + table.fn).sum(1)),
            summarise((table.tp @ scheme.is_single / choices).clip(max=1)) if choices else None,
            by_label(table, scheme.names, method),
        )

    def difference(self, first: Suggestions, second: Suggestions) -> Estimate:
        """The first's F less the second's. Where they agree they err alike, which widens neither end."""
        rng, method = np.random.default_rng(4), self.standing.method
        a, b = self.judge(first), self.judge(second)
        lead = self._true(first.said > second.said, rng) - self._true(second.said > first.said, rng)
        # In a single choice, where one is right the other is wrong.
        lead += (lead - lead.mean(0)) * (np.sqrt(1 + self.standing.scheme.is_single) - 1)
        found, present = (a.tp + b.tp) / 2, (a.tp + a.fn + b.tp + b.fn) / 2
        one, other = (
            averaged(Table(tp, t.tp + t.fp - tp, present - tp), method.average, method.beta, skip_empty=True)
            for t, tp in ((a, found + lead / 2), (b, found - lead / 2))
        )
        draws, value = one - other, overall(a, method).value - overall(b, method).value
        # The two scores were drawn apart, so the range also holds around the difference that they show.
        both = np.column_stack([draws, draws - np.median(draws) + value]).clip(-1, 1).round(9)
        return Estimate.around(lower(both).min(), value, upper(both).max())

    def _true(self, cells: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
        """How many of the `cells` are true. The settled ones show how far to trust the model."""
        standing, waiting = self.standing, cells[self.standing.waiting]
        p = standing.scores.kept[standing.answers.rows] * cells[standing.answers.rows]
        spread = min(np.hypot(PAIR_SPREAD, (p.sum() - (p * p).sum() + 1e-9) ** -0.5), DISPUTE_SPREAD)
        lean = rng.normal(0, spread, (self.worlds, 1, 1)).astype(np.float32)
        ours, others = (
            tally(self.waiting_scores, c) for c in (waiting * self.suggested, waiting > self.suggested)
        )
        right = draw_counts(self.chances(ours, claimed=True, lean=lean), ours.count, rng)
        right += (self.answers * cells[self.reviewed]).sum(axis=0)
        return right + draw_counts(self.chances(others, claimed=False, lean=lean), others.count, rng)


def score_of(standing: Standing, source: Suggestions, measure: str) -> Estimate | None:
    """The source's columns beyond the scheme's are labels that nobody else has used, so they are false."""
    beliefs, width = Within(standing, source.given), len(standing.scheme.names)
    if not beliefs.can_judge:
        return None
    table = beliefs.judge(replace(source, said=source.said[:, :width]))
    false = np.tile(source.said[:, width:].sum(axis=0), (beliefs.worlds, 1))
    parts = (table.tp, 0 * false), (table.fp, false), (table.fn, 0 * false)
    return overall(Table(*map(np.hstack, parts)), standing.method, measure)


def own_source(standing: Standing, sources: Sequence[Suggestions]) -> Suggestions:
    """Our model as one more source: of the pool, and of the examples that the others answered."""
    name, given, said = "Gainsay", np.zeros(standing.scores.shape[0], bool), own_view(standing)
    while name in (source.name for source in sources):
        name += " (own)"
    given[standing.pool] = True
    given = np.logical_or.reduce([given, *(each.given for each in sources)])
    given[standing.bulk] = False
    return Suggestions(name, given, only_rows(given, said), said)


def own_view(standing: Standing) -> sparse.csr_array:
    """Our model's labels: its suggestion, and where there is an answer, its view without that answer."""
    answered = np.zeros(standing.scores.shape[0], bool)
    answered[standing.answers.rows] = True
    rows, columns = standing.held_out.nonzero()
    held_out = marked(standing.answers.rows[rows], columns, standing.scores.shape)
    return only_rows(~answered, standing.decided) + held_out


def _departure(standing: Standing, answered: np.ndarray, worlds: int) -> np.ndarray:
    """Draws of how much more often a part errs than the whole, in log-odds, from the reviews in it."""
    answers, claimed = standing.answers, standing.held_out
    scores, counted = standing.scores[answers.rows], standing.counts_once.copy()
    counted[: answers.examples] = False
    expected = scores.kept.sum(1) + claimed.sum(1) - 2 * (scores.kept * claimed).sum(1)
    surprise = (claimed != sparse.csr_array(answers.labels)).sum(1) - expected
    doubt = scores.doubt() * counted
    part = min(doubt[answered].sum() / (doubt.sum() + 1e-9), 1)  # Rounding can put a part above its whole.
    surprise = surprise[answered & counted].sum() - part * surprise[counted].sum()
    # A wrong document often has two wrong cells, so it is half the evidence.
    variance = 1 / (1 / (constants.SPREAD**2 * (1 - part) + 1e-9) + doubt[answered].sum() / 2)
    return np.random.default_rng(5).normal(variance * surprise / 2, np.sqrt(variance), worlds)
