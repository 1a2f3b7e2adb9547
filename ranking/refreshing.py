"""The one way from scores and answers to suggestions, order and estimates, for the library and the app.

It does no learning and keeps no state. What must be remembered comes back as `first` and `journal`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ranking import estimates
from ranking.estimates.calibration import has_evidence, spot_check_share
from ranking.history import FirstLabels, Journal, Keys
from ranking.joint import routing
from ranking.joint.costs import Costs
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores
from ranking.spot_checks import Draws, offer, with_spot_checks
from ranking.standing import Standing, assess
from ranking.suggestions import Suggestions, vote

Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True, eq=False)
class Overview:
    """`routing` divides the documents by the costs. It is None without costs, or evidence to act on them.

    `head` has the first rows to review, among them the `spot_checks`. `first_labels` is bool (documents,
    labels): each one's first suggestion. Hand `first` and `journal` to the next refresh.
    """

    standing: Standing
    routing: routing.Routing | None
    head: np.ndarray
    spot_checks: np.ndarray
    first_labels: sparse.csr_array
    first: FirstLabels
    journal: Journal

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


def refresh(
    scores: Scores,
    answers: Answers,
    scheme: Scheme,
    method: Method,
    *,
    keys: Keys | None = None,
    first: FirstLabels | None = None,
    journal: Journal | None = None,
    copies: np.ndarray | None = None,
    sources: Sequence[Suggestions] = (),
    leased: Rows = (),
    skipped: Rows = (),
    costs: Costs | None = None,
    lengths: np.ndarray | None = None,
    for_profit: bool = True,
    calibrated: bool = False,
) -> Overview:
    """`copies` gives each row the row that stands for its duplicates, and `lengths` its characters.

    `leased` rows are in somebody's hands, and `skipped` ones have been passed over. With `for_profit`, the
    `costs` also set the suggestions and the order. `calibrated` scores need no evidence and get no checks.
    """
    keys = keys or Keys.counted(*scores.shape)
    skipped = np.asarray(skipped, np.int64)
    held = np.union1d(np.asarray(leased, np.int64), skipped)
    imported = vote(sources, scheme) if sources and method.learner == "auto" else None
    taken = Draws.taken_up(journal, keys, answers.rows, held)
    standing = assess(scores, answers, scheme, method, copies=copies, imported=imported)
    standing = with_spot_checks(standing, taken, skipped)

    divided = None
    if costs is not None and (calibrated or has_evidence(standing)):
        divided = routing.for_profit(standing, costs, lengths)
        standing = divided.standing if for_profit else standing
    checks = method.order == "auto" and not calibrated
    head, offered = offer(standing, held, spot_check_share(standing) if checks else 0)
    draws = taken + offered
    journal = Journal(keys.document_ids[draws.rows], draws.chances, draws.places, len(answers.rows))

    # Until the first review, a newer model's suggestions replace the first ones.
    if first and len(standing.waiting) < len(standing.pool):
        labels, is_new = first.recall(keys)
    else:
        labels, is_new = sparse.csr_array(scores.shape, dtype=bool), np.ones(scores.shape[0], bool)
    if is_new.any():
        labels = labels + _first_suggestions(standing, vote(sources, scheme) if sources else None, is_new)
    if not first or (is_new.any() and not _holds(first, keys, labels)):
        first = FirstLabels(keys.document_ids, keys.label_ids, labels)
    return Overview(standing, divided, head, offered.rows, labels, first, journal)


def _first_suggestions(
    standing: Standing, imported: Suggestions | None, wanted: np.ndarray
) -> sparse.csr_array:
    """In the `wanted` rows, the imported suggestion where there is one, else our own."""
    ours = wanted & ~imported.given if imported else wanted
    waits = np.zeros(len(wanted), bool)
    waits[standing.waiting] = True
    # A document answered before it was ever ranked takes the model's held-out view.
    parts = [(standing.decided, ours & waits), (standing.scores.kept > 0.5, ours & ~waits)]
    parts += [(imported.said, wanted)] if imported else []
    return sparse.csr_array(sum(sparse.diags_array(rows, dtype=bool) @ labels for labels, rows in parts))


def _holds(first: FirstLabels, keys: Keys, labels: sparse.csr_array) -> bool:
    stored, is_new = first.recall(keys)
    return not is_new.any() and not (stored != labels).nnz
