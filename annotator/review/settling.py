"""Settling documents again when the rules change under them. Callers hold the project's lock."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import SETTLE
from annotator.jobs.queue import enqueue
from annotator.review.assignments import open_stranded, readers
from annotator.review.lifecycle import settle
from corpus.catalog import Catalog
from corpus.models import Document, Project
from corpus.reviews import SECOND_REVIEW, is_reviewed_twice

DOCUMENTS_AT_ONCE = 50  # Reviewers wait for the lock meanwhile.


def readers_changed(project: Project) -> None:
    """After the members or the share of double review changed: nothing waits for who is not there."""
    present = readers(project)
    gone = User.objects.exclude(pk__in=present).exclude(is_superuser=True, is_active=True)
    project.leases.filter(holder__in=gone).delete()
    project.skips.filter(user__in=gone).delete()
    open_stranded(project)
    firsts = project.reviews.filter(document__assignments__batch=SECOND_REVIEW, withdrawn_at=None)
    stranded = {
        pk
        for pk, key, first in firsts.values_list("document", "document__key", "reviewer")
        if not (present - {first} and is_reviewed_twice(project, key))
    }
    settle_again(project, sorted(stranded))


def settle_again(project: Project, document_ids: Sequence[int]) -> None:
    """The first few at once, and the rest in a job."""
    settle_batch(project, document_ids[:DOCUMENTS_AT_ONCE])
    if rest := list(document_ids[DOCUMENTS_AT_ONCE:]):
        enqueue(SETTLE, project, document_ids=rest)


def settle_rest(attempt: Attempt, document_ids: list[int]) -> None:
    for start in range(0, len(document_ids), DOCUMENTS_AT_ONCE):
        with attempt.writing() as project:
            settle_batch(project, document_ids[start : start + DOCUMENTS_AT_ONCE])
        attempt.report(start / len(document_ids))


def settle_batch(project: Project, document_ids: Sequence[int]) -> None:
    catalog = Catalog(project)
    documents = Document.objects.filter(project=project, pk__in=document_ids, original=None)
    for document in documents.defer("text", "metadata"):
        settle(project, document, catalog)
