"""What a document's bulk acts amount to. `annotator.review.lifecycle` applies this to the unread."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from corpus.catalog import Catalog
from corpus.models import BulkAct, BulkMark, Document
from corpus.reviews import UNANSWERED


def acts_on(document_ids: Collection[int]) -> dict[int, tuple[BulkAct, ...]]:
    """For each of these documents, the acts that stand, oldest first."""
    marks = BulkMark.objects.filter(document__in=document_ids, act__undone_at=None).order_by("act")
    pairs = list(marks.values_list("document", "act"))
    acts, found = BulkAct.objects.in_bulk({act for _, act in pairs}), defaultdict(list)
    for document, act in pairs:
        found[document].append(acts[act])
    return {pk: tuple(found[pk]) for pk in document_ids}


def answer_from(acts: Iterable[BulkAct], catalog: Catalog) -> dict[str, Any]:
    """A document's `ANSWER_FIELDS`. Each act adds its labels, unless they have been retired."""
    fields, labels = UNANSWERED, set[int]()
    for act in acts:
        if (given := catalog.current(act.labels)) and not catalog.has_lost_choice(act.labels):
            labels = labels.difference(catalog.current(act.replaces)).union(given)
            fields = UNANSWERED | {
                "source": Document.Source.BULK,
                "labels": tuple(sorted(labels)),
                "newest_label": act.newest_label,
                "retired_labels": act.retired_labels,
            }
    return fields
