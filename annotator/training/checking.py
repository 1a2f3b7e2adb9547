"""The scores of the models that a project checks, worked out with each refresh for the dashboard."""

from annotator.training.figures import CheckedModel
from ranking.estimates.figures import found_share, overall, right_share
from ranking.estimates.scoring import Within
from ranking.standing import Standing
from ranking.suggestions import Suggestions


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
