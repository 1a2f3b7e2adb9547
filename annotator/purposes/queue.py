"""What a purpose asks of the engine, and publishes of its answer."""

from typing import Any

import numpy as np
from django.db.models import QuerySet
from scipy import sparse

from annotator.jobs.kinds import EXPLAIN, Kind
from annotator.quality.audit.weighing import within_audits
from annotator.quality.planner.advice import stop_to_hold
from annotator.quality.planner.goals import aim_of, goal_of
from annotator.training.assessment import Assessment
from annotator.training.figures import CheckedModel
from annotator.training.inputs import RunInputs
from corpus.models import Document, Project
from corpus.projects import current
from ranking.problem import Answers, Method, Scheme
from ranking.screening.reading import StopFacts
from ranking.standing import Standing


class Queue:
    jobs_after_training: tuple[Kind, ...] = (EXPLAIN,)

    def problem(self, project: Project, scheme: Scheme) -> tuple[Scheme, Method]:
        return scheme, Method(project.learner, project.order, project.average, project.beta)

    def aim(self, project: Project) -> str:
        """What the order is for, as the engine's refresh takes it."""
        return aim_of(project, goal_of(project))

    def decided(self, reviewed: QuerySet[Document]) -> QuerySet[Document]:
        """Those whose answer counts."""
        return reviewed

    def taught(self, inputs: RunInputs, answers: Answers) -> Answers:
        """What the model is fitted on. Its own suggestions, accepted unread, would only make it too sure."""
        hasty = inputs.hasty(answers)
        return answers.only(~np.isin(answers.rows, hasty.rows[hasty.unread > 0]))

    def stop_facts(self, inputs: RunInputs) -> StopFacts:
        return StopFacts()

    def head(self, assessment: Assessment, count: int) -> np.ndarray:
        """The rows to serve, in order."""
        rows = assessment.overview.queue(count, paying_only=assessment.routing is not None)
        if routing := assessment.routing:  # Unlike the order, it prices the labels given in bulk too.
            hard = routing.hardest()
            rows = np.append(rows, hard[~np.isin(hard, rows)])[:count]
            picked = ~np.isin(rows, assessment.overview.spot_checks)
            rows[picked] = hard[~np.isin(hard, rows[~picked])][: picked.sum()]
        return assessment.inputs.copies[rows]

    def suggested(self, standing: Standing) -> sparse.csr_array:
        """The labels to publish: bool (documents, labels)."""
        return standing.decided

    def figures(self, assessment: Assessment) -> dict[str, Any]:
        """Its own fields of `Figures`, as JSON."""
        held_for = stop_to_hold(current(assessment.inputs.project.pk))
        return within_audits(assessment, self.checked_models(assessment.standing)) | {"held_for": held_for}

    def checked_models(self, standing: Standing) -> list[CheckedModel]:
        return []
