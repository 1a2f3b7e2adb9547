"""Checking a model."""

from annotator.projects.checklist import Step, importing, reviewing
from annotator.projects.navigation import EXPORT, SCORECARD, SHARES, TABS
from annotator.purposes.base import Purpose
from annotator.purposes.cards import Cards
from annotator.purposes.dashboard import Dashboard
from annotator.purposes.queue import Queue
from annotator.purposes.samples.chats import CHATS
from annotator.quality.planner.models import Goal
from annotator.teams.models import Role
from annotator.training.figures import CheckedModel
from corpus.models import Project
from ranking.estimates.scoring import score, within
from ranking.standing import Standing


class CheckQueue(Queue):
    def checked_models(self, standing: Standing) -> list[CheckedModel]:
        """Best first, as on the scorecard, and without those that cannot be judged yet."""
        models, worlds = [], None
        for source in standing.sources:
            if worlds is None or (worlds.inside != source.given).any():
                worlds = within(standing, source.given)
            if worlds.can_judge:
                its = score(worlds, source)
                models.append(CheckedModel(source.name, its.documents, its.f, its.right, its.found))
        return sorted(models, key=lambda model: -model.f.value)


class CheckCards(Cards):
    """Someone who sees a model's answer leans towards it, and so raises the score that is being measured."""

    usual_blind_share = 1.0
    blind_for_programs = True


class CheckDashboard(Dashboard):
    offers_margin = True


class Checking(Purpose):
    name = Project.Purpose.CHECK
    you_have = "Texts that a classifier or an LLM has labelled."
    you_get = "How often it is right, where it fails, and which model is better."
    sample, sample_is = CHATS, "chats, routed by two models"
    goal = (Goal.Kind.MARGIN, 0.03)
    aim = "score"
    queue = CheckQueue()
    cards = CheckCards()
    dashboard = CheckDashboard()
    tabs = TABS | {"Results": [SCORECARD, SHARES, EXPORT]}
    results_page = "scorecard"

    def steps(self, project: Project) -> list[Step]:
        """A model can be checked on documents that all have their labels."""
        return [
            importing(
                project,
                "Add your texts",
                "One row a text, with a column for each model’s labels.",
                usable=project.document_count,
            ),
            Step(
                "Add the model’s labels",
                "Import a file that has them, and mark their column as suggestions in the preview.",
                "Import its labels",
                "imports",
                project.sources.exists(),
                Role.ADMIN,
            ),
            reviewing(project, "Give the right answer. Each text is drawn at random, to measure the model."),
            Step(
                "See the scorecard",
                "Each model’s score, and where it goes wrong.",
                "See the scorecard",
                "scorecard",
            ),
        ]
