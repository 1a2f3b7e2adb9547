"""Live estimates of quality, from the model's probabilities. Only an audit can certify."""

from dataclasses import dataclass

from scipy import sparse

from ranking.estimates.correction import can_estimate
from ranking.estimates.curve import CurvePoint, curve
from ranking.estimates.figures import LabelQuality, by_label, found_share, overall, right_share, summarise
from ranking.estimates.forecasting import look_ahead
from ranking.estimates.shares import count_labels
from ranking.estimates.worlds import Worlds
from ranking.forecast import Forecast, Narrowing
from ranking.ranges import Estimate
from ranking.standing import Standing

__all__ = ["CurvePoint", "Estimate", "Forecast", "LabelQuality", "Quality", "estimate", "forecast", "quality"]


@dataclass(frozen=True)
class Quality:
    """What a dashboard shows, as plain data. Averages leave out the labels that have no documents.

    `errors` counts the documents with a wrong or a missing label. `right` and `found` are precision and
    recall over all decisions, whatever the method's average. `share_margin` is the furthest that the range
    of any label's share reaches from its figure.
    """

    f: Estimate
    precision: Estimate
    recall: Estimate
    errors: Estimate
    right: Estimate
    found: Estimate
    labels: list[LabelQuality]
    curve: list[CurvePoint]
    forecast: Forecast
    share_margin: float
    narrowing: Narrowing


def estimate(standing: Standing, *, measure: str = "f") -> Estimate | None:
    """F (or "precision", or "recall") of the pool's labels; None while there is too little evidence."""
    worlds = _worlds(standing)
    return overall(worlds.now, standing.method, measure) if worlds else None


def forecast(standing: Standing) -> Forecast | None:
    """What further reviews will buy; None while there is too little evidence."""
    worlds = _worlds(standing)
    return look_ahead(worlds) if worlds else None


def quality(standing: Standing, first: sparse.csr_array) -> Quality | None:
    """None while there is too little evidence.

    `first` is bool (documents, labels): the first suggestion that each document had. It defines E(0).
    """
    if not (worlds := _worlds(standing)):
        return None
    table, method = worlds.now, standing.method
    return Quality(
        f=overall(table, method, "f"),
        precision=overall(table, method, "precision"),
        recall=overall(table, method, "recall"),
        errors=summarise(worlds.wrong_documents()),
        right=right_share(table),
        found=found_share(table),
        labels=by_label(table, standing.scheme.names, method),
        curve=curve(worlds, first),
        forecast=look_ahead(worlds),
        share_margin=max(share.margin for share in count_labels(worlds).shares(0)),
        narrowing=Narrowing(worlds.evidence(), worlds.units),
    )


def _worlds(standing: Standing) -> Worlds | None:
    if not len(standing.pool) or not standing.scheme.names:
        return None
    settled = not len(standing.unread) and standing.answers.known[standing.answers.examples :].all()
    return Worlds(standing) if settled or can_estimate(standing) else None
