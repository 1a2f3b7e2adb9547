"""What the calibrators believe before any answer. A few hundred answers override it."""

from collections.abc import Sequence

from ranking import constants
from ranking.auto.calibration import Prior

MANY = 3  # Fewer labels than this ask one yes-or-no question, or little more.
BY_LABEL = ("one", "terms root", "context root", "keyword", "share", "likeness")


def prior(label_count: int, embedded: bool) -> Prior:
    if label_count < MANY:
        return Prior(constants.ONE_QUESTION, {"one": 3.0}, scale_spread=0.12)
    return Prior(
        constants.MANY_LABELS if embedded else constants.MANY_LABELS_ON_TERMS, {"one": 1.8}, BY_LABEL
    )


def trust_prior(sources: Sequence[str]) -> Prior:
    """Sources differ far more in how often they are right than in what gives their errors away."""
    own = [f"source {name}" for name in sources]
    spreads = {"one": 1.5, "said": 1.7} | dict.fromkeys(own, 0.5)
    return Prior(constants.TRUST | dict.fromkeys(own, 0.0), spreads, ("one", "said"))
