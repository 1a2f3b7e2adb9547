"""What a screening project stores: one label, which an inclusion has and an exclusion has not."""

from corpus.errors import Refusal
from corpus.models import Project

LOOKED_UP = "looked-up"  # The batch of an answer on a document that the queue had not served.


def require_free_labels(project: Project) -> None:
    if project.is_screening:
        raise Refusal(
            "A screening project has the one label “relevant”. "
            "Its criteria and its reasons for exclusion are in Settings."
        )
