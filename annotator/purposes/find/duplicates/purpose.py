"""A screening's duplicates: references go by all that they say, and other documents by their text."""

from collections.abc import Collection

import numpy as np
from django.contrib.auth.models import User

from annotator.jobs.kinds import MATCH
from annotator.purposes.duplicates import Duplicates
from annotator.purposes.find.duplicates.groups import regroup
from annotator.purposes.find.duplicates.judging import is_paired, part_group
from annotator.purposes.find.duplicates.merged_rows import further_records
from annotator.training.inputs import RunInputs
from corpus.duplicates import slices
from corpus.models import Document, Project
from corpus.references.fields import is_reference


class Papers(Duplicates):
    jobs_after_import = (MATCH,)

    def by_text(self, document_ids: Collection[int]) -> set[int]:
        parts = (Document.objects.filter(pk__in=some) for some in slices(list(document_ids)))
        return {
            pk for part in parts for pk, said in part.values_list("pk", "metadata") if not is_reference(said)
        }

    def as_learnt(self, inputs: RunInputs, by_text: np.ndarray) -> np.ndarray:
        return inputs.copies

    def follow_answer(self, project: Project, document: Document) -> None:
        """The paper still counts once, though another of its records may now stand for it."""
        if is_paired(document):
            regroup(project, [document.pk])

    def merged_rows(self, document_id: int) -> int:
        return further_records([document_id])

    def part(self, project: Project, user: User, original: Document) -> int:
        return part_group(project, original)
