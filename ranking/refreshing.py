"""The one way from scores and answers to suggestions, order and estimates, for the library and the app.

It does no learning and keeps no state. What must be remembered comes back as `first`, `journal` and `shown`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from ranking import estimates
from ranking.arrays import only_rows
from ranking.estimates.evidence import can_estimate
from ranking.history import Journal, KeptLabels, Keys
from ranking.joint import routing
from ranking.joint.costs import Costs
from ranking.problem import Answers, Method, Rows, Scheme
from ranking.scores import Scores
from ranking.screening.progress import Progress
from ranking.screening.reading import Reading, StopFacts, likeliest_first
from ranking.spot_checks import Draws, offer, share_due
from ranking.standing import DrawnRows, HastyRows, Standing, assess
from ranking.suggestions import Suggestions, vote


@dataclass(frozen=True, eq=False)
class DocumentFacts:
    """`copies` gives each row the row that stands for its duplicates, and `sources` are other models.

    If the scores are `calibrated`, they are acted on before any answer, and get no spot checks.
    """

    keys: Keys | None = None
    copies: np.ndarray | None = None
    sources: Sequence[Suggestions] = ()
    calibrated: bool = False


@dataclass(frozen=True, eq=False)
class Handling:
    """What people have done with documents, besides answering.

    `leased` rows are in somebody's hands, and `skipped` ones have been passed over. Only an answer replaces
    `delivered` labels, or those given in `bulk`, which are estimated and checked as any unread ones are.
    `bulk` also has the rows that were answered later, as those show how good it was.
    """

    leased: Rows = ()
    skipped: Rows = ()
    delivered: Sequence[KeptLabels] = ()
    bulk: Answers | None = None
    hasty: HastyRows = field(default_factory=HastyRows)
    stop: StopFacts = field(default_factory=StopFacts)


@dataclass(frozen=True, eq=False)
class Costing:
    """`lengths` has each row's characters. With `for_profit`, the costs also set suggestions and order."""

    costs: Costs
    lengths: np.ndarray | None = None
    for_profit: bool = True


@dataclass(frozen=True, eq=False)
class Overview:
    """`routing` divides the documents by the costs. It is None without costs, or evidence to act on them.

    `head` has the first rows to review, among them the `spot_checks`. `first_labels` is bool (documents,
    labels): each one's first suggestion. Hand `first`, `journal` and `shown` to the next refresh.
    """

    standing: Standing
    routing: routing.Routing | None
    head: np.ndarray
    spot_checks: np.ndarray
    first_labels: sparse.csr_array
    first: KeptLabels
    journal: Journal
    shown: KeptLabels
    reading: Reading | None = None

    def queue(self, count: int, *, paying_only: bool = False) -> np.ndarray:
        """Up to `count` rows in the order of review, one for each group of duplicates.

        With `paying_only`, it has only the reviews that are worth their cost and the spot checks among them.
        """
        rows = self.head
        if count > len(rows):
            rest = self.standing.head(count)
            rows = np.concatenate([rows, rest[~np.isin(rest, rows)]])
        if paying_only and self.routing:
            pays = np.isin(rows, self.routing.hardest())
            rows = rows[pays | np.isin(rows, self.spot_checks) & (pays.cumsum() < pays.sum())]
        return rows[:count]

    def quality(self) -> estimates.Quality | None:
        """All that a dashboard shows; None while there is too little evidence."""
        return estimates.quality(self.standing, self.first_labels)

    def screening(self) -> Progress | None:
        """What is found, what is probably left, and the stop. None unless the method has a recall."""
        recall = self.standing.method.recall
        return Progress.of(self.reading, recall) if self.reading and recall else None


def refresh(
    scores: Scores,
    answers: Answers,
    scheme: Scheme,
    method: Method,
    *,
    aim: str = "labels",
    documents: DocumentFacts | None = None,
    handling: Handling | None = None,
    costing: Costing | None = None,
    first: KeptLabels | None = None,
    journal: Journal | None = None,
    shown: KeptLabels | None = None,
) -> Overview:
    """`first`, `journal` and `shown` are those of the last refresh's `Overview`.

    The `aim` sets the order: to correct the "labels", or to measure the sources' "score" or the "shares".
    """
    documents, handling = documents or DocumentFacts(), handling or Handling()
    keys, calibrated = documents.keys or Keys.counted(*scores.shape), documents.calibrated
    skipped = np.asarray(handling.skipped, np.int64)
    held = np.union1d(np.asarray(handling.leased, np.int64), skipped)
    imported = vote(documents.sources, scheme) if documents.sources else None
    has_begun = len(answers.rows) > answers.examples
    incumbent = _incumbent(shown, imported, keys) if has_begun and shown else imported
    defers = method.learner == "auto" and not calibrated
    fixed = _fixed(handling.delivered, keys)
    standing = assess(
        scores,
        answers,
        scheme,
        method,
        copies=documents.copies,
        incumbent=incumbent if defers else None,
        imported=imported if has_begun else None,  # Until then they are the incumbent, and stand.
        fixed=fixed,
        bulk=handling.bulk,
    )
    taken = Draws.taken_up(journal, keys, answers.rows, held)
    checks = DrawnRows(taken.rows, taken.chances, np.intersect1d(taken.rows, skipped))
    standing = replace(standing, checks=checks, sources=tuple(documents.sources), hasty=handling.hasty)

    divided = reading = None
    if method.recall:
        standing = replace(standing, priority=likeliest_first(standing))
        reading = Reading.of(standing, handling.stop, skipped)
    elif costing and (calibrated or can_estimate(standing)):
        divided = routing.for_profit(standing, costing.costs, costing.lengths, fixed)
        standing = divided.standing if costing.for_profit else standing
    has_checks = method.order == "auto" and not calibrated and not method.recall
    share = 1 if aim != "labels" else share_due(standing) if has_checks else 0
    head, offered = offer(standing, held, share, aim)
    draws = taken + offered
    journal = Journal(keys.document_ids[draws.rows], draws.chances, draws.places, len(answers.rows))

    # Until the first review, a newer model's suggestions replace the first ones.
    if first and has_begun:
        labels, is_new = first.recall(keys)
    else:
        labels, is_new = sparse.csr_array(scores.shape, dtype=bool), np.ones(scores.shape[0], bool)
    if is_new.any():
        labels = labels + _first_suggestions(standing, imported, is_new)
    if not first or (is_new.any() and not _holds(first, keys, labels)):
        first = KeptLabels(keys.document_ids, keys.label_ids, labels)
    waiting = standing.waiting
    shown = KeptLabels(keys.document_ids[waiting], keys.label_ids, standing.decided[waiting])
    return Overview(standing, divided, head, offered.rows, labels, first, journal, shown, reading)


def _fixed(delivered: Sequence[KeptLabels], keys: Keys) -> Suggestions | None:
    """Where two deliveries have a document, the earlier stands."""
    fixed: Suggestions | None = None
    for each in delivered:
        labels, is_new = each.recall(keys)
        labels, given = (fixed.over(labels), fixed.given | ~is_new) if fixed else (labels, ~is_new)
        fixed = Suggestions("delivered", given, labels, labels)
    return fixed


def _incumbent(shown: KeptLabels, imported: Suggestions | None, keys: Keys) -> Suggestions:
    """The labels that were shown, and for a document that is new to the queue, any that were imported."""
    labels, is_new = shown.recall(keys)
    shares, given = labels.astype(np.float32), ~is_new
    if imported:
        shares, given = shares + only_rows(is_new, imported.chances), given | imported.given
    return Suggestions("shown", given, labels, shares)


def _first_suggestions(
    standing: Standing, imported: Suggestions | None, wanted: np.ndarray
) -> sparse.csr_array:
    """In the `wanted` rows, the imported suggestion where there is one, else our own.

    A document that was answered before it was ever ranked takes the model's held-out view.
    """
    rows = np.concatenate([standing.unread, standing.answers.rows])
    ours = sparse.vstack([standing.decided[standing.unread], standing.held_out], "csr")[np.argsort(rows)]
    if not imported:
        return only_rows(wanted, ours)
    # Where sources disagree, the label that we chose among theirs is the first.
    theirs = imported.given & (imported.chances.sum(1) == (imported.chances == 1).sum(1))
    return only_rows(wanted & ~theirs, ours) + only_rows(wanted & theirs, imported.said)


def _holds(first: KeptLabels, keys: Keys, labels: sparse.csr_array) -> bool:
    stored, is_new = first.recall(keys)
    return not is_new.any() and not (stored != labels).nnz
