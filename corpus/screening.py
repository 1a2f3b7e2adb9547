"""What a screening project stores: one label, which an inclusion has and an exclusion has not."""

from corpus.catalog import Catalog, Entry
from corpus.errors import Refusal
from corpus.models import Project

LOOKED_UP = "looked-up"  # The batch of an answer on a document that the queue had not served.


def sought(catalog: Catalog) -> Entry:
    return next(iter(catalog.labels.values()))


def require_free_labels(project: Project) -> None:
    if project.is_screening:
        raise Refusal(
            "A screening project has the one label “relevant”. "
            "Its criteria and its reasons for exclusion are in Settings."
        )


def refuse_in_screening(project: Project, what: str) -> None:
    """For what presumes that the machine's answers are kept."""
    if project.is_screening:
        raise Refusal(f"A screening project has no {what}: only what a person has read is decided.")
