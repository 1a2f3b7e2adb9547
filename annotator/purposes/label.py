"""Labelling a pile of texts, and reporting on it."""

from annotator.projects.checklist import Step, importing, reviewing
from annotator.purposes.base import Purpose
from annotator.purposes.samples.survey import SURVEY
from annotator.quality.planner.models import Goal
from corpus.models import Project


class Labelling(Purpose):
    name = Project.Purpose.LABEL
    you_have = "Survey answers, tickets or any other texts, with or without labels."
    you_get = "Every text labelled, and how common each label is."
    sample, sample_is = SURVEY, "answers to a passenger survey"
    goal = (Goal.Kind.F, 0.95)

    def steps(self, project: Project) -> list[Step]:
        return [
            importing(
                project,
                "Add your texts",
                "A spreadsheet will do. Any labels in it are learnt from.",
                usable=project.pool_count,
            ),
            Step(
                "Choose the labels",
                "Type your own, or have themes proposed from the texts.",
                "Choose the labels",
                "labels",
                project.labels.filter(retired=False).exists(),
            ),
            reviewing(project, "Correct the suggested labels. The ones that teach most come first."),
            Step(
                "See the results",
                "How common each label is, overall and by any column.",
                "See the results",
                "results",
            ),
        ]
