"""Lists: short documents with the same suggestion, to be read on one screen.

A list is read quickly and invites agreement, so nothing that measures quality is in one. Spot checks are
served alone before it, as many as there would have been among that many single documents.
"""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Length

from corpus.models import Document, Project

MOST_ROWS, FEWEST_ROWS = 10, 2
SHORT = 300  # Characters: three lines of a row.
MEASURED = 4 * MOST_ROWS  # The texts whose length is looked up for one list.


class Queued(NamedTuple):
    """A part of a `QueueEntry`."""

    document_id: int
    suggestion: str
    due_in: int | None


def take_turn(project: Project, head: list[Queued]) -> tuple[list[int], list[int]]:
    """From the free entries in order: the documents to serve alone, and then the rows of a list, if any."""
    rows = alike(head)
    alone = [] if rows else [entry.document_id for entry in head[:1]]
    for entry in head if rows else ():
        if entry.due_in is not None and entry.due_in < len(rows) + len(alone):
            alone.append(entry.document_id)
    # Rows come from all over the head, so the order itself would never get to the later spot checks.
    project.queue.filter(due_in__isnull=False).update(due_in=F("due_in") - len(rows) - len(alone))
    return alone, rows


def alike(head: list[Queued]) -> list[int]:
    """The first entry and the next with its suggestion, filled up from the next suggestion, and so on.

    Empty if the first entry cannot be in a list, as it must not wait behind those that can.
    """
    by_suggestion = defaultdict(list)
    for entry in head:
        if entry.due_in is None:
            by_suggestion[entry.suggestion].append(entry.document_id)
    ids = [pk for group in by_suggestion.values() for pk in group][:MEASURED]
    documents = Document.objects.filter(pk__in=ids).alias(length=Length("text"))
    short = set(documents.filter(length__lte=SHORT).values_list("pk", flat=True))
    rows = [pk for pk in ids if pk in short][:MOST_ROWS]
    return rows if len(rows) >= FEWEST_ROWS and rows[0] == head[0].document_id else []
