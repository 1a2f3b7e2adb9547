"""Asking the lead about a guessed single choice that people's answers go against."""

from dataclasses import dataclass

from annotator.visibility import visible_documents
from corpus.catalog import Catalog
from corpus.models import Document, LabelGroup, Project

RECURRING = 2
RECENT = 200


@dataclass(frozen=True)
class DoubtedGuess:
    group: LabelGroup
    documents: list[Document]  # Those whose trusted labels have several of the group's, or none.

    def __str__(self) -> str:
        where = f" in “{self.group.name}”" if self.group.name else ""
        return (
            f"Exactly one label{where} was a guess, and {len(self.documents)} answers have several or none. "
            "Allow any number, or correct those documents."
        )


def open_questions(project: Project) -> list[DoubtedGuess]:
    against = project.reviews.filter(breaks_guess=True, withdrawn_at=None).order_by("-pk")
    if len(ids := set(against.values_list("document", flat=True)[:RECENT])) < RECURRING:
        return []
    catalog, found = Catalog(project), dict[LabelGroup, list[Document]]()
    answered = visible_documents(project).filter(pk__in=ids, source=Document.Source.REVIEW)
    for document in answered.only("key", "labels", "newest_label").order_by("pk"):
        for group in catalog.broken_choices(document.labels, document.newest_label or 0):
            found.setdefault(group, []).append(document)
    return [
        DoubtedGuess(group, each)
        for group, each in found.items()
        if len(each) >= RECURRING and not group.confirmed
    ]
