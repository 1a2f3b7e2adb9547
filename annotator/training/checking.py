"""The scores of the models that a project checks, worked out with each refresh for the dashboard."""

from dataclasses import dataclass

from ranking.estimates.figures import found_share, overall, right_share
from ranking.estimates.scoring import Within
from ranking.ranges import Estimate
from ranking.standing import Standing
from ranking.suggestions import Suggestions


@dataclass(frozen=True)
class CheckedModel:
    """On the `documents` that it answered. `right` and `found` are as in `ranking.estimates.Quality`."""

    name: str
    documents: int
    f: Estimate
    right: Estimate
    found: Estimate


def checked_models(standing: Standing, sources: tuple[Suggestions, ...]) -> list[CheckedModel]:
    """Best first, as on the scorecard, and without those that cannot be judged yet."""
    models, beliefs = [], None
    for source in sources:
        if beliefs is None or (beliefs.inside != source.given).any():
            beliefs = Within(standing, source.given)
        if beliefs.can_judge:
            table, documents = beliefs.judge(source), int(source.given.sum())
            scores = overall(table, standing.method), right_share(table), found_share(table)
            models.append(CheckedModel(source.name, documents, *scores))
    return sorted(models, key=lambda model: -model.f.value)
