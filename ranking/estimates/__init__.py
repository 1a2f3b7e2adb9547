"""Live estimates of quality, from the model's probabilities. Only an audit can certify."""

from dataclasses import dataclass

from scipy import sparse

from ranking.estimates.curve import CurvePoint, curve
from ranking.estimates.evidence import can_estimate
from ranking.estimates.figures import LabelQuality, overall
from ranking.estimates.forecasting import look_ahead
from ranking.estimates.scoring import score
from ranking.estimates.shares import count_labels
from ranking.estimates.worlds import Worlds
from ranking.forecast import Forecast, Narrowing
from ranking.ranges import Estimate
from ranking.standing import Standing

__all__ = ["CurvePoint", "Estimate", "Forecast", "LabelQuality", "Quality", "estimate", "forecast", "quality"]


@dataclass(frozen=True)
class Quality:
    """What a dashboard shows, as plain data. The first fields are as in a `Score`.

    `share_margin` is the furthest that the range of any label's share reaches from its figure.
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
    found = score(worlds)
    return Quality(
        f=found.f,
        precision=found.precision,
        recall=found.recall,
        errors=found.errors,
        right=found.right,
        found=found.found,
        labels=found.labels,
        curve=curve(worlds, first),
        forecast=look_ahead(worlds),
        share_margin=max(share.margin for share in count_labels(worlds).shares(0)),
        narrowing=Narrowing(worlds.evidence(), worlds.sample.groups),
    )


def _worlds(standing: Standing) -> Worlds | None:
    if not len(standing.pool) or not standing.scheme.names:
        return None
    settled = not len(standing.unread) and standing.answers.known[standing.answers.examples :].all()
    return Worlds(standing) if settled or can_estimate(standing) else None
