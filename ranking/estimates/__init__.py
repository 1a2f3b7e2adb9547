"""Live estimates of quality, from the model's probabilities. Only an audit can certify."""

from dataclasses import dataclass

from scipy import sparse

from ranking.estimates.beliefs import Beliefs
from ranking.estimates.calibration import can_estimate
from ranking.estimates.curve import CurvePoint, curve
from ranking.estimates.figures import LabelQuality, by_label, found_share, overall, right_share, summarise
from ranking.estimates.forecasting import look_ahead
from ranking.forecast import Forecast
from ranking.ranges import Estimate
from ranking.standing import Standing

__all__ = ["CurvePoint", "Estimate", "Forecast", "LabelQuality", "Quality", "estimate", "forecast", "quality"]


@dataclass(frozen=True)
class Quality:
    """What a dashboard shows, as plain data. Averages leave out the labels that have no documents.

    `errors` counts wrong (document, label) decisions, false and missing alike. `right` and `found` are
    precision and recall over all decisions, whatever the method's average.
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


def estimate(standing: Standing, *, measure: str = "f") -> Estimate | None:
    """F (or "precision", or "recall") of the pool's labels; None while there is too little evidence."""
    beliefs = _beliefs(standing)
    return overall(beliefs.now, standing.method, measure) if beliefs else None


def forecast(standing: Standing) -> Forecast | None:
    """What further reviews will buy; None while there is too little evidence."""
    beliefs = _beliefs(standing)
    return look_ahead(beliefs) if beliefs else None


def quality(standing: Standing, first: sparse.csr_array, *, has_examples: bool = False) -> Quality | None:
    """None while there is too little evidence.

    `first` is bool (documents, labels): the first suggestion that each document had. It defines E(0).
    With `has_examples`, the same model's held-out view of the examples is in their rows.
    """
    if not (beliefs := _beliefs(standing)):
        return None
    table, method = beliefs.now, standing.method
    return Quality(
        f=overall(table, method, "f"),
        precision=overall(table, method, "precision"),
        recall=overall(table, method, "recall"),
        errors=summarise((table.fp + table.fn).sum(1)),
        right=right_share(table),
        found=found_share(table),
        labels=by_label(table, standing.scheme.names, method),
        curve=curve(beliefs, first, has_examples),
        forecast=look_ahead(beliefs),
    )


def _beliefs(standing: Standing) -> Beliefs | None:
    if not len(standing.pool) or not standing.scheme.names or standing.is_mostly_bulk:
        return None
    settled = not len(standing.waiting) and standing.answers.known[standing.answers.examples :].all()
    return Beliefs(standing) if settled or can_estimate(standing) else None
