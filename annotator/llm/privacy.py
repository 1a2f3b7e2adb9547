"""Which documents may leave for the LLM, or be shown in a prompt."""

from django.db.models import QuerySet

from annotator.review.blindness import sealed
from corpus.models import Document, Project
from corpus.projects import documents_of


def sendable(project: Project) -> QuerySet[Document]:
    """None that awaits a blind reading, as a lead sees prompts and answers. Never read `answer_key`."""
    return documents_of(project).exclude(sealed(project))
