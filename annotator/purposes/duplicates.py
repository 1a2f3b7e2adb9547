"""What a purpose takes for duplicates. What stands here goes by the text alone."""

from collections.abc import Collection

import numpy as np
from django.contrib.auth.models import User

from annotator.jobs.kinds import Kind
from annotator.training.inputs import RunInputs
from corpus.duplicates import set_duplicates_apart
from corpus.models import Document, Project


class Duplicates:
    jobs_after_import: tuple[Kind, ...] = ()  # Also after an undo.

    def by_text(self, document_ids: Collection[int]) -> set[int]:
        """Those that an equal text makes duplicates."""
        return set(document_ids)

    def as_learnt(self, inputs: RunInputs, by_text: np.ndarray) -> np.ndarray:
        """Each row's group, for the model to count once."""
        return by_text

    def follow_answer(self, project: Project, document: Document) -> None:
        """After a duplicate got an answer of its own, or any answer was undone."""

    def merged_rows(self, document_id: int) -> int:
        """The rows that were made part of a document as its duplicates."""
        return 0

    def part(self, project: Project, user: User, original: Document) -> int:
        """Returns how many duplicates there were."""
        return set_duplicates_apart(project, original) if original.copies.exists() else 0
