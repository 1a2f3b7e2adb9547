"""Labels that were corrected in one of our exports become reviews by the person who imports it."""

from contextlib import suppress
from uuid import NAMESPACE_OID, UUID, uuid5

from annotator.jobs.attempts import Attempt
from annotator.review.lifecycle import Seen, answer, require_document, withdraw
from annotator.visibility import hidden_among
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Import, Review
from corpus.tables import batched

AT_ONCE = 25  # Reviewers wait for the lock meanwhile.


def corrections_of(upload: Import) -> list[tuple[int, UUID, tuple[int, ...]]]:
    """Each one's document, its review's key and its labels. By that key it is saved only once."""
    rows = upload.rows.exclude(correction=None).order_by("pk").values_list("document", "correction")
    return [
        (pk, uuid5(NAMESPACE_OID, f"{upload.pk} {upload.created_at} {pk}"), ids or ()) for pk, ids in rows
    ]


def save_corrections(attempt: Attempt, upload: Import) -> None:
    refused = []
    for some in batched(corrections_of(upload), AT_ONCE):
        with attempt.writing() as project:
            catalog, ids = Catalog(project), [pk for pk, *_ in some]
            hidden = hidden_among(project, ids)
            saved = set(
                Review.objects.filter(request_key__in=[key for _, key, _ in some]).values_list("document")
            )
            for pk, key, labels in (each for each in some if (each[0],) not in saved):
                document = require_document(project, pk)
                try:
                    if pk in hidden:
                        raise Refusal("It awaits a blind reading.")
                    seen = Seen.unserved(project, document, catalog)  # Whatever card they may hold of it.
                    answer(project, upload.uploaded_by, document, labels, catalog, seen=seen, request_key=key)
                except Refusal as refusal:
                    refused.append(f"“{document.key}”: {refusal}")
    if refused:
        note = f"Corrections that were not taken: {len(refused):,}. {' '.join(refused[:3])}"
        with attempt.writing():
            Import.objects.filter(pk=upload.pk).update(notes=[*dict.fromkeys([*upload.notes, note])])


def withdraw_corrections(attempt: Attempt, upload: Import) -> None:
    """They stay in the history. One that a lead has ruled on since has no say any more."""
    for some in batched(corrections_of(upload), AT_ONCE):
        with attempt.writing() as project:
            catalog = Catalog(project)
            for review in project.reviews.filter(request_key__in=[key for _, key, _ in some]):
                with suppress(Refusal):
                    withdraw(project, review.reviewer, review, catalog)
