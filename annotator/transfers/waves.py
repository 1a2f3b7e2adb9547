"""A project that is delivered in waves: holding a file's labels, and finding what has changed since."""

from datetime import datetime

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Q
from scipy import sparse

from annotator.training.changes import suggestions_changed
from annotator.training.history import label_fields
from annotator.training.models import Delivery
from annotator.training.requests import overtake_figures
from annotator.training.suggestions import published_suggestions
from corpus.errors import Refusal, require_current, version_of
from corpus.exporting import finished_import
from corpus.models import Document, Import, Project
from corpus.projects import documents_of, ids_of, locked, log_change
from ranking.history import KeptLabels


def delivery_of(upload: Import) -> Delivery | None:
    return Delivery.objects.filter(upload=upload).select_related("marked_by").defer("labels").first()


def version_of_delivery(delivery: Delivery | None) -> str:
    return version_of(delivery and delivery.marked_at)


def set_delivered(
    project: Project, actor: User, import_id: int, *, delivered: bool, seen: str | None
) -> None:
    """Marking a file again changes nothing."""
    with locked(project.pk) as project:
        delivery = delivery_of(upload := finished_import(project, import_id))
        require_current(
            seen, version_of_delivery(delivery), f"Someone has changed the mark on {upload.file_name}."
        )
        if delivered == bool(delivery):
            return
        if delivery:
            delivery.delete()
            log_change(project, actor, f"Took back the delivery of {upload.file_name}")
        else:
            labels = label_fields(suggestions_now(project, upload))
            Delivery.objects.create(upload=upload, marked_by=actor, **labels)
            log_change(project, actor, f"Marked {upload.file_name} as delivered")
        overtake_figures(project)


def suggestions_now(project: Project, upload: Import) -> KeptLabels:
    """As an export has them. A reviewed document keeps what its reviewer was shown, in case of an undo."""
    suggested, documents = published_suggestions(project), upload.held_documents
    ids = ids_of(documents)
    if not np.isin(ids, suggested.document_ids).all():
        raise Refusal(f"Some documents of {upload.file_name} have no labels yet. Wait for the model.")
    reviews = project.reviews.filter(withdrawn_at=None).exclude(suggestion=None).order_by("-pk")
    first_shown = dict(reviews.values_list("document", "suggestion"))
    answered = documents.filter(source=Document.Source.REVIEW).values_list("pk", "original")
    shown = {pk: first_shown[read] for pk, original in answered if (read := original or pk) in first_shown}
    owners = np.repeat(suggested.document_ids, np.diff(suggested.bounds))
    kept = suggested.chosen & np.isin(owners, ids) & ~np.isin(owners, list(shown))
    others = np.array([(pk, label) for pk, labels in shown.items() for label in labels or ()], np.int64)
    owners, labels = np.hstack([[owners[kept], suggested.label_ids[kept]], others.reshape(-1, 2).T])
    label_ids, columns = np.unique(labels, return_inverse=True)
    cells = np.ones(len(owners), bool), (ids.searchsorted(owners), columns)
    return KeptLabels(ids, label_ids, sparse.csr_array(cells, (len(ids), len(label_ids))))


def changed_since(project: Project, since: datetime) -> np.ndarray:
    """The ids of the documents whose exported row may have changed, in more than its probabilities."""
    if project.removed_at and project.removed_at >= since:
        raise Refusal(
            f"An import was undone at {project.removed_at:%Y-%m-%d %H:%M} UTC, and an export of changes "
            "cannot show the documents that went. Export everything once."
        )
    documents = documents_of(project)
    if project.relabelled_at >= since:
        return ids_of(documents)
    found = [
        ids_of(documents.filter(Q(changed_at__gte=since) | Q(upload__finished_at__gte=since))),
        np.setdiff1d(suggestions_changed(project, since), ids_of(documents.exclude(labels=None))),
    ]
    # Their rows were withheld, and then released.
    for sample in project.audits.exclude(ended_at__lt=since).values_list("sample", flat=True):
        found.append(ids_of(documents.filter(Q(pk__in=sample) | Q(original__in=sample))))
    return np.unique(np.concatenate(found))
