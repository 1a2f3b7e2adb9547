"""Scoring any labelling on any of the documents, and comparing two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ranking.arrays import marked, only_rows
from ranking.estimates.figures import LabelQuality, by_label, overall, summarise
from ranking.estimates.worlds import Worlds
from ranking.measures import Table, averaged
from ranking.problem import Method
from ranking.ranges import Estimate, central, nearest
from ranking.standing import Standing
from ranking.suggestions import Suggestions

MICRO = Method(average="micro")


@dataclass(frozen=True)
class Score:
    """Averages leave out the labels that have no documents.

    `right` is the share of all given labels that are right, and `found` the share of all that belong that are
    given. `errors` counts the documents with a wrong or a missing label. `accuracy` is the share of single
    choices that are right, if there are any.
    """

    documents: int
    f: Estimate
    precision: Estimate
    recall: Estimate
    right: Estimate
    found: Estimate
    errors: Estimate
    accuracy: Estimate | None
    labels: list[LabelQuality]


def within(standing: Standing, inside: np.ndarray, others: Sequence[Suggestions] = ()) -> Worlds:
    """The worlds of the documents that are marked `inside`, examples too. All answers are evidence."""
    return Worlds(standing, [np.flatnonzero(inside)], others)


def score(worlds: Worlds, source: Suggestions | None = None) -> Score:
    """That of a source, or else of today's labels, examples aside."""
    standing, scheme, method = worlds.standing, worlds.standing.scheme, worlds.standing.method
    rows = np.flatnonzero(worlds.inside) if source else standing.pool[worlds.inside[standing.pool]]
    said, table, ends = (
        (source.said, worlds.table(source.said), nearest)
        if source
        else (standing.decided, worlds.now, central)
    )
    choices = len(rows) * len(scheme.single_choice)
    return Score(
        len(rows),
        overall(table, method, "f", ends),
        overall(table, method, "precision", ends),
        overall(table, method, "recall", ends),
        overall(table, MICRO, "precision", ends),
        overall(table, MICRO, "recall", ends),
        summarise(worlds.wrong_documents(said, rows), ends),
        summarise((table.tp @ scheme.is_single / choices).clip(max=1), ends) if choices else None,
        by_label(table, scheme.names, method),
    )


def difference(worlds: Worlds, first: Suggestions, second: Suggestions) -> Estimate:
    """The first's F less the second's. Where they agree they err alike, which widens neither end."""
    method = worlds.standing.method
    one, other = (
        averaged(worlds.table(each.said), method.average, method.beta, skip_empty=True)
        for each in (first, second)
    )
    return summarise((one - other).round(9))


def is_unseen(standing: Standing, labelling: Suggestions) -> bool:
    """Whether it says anything of the unread documents but what today's labels or a source do."""
    rows = standing.unread[labelling.given[standing.unread]]
    seen = (standing.decided, *(each.said for each in standing.sources))
    return all((said[rows] != labelling.said[rows]).nnz for said in seen)


def score_of(standing: Standing, source: Suggestions, measure: str) -> Estimate | None:
    """The source's columns beyond the scheme's are labels that nobody else has used, so they are false."""
    width = len(standing.scheme.names)
    known = replace(source, said=source.said[:, :width])
    worlds = within(standing, source.given, [known] * is_unseen(standing, known))
    if not worlds.can_judge:
        return None
    table, false = worlds.table(known.said), np.tile(source.said[:, width:].sum(axis=0), (worlds.count, 1))
    parts = (table.tp, 0 * false), (table.fp, false), (table.fn, 0 * false)
    return overall(Table(*map(np.hstack, parts)), standing.method, measure, nearest)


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
