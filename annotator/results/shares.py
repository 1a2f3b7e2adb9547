"""Each label's count and share, overall and by segment, for pages, files and the API alike."""

from dataclasses import dataclass

import numpy as np

from annotator.charts import Axis
from annotator.results.segments import Scope, split
from corpus.errors import Refusal
from ranking.estimates.evidence import can_estimate
from ranking.estimates.scoring import Score, score, within
from ranking.estimates.shares import count_labels
from ranking.estimates.worlds import Worlds

MOST_FIGURES = 100_000
SHARE = Axis("Share of documents", "percent", low=0)
CAVEAT = (
    "Each 95% range allows for the errors still left in the labels. It is of these documents alone, "
    "not of a population that they were sampled from."
)


@dataclass(frozen=True, slots=True)
class Share:
    """Of the segment's `documents`, `labelled` carry the label now, and about `count` should.

    `differs` is "higher" or "lower" if its range lies clear of the label's overall range.
    """

    label: str
    label_id: int
    segment: str | None
    documents: int
    labelled: int
    count: int
    low: float
    value: float
    high: float
    differs: str | None

    @property
    def percent(self) -> str:
        return SHARE.write(self.value)


@dataclass(frozen=True)
class Results:
    """`overall` has the commonest label first, and `split` each label's segments in turn."""

    scope: Scope
    by: str
    overall: list[Share]
    split: list[Share]
    is_monthly: bool

    @property
    def is_estimated(self) -> bool:
        """If not, the shares only count today's labels, and their ranges allow for any answers."""
        return can_estimate(self.scope.stored.standing) or all(s.low == s.high for s in self.overall)


def results_of(scope: Scope, by: str = "") -> Results:
    found = split(scope.project, by) if by else None
    overall = shares_in(scope, {None: np.flatnonzero(scope.inside)}, {})
    overall.sort(key=lambda share: (-share.value, share.label))
    if not found:
        return Results(scope, by, overall, [], False)
    if len(found.segments) * len(overall) > MOST_FIGURES:
        raise Refusal(f"Splitting {len(overall):,} labels by “{by}” would give over {MOST_FIGURES:,} shares.")
    segments: dict[str | None, np.ndarray] = {k: scope.rows_of(ids) for k, ids in found.segments.items()}
    place = {share.label: at for at, share in enumerate(overall)}
    parts = shares_in(scope, segments, {share.label: share for share in overall})
    return Results(scope, by, overall, sorted(parts, key=lambda share: place[share.label]), found.is_monthly)


def shares_in(scope: Scope, segments: dict[str | None, np.ndarray], overall: dict[str, Share]) -> list[Share]:
    stored, shares = scope.stored, []
    if not (segments := {name: rows for name, rows in segments.items() if len(rows)}):
        return []
    counts = count_labels(Worlds(stored.standing, list(segments.values())))
    labels = list(zip(stored.standing.scheme.names, stored.label_ids.tolist(), strict=True))
    for at, (segment, rows) in enumerate(segments.items()):
        labelled = counts.labelled[at].tolist()
        for (label, pk), now, share in zip(labels, labelled, counts.shares(at), strict=True):
            usual = overall.get(label, share)
            differs = "higher" if share.low > usual.high else "lower" if share.high < usual.low else None
            sizes = len(rows), round(now), round(share.value * len(rows))
            shares.append(Share(label, pk, segment, *sizes, share.low, share.value, share.high, differs))
    return shares


def quality_of(scope: Scope) -> Score | None:
    """Of the final labels, examples aside, as on the dashboard. None while there is too little evidence."""
    standing, inside = scope.stored.standing, scope.inside.copy()
    inside[standing.answers.rows[: standing.answers.examples]] = False
    worlds = within(standing, inside)
    return score(worlds) if worlds.can_judge else None
