"""Lists: short documents with the same suggestion, to be read on one screen.

A list is read quickly and invites agreement, so nothing that measures quality is in one. Spot checks are
served alone before it, as many as there would have been among that many single documents, and so is each
of its rows that is drawn blind.
"""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Length

from annotator.review.blind import Draw
from corpus.models import Document, Project

MOST_ROWS, FEWEST_ROWS = 10, 2
SHORT = 300  # Characters: three lines of a row.
MEASURED = 4 * MOST_ROWS  # The texts whose length is looked up for one list.


class Queued(NamedTuple):
    """A part of a `QueueEntry`."""

    document_id: int
    suggestion: str
    due_in: int | None


def take_turn(project: Project, head: list[Queued], draw: Draw) -> tuple[list[int], list[int]]:
    """From the free entries in order: the documents to serve alone, and then the rows of a list, if any."""
    alone: list[int] = []
    rows: list[int] = []
    for pk in alike(head):
        if len(rows) < MOST_ROWS:
            (alone if draw.is_blind(pk) else rows).append(pk)
    # The first entry must not wait behind those that can be in a list.
    if len(rows) < FEWEST_ROWS or head[0].document_id not in alone + rows:
        alone, rows = [head[0].document_id], []
    for entry in head if rows else ():
        if entry.due_in is not None and entry.due_in < len(rows) + len(alone):
            alone.append(entry.document_id)
    # Rows come from all over the head, so the order itself would never get to the later spot checks.
    project.queue.filter(due_in__isnull=False).update(due_in=F("due_in") - len(rows) - len(alone))
    return alone, rows


def alike(head: list[Queued]) -> list[int]:
    """The short ones with the first entry's suggestion, then those with the next suggestion, and so on."""
    by_suggestion = defaultdict(list)
    for entry in head:
        if entry.due_in is None:
            by_suggestion[entry.suggestion].append(entry.document_id)
    ids = [pk for group in by_suggestion.values() for pk in group][:MEASURED]
    documents = Document.objects.filter(pk__in=ids).alias(length=Length("text"))
    short = set(documents.filter(length__lte=SHORT).values_list("pk", flat=True))
    return [pk for pk in ids if pk in short]
