"""The refresh: suggestions and the review order from stored probabilities. It does no learning."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ranking.arrays import firsts, marked, only_rows, slices
from ranking.decisions import decide, expected_gains, lean, likeliest, turns
from ranking.problem import Answers, Method, Rows, Scheme
from ranking.published import orders
from ranking.resemblance import strangeness, wave_starts
from ranking.scores import Scores
from ranking.suggestions import Suggestions

VARIED_UNTIL = 20
COMPARED = 5000  # Examples, and as many documents of the pool.
# The log-odds by which a model must prefer a change. They are halved after so many reviews.
MARGIN, MARGIN_HALVED = 2.2, 10
EXAMPLES_A_REVIEW = 4  # A review says more about the documents in doubt.
REVIEWS_A_LABEL = 5  # Answers that give no label say little about where the labels are.
# The first reviews are picked where a source looks wrong, so they can make all of it look wrong.
OVERRULED_AFTER = 60  # Reviews. After half as many, the model may overrule it on a quarter of the documents.
AS_GIVEN = 16.0  # A margin that no probability overcomes.


@dataclass(frozen=True, eq=False)
class DrawnRows:
    """The `rows` that were drawn at random, the `chances` with which they were, and the rows `skipped`."""

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    chances: np.ndarray = field(default_factory=lambda: np.zeros(0))
    skipped: np.ndarray = field(default_factory=lambda: np.zeros(0, int))


@dataclass(frozen=True, eq=False)
class HastyRows:
    """The `rows` answered by someone who accepts suggestions unread, while a suggestion was shown.

    They are no evidence about the model. `unread` is the chance that such a person leaves a wrong suggestion
    standing, and 0 for a row on which they changed it.
    """

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    unread: np.ndarray = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True, eq=False)
class Standing:
    """Where a project stands after some answers.

    `decided` is bool (documents, labels): the answer where there is one, else the suggestion. `pool` has
    the rows that are not examples and `waiting` those of them without an answer, both ascending. `gain`
    is parallel to `waiting`: the expected rise in F from reviewing that row alone. `priority`, also
    parallel, takes its place in the ranking unless it is None. `strange` is how unlike the pool the
    examples are, from 0 to 1. `copies` gives each row the row that stands for its duplicates.

    `bulk` has the rows of the pool that were given their labels unread. They are no answers and do not wait,
    but are ranked by `bulk_priority`. `in_bulk` has those labels, also of rows that were read later.
    """

    scores: Scores
    answers: Answers
    scheme: Scheme
    method: Method
    decided: sparse.csr_array
    pool: np.ndarray
    waiting: np.ndarray
    gain: np.ndarray
    copies: np.ndarray
    priority: np.ndarray | None = None
    strange: float = 1.0
    checks: DrawnRows = field(default_factory=DrawnRows)
    bulk: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    bulk_priority: np.ndarray = field(default_factory=lambda: np.zeros(0))
    in_bulk: Suggestions | None = None
    sources: tuple[Suggestions, ...] = ()
    hasty: HastyRows = field(default_factory=HastyRows)

    @cached_property
    def unread(self) -> np.ndarray:
        """The rows that wait or were labelled in bulk, ascending."""
        return np.union1d(self.waiting, self.bulk) if len(self.bulk) else self.waiting

    def with_bulk_waiting(self) -> "Standing":
        """For an audit, which can check those rows as it checks any other unread ones. It has no order."""
        gain, none = np.zeros(len(self.unread)), self.bulk[:0]
        return replace(self, waiting=self.unread, gain=gain, priority=None, bulk=none, bulk_priority=none)

    @cached_property
    def drawn(self) -> np.ndarray:
        """For each answer, the chance with which it was drawn as a spot check, or 0."""
        chances = np.zeros(self.scores.shape[0])
        chances[self.checks.rows] = self.checks.chances
        return chances[self.answers.rows]

    @cached_property
    def skipped(self) -> np.ndarray:
        """The rows of the spot checks that were skipped and are still unread."""
        return self.checks.skipped[np.isin(self.checks.skipped, self.unread)]

    @cached_property
    def counts_once(self) -> np.ndarray:
        """For each answer, False if it only repeats that of a duplicate."""
        return _distinct(self.answers, self.copies)

    @cached_property
    def none_unshown(self) -> float:
        """From 0 to 1: how far many documents may have no label, though next to all examples have one.

        That is how a spreadsheet arrives, as an empty cell means "not labelled yet". Reviews soon tell.
        """
        examples, reviews = np.split(~self.answers.labels.any(1), [self.answers.examples])
        if examples.sum() >= len(examples) / 100:
            return 0.0
        return min(3 * (int(reviews.sum()) + 1) / (len(reviews) + 3), 1.0)

    @cached_property
    def waves(self) -> np.ndarray:
        """For each row, 0 if it was there from the start, and else the number of the wave that brought it."""
        examples, waves = self.answers.examples, np.zeros(self.scores.shape[0], int)
        starts = wave_starts(self.pool, self.answers.rows[examples:][self.counts_once[examples:]])
        waves[self.pool] = starts.searchsorted(self.pool, "right")
        return waves

    @property
    def reviews(self) -> int:
        return int(self.counts_once[self.answers.examples :].sum())

    @cached_property
    def held_out(self) -> sparse.csr_array:
        """For each answer, what the model suggests without having seen it."""
        nothing = np.zeros(self.scores.shape[1])
        return decide(self.scores[self.answers.rows], nothing, self.scheme, self.method)

    def labels(self, rows: slice | Rows) -> np.ndarray:
        """Bool (len(rows), labels)."""
        return self.decided[rows if isinstance(rows, slice) else np.asarray(rows, np.int64)].toarray()

    def head(self, count: int) -> np.ndarray:
        """Up to `count` unread rows, best first. Duplicates appear once, with their gains added up."""
        priority = np.append(self.gain if self.priority is None else self.priority, self.bulk_priority)
        rows, gain = self.merged(np.append(self.waiting, self.bulk), priority)
        return rows[_largest(gain, count)]

    def merged(self, rows: np.ndarray, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first of each group of duplicates among `rows`, and the sum of the group's `gain`."""
        _, first, group = np.unique(self.copies[rows], return_index=True, return_inverse=True)
        return rows[first], np.bincount(group, gain)


def assess(
    scores: Scores,
    answers: Answers,
    scheme: Scheme,
    method: Method,
    *,
    copies: np.ndarray | None = None,
    incumbent: Suggestions | None = None,
    imported: Suggestions | None = None,
    fixed: Suggestions | None = None,
    bulk: Answers | None = None,
) -> Standing:
    """Decides and ranks. `copies` gives each row the row that stands for its duplicates.

    `incumbent` has the labels that stand now, in its `chances`. The model replaces them only by a margin,
    which shrinks as evidence grows. Before the first review it does not replace them at all.
    Of the `imported` ones it replaces only a share, which grows too.
    It never replaces those that are `fixed`, or given in `bulk`.
    """
    if scores.shape[1] != len(scheme.names) or answers.labels.shape[1] != len(scheme.names):
        raise ValueError(f"The scores and the answers must have the scheme's {len(scheme.names)} labels")
    copies = np.arange(scores.shape[0]) if copies is None else copies
    in_bulk = _as_source(bulk, scores.shape) if bulk and len(bulk.rows) else None
    bulk = bulk or Answers(answers.rows[:0], answers.labels[:0], 0)
    bulk = bulk.only(~np.isin(bulk.rows, answers.rows))
    unanswered = np.ones(scores.shape[0], bool)
    unanswered[answers.rows[: answers.examples]] = False
    pool = np.flatnonzero(unanswered)
    unanswered[answers.rows] = unanswered[bulk.rows] = False
    waiting = np.flatnonzero(unanswered)

    open_scores, reviewed = scores[waiting], answers.labels[answers.examples :].sum(0)
    strange = strangeness(
        *(scores[rows[:: len(rows) // COMPARED + 1]] for rows in (answers.rows[: answers.examples], pool))
    )

    def favouring(labels: Suggestions, margin: float) -> sparse.csr_array:
        leaning = lean(open_scores, labels.chances[waiting], np.float32(margin) * labels.given[waiting])
        return decide(open_scores, reviewed, scheme, method, leaning)

    if incumbent:
        reviews = _distinct(answers, copies)[answers.examples :].sum()
        answered = min(reviews + answers.examples / EXAMPLES_A_REVIEW, REVIEWS_A_LABEL * answers.labels.sum())
        suggested = favouring(incumbent, MARGIN / (1 + answered / MARGIN_HALVED) if reviews else AS_GIVEN)
        if imported and answered < OVERRULED_AFTER:
            theirs, share = favouring(imported, AS_GIVEN), (answered / OVERRULED_AFTER) ** 2
            suggested = _restrained(suggested, theirs, open_scores, imported.given[waiting], share)
    else:
        suggested = decide(open_scores, reviewed, scheme, method)
    suggested = fixed[waiting].over(suggested) if fixed else suggested
    gain, later_gain = expected_gains(open_scores, suggested, reviewed, scheme, method)

    (said_rows, said_columns), (given_rows, given_columns) = suggested.nonzero(), answers.labels.nonzero()
    bulk_rows, bulk_columns = bulk.labels.nonzero()
    rows = np.concatenate([waiting[said_rows], answers.rows[given_rows], bulk.rows[bulk_rows]])
    decided = marked(rows, np.concatenate([said_columns, given_columns, bulk_columns]), scores.shape)
    priority = orders.priority(scores, answers, scheme, method, waiting, suggested)
    if priority is None:
        priority = _varied(later_gain, open_scores, len(answers.rows))
    found = decided, pool, waiting, gain, copies, priority, strange
    standing = Standing(scores, answers, scheme, method, *found, bulk=np.sort(bulk.rows), in_bulk=in_bulk)
    return replace(standing, bulk_priority=_bulk_priority(standing, in_bulk)) if in_bulk else standing


def _restrained(
    ours: sparse.csr_array, theirs: sparse.csr_array, scores: Scores, given: np.ndarray, share: float
) -> sparse.csr_array:
    """`theirs` in the rows `given`, but for that `share` of them in which the model most prefers `ours`."""
    change = ours.astype(np.int8) - theirs.astype(np.int8)
    stands = given & (abs(change).sum(1) > 0)
    preferred = ((change * scores.kept).sum(1) - change.sum(1) / 2)[stands]
    stands[np.flatnonzero(stands)[_largest(preferred, int(share * given.sum()))]] = False
    return only_rows(stands, theirs) + only_rows(~stands, ours)


def _as_source(bulk: Answers, shape: tuple[int, int]) -> Suggestions:
    rows, columns = bulk.labels.nonzero()
    said, given = marked(bulk.rows[rows], columns, shape), np.isin(np.arange(shape[0]), bulk.rows)
    return Suggestions("bulk", given, said, sparse.csr_array(shape, dtype=np.float32))


def _bulk_priority(standing: Standing, in_bulk: Suggestions) -> np.ndarray:
    """Last, until a reader finds one wrong. Then by gain, as far as the model's doubts have come true."""
    answers, unread = standing.answers, standing.unread
    read = np.flatnonzero(in_bulk.given[answers.rows])
    said = in_bulk.said[answers.rows[read]].toarray()
    wrong = np.count_nonzero(said != answers.labels[read])
    if not wrong or standing.method.order != "auto":
        return np.full(len(standing.bulk), -np.inf)
    expected = np.abs(said - standing.scores.dense(answers.rows[read])).sum()
    reviewed, problem = answers.labels[answers.examples :].sum(0), (standing.scheme, standing.method)
    _, gain = expected_gains(standing.scores[unread], standing.decided[unread], reviewed, *problem)
    return gain[unread.searchsorted(standing.bulk)] * min(wrong / (expected + 1), 1)


def doubtful(standing: Standing, count: int) -> np.ndarray:
    """The rows of the `count` examples most likely to hold a wrong label, likeliest first.

    An example's doubt is the highest held-out probability against any one of its answers.
    """
    answers = standing.answers
    rows, known = answers.rows[: answers.examples], answers.known
    doubt = np.zeros(len(rows))
    for part in slices(len(rows), 10_000):
        against = np.abs(answers.labels[part] - standing.scores.dense(rows[part])) * known[part]
        doubt[part] = against.max(1, initial=0)
    return rows[_largest(doubt, count)]


def _distinct(answers: Answers, copies: np.ndarray) -> np.ndarray:
    """Of duplicates, the answer of the row that stands for them if it has one, else the first."""
    groups, counts = copies[answers.rows], np.zeros(len(answers.rows), bool)
    order = np.argsort(groups != answers.rows, kind="stable")
    counts[order[firsts(groups[order])]] = True
    return counts


def _varied(gain: np.ndarray, scores: Scores, answered: int) -> np.ndarray:
    """While there are few answers, takes turns among the labels: each one's best candidate comes early."""
    if answered >= VARIED_UNTIL:
        return gain
    return gain / (1 + turns(gain, likeliest(scores.kept))) ** (1 - answered / VARIED_UNTIL)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Indices of the `count` largest values, in falling order; ties go to the earlier."""
    at = np.arange(len(values))
    if 0 < count < len(values):
        at = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return at[np.argsort(-values[at], kind="stable")[:count]]
