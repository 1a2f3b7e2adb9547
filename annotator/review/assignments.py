"""Documents that are asked for, and who may answer them. Callers hold the project's lock."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.jobs.kinds import CERTIFY
from annotator.jobs.queue import enqueue
from annotator.review.models import DOUBTFUL, Assignment
from annotator.training.models import Care
from corpus.duplicates import group_of
from corpus.errors import Refusal
from corpus.models import Document, Project, Review
from corpus.reviews import REREAD, SECOND_REVIEW


def readers(project: Project) -> set[int]:
    """Who can be waited for."""
    return set(project.members.filter(user__is_active=True).values_list("user", flat=True))


def kept_from(user: User) -> Q:
    """The condition on assignments that need another reader than this one."""
    own = Review.objects.filter(reviewer=user, withdrawn_at=None)
    has_read = Q(shown_to=user)
    for document in ("document", "document__original"):
        has_read |= Q(Exists(own.filter(document=OuterRef(document))))
    # A copy that was answered by itself has left its group.
    has_read |= Q(document__in=own.filter(copy_of__isnull=False).values("copy_of"))
    return Q(independent=True) & has_read


def asked_of(document: Document) -> list[Assignment]:
    """A blind reading first."""
    query = "SELECT * FROM review_assignment WHERE document_id = %s ORDER BY blind DESC, id"
    return list(Assignment.objects.raw(query, [document.pk]))


def answered_by(user: User, asked: list[Assignment], reviews: list[Review], batch: str) -> Assignment | None:
    """A blind one is answered only by someone who was served it, as `batch` says."""
    own = [review for review in reviews if review.reviewer_id == user.pk]
    has_read = any(not review.withdrawn_at for review in own)
    served = {batch, *(review.batch for review in own)}  # An answer that was undone may be saved again.
    for each in asked:
        if not (each.independent and has_read) and (each.batch in served or not each.blind):
            return each
    return None


def keep(
    project: Project, document: Document, asked: list[Assignment], batch: str, hint: dict[str, Any] | None
) -> None:
    """Have the document asked for in this batch if there is a hint to show, and not otherwise."""
    present = next((each for each in asked if each.batch == batch), None)
    if present and not hint:
        present.delete()
    elif hint and not present:
        project.assignments.create(document=document, batch=batch, independent=batch == SECOND_REVIEW, **hint)


def ask_again(project: Project, review: Review) -> None:
    """For a review that is being withdrawn, and is its batch's only one on the document."""
    hint = {"suggestion": review.suggestion or (), "run_id": review.run_id}
    if review.batch == DOUBTFUL:
        project.assignments.get_or_create(document=review.document, batch=DOUBTFUL, defaults=hint)
    elif review.batch == REREAD:
        replaced = review.document.reviews.filter(withdrawn_at=None, pk__lt=review.pk).order_by("pk").last()
        if replaced and project.cares.filter(user=replaced.reviewer_id, finding__in=Care.NAMED).exists():
            terms = {"shown_to_id": replaced.reviewer_id, "independent": replaced.reviewer != review.reviewer}
            project.assignments.get_or_create(document=review.document, batch=REREAD, defaults=hint | terms)
    elif review.answers_audit:
        if not project.assignments.filter(batch=review.batch).exists():
            raise Refusal(
                "The audit has ended, so its answers cannot be undone. You can still correct this one."
            )
        earlier = review.document.reviews.filter(reviewer=review.reviewer_id, withdrawn_at=None)
        independent = has_team(project) and not earlier.exclude(pk=review.pk).exists()
        project.assignments.create(
            document=review.document, batch=review.batch, blind=True, independent=independent
        )


def follow_up(project: Project, review: Review) -> None:
    """An audit's result is worked out once its last answer is in, and again after any correction."""
    if review.answers_audit and not project.assignments.filter(batch=review.batch).exists():
        enqueue(CERTIFY, project, batch=review.batch)


def ask_blind(project: Project, batch: str, document_ids: list[int]) -> None:
    """People repeat their own mistakes, so in a team a document is kept from all who have seen it."""
    leases = project.leases.filter(document__in=document_ids)
    holders, independent = dict(leases.values_list("document", "holder")), has_team(project)
    leases.delete()  # Their cards show suggestions.
    Assignment.objects.bulk_create(
        Assignment(
            project=project,
            document_id=pk,
            batch=batch,
            blind=True,
            independent=independent,
            shown_to_id=holders.get(pk),
        )
        for pk in document_ids
    )
    open_stranded(project)


def has_team(project: Project) -> bool:
    """Whether more than one of its present members has reviewed."""
    own = project.reviews.filter(reviewer=OuterRef("user"), withdrawn_at=None)
    return project.members.filter(Exists(own), user__is_active=True).count() > 1


def open_stranded(project: Project) -> None:
    """An audit or a rereading prefers another reader, but must not wait for one who is not there."""
    stranded = project.assignments.filter(Q(blind=True) | Q(batch=REREAD), independent=True)
    for user in User.objects.filter(pk__in=readers(project)):
        if not stranded.exists():
            return
        stranded = Assignment.objects.filter(
            kept_from(user), pk__in=list(stranded.values_list("pk", flat=True))
        )
    stranded.update(independent=False)


def kept(project: Project, batch: str) -> QuerySet[Assignment]:
    """Those of a batch that someone is kept from."""
    read = Review.objects.filter(
        Q(document=OuterRef("document")) | Q(document=OuterRef("document__original"))
    )
    seen = Exists(read.filter(withdrawn_at=None)) | Q(shown_to__isnull=False)
    seen |= Q(document__in=project.reviews.filter(withdrawn_at=None, copy_of__isnull=False).values("copy_of"))
    return project.assignments.filter(seen, batch=batch, independent=True)


def blind_answers(batch: str, document_ids: Collection[int]) -> dict[int, Review]:
    """By document, its reader's answer as it finally stands."""
    answers = Review.objects.filter(document__in=document_ids, batch=batch, withdrawn_at=None)
    return {review.document_id: review for review in answers.select_related("reviewer").order_by("pk")}


def count_seen_before(answers: dict[int, Review]) -> int:
    """How many of these blind readers had reviewed the document, or any copy of it."""
    groups = dict(Document.objects.filter(pk__in=answers).values_list("pk", group_of()))
    groups |= {pk: review.copy_of for pk, review in answers.items() if review.copy_of}
    earlier = defaultdict(list)
    for ids in (list(groups), list(groups.values())):
        for review in Review.objects.filter(document__in=ids).only("document", "reviewer", "batch"):
            earlier[review.document_id, review.reviewer_id].append(review)
    for review in Review.objects.filter(copy_of__in=groups.values()).only("copy_of", "reviewer", "batch"):
        earlier[review.copy_of or 0, review.reviewer_id].append(review)
    return sum(
        any(
            each.pk < review.pk and each.batch != review.batch
            for document in (pk, groups[pk])
            for each in earlier[document, review.reviewer_id]
        )
        for pk, review in answers.items()
    )
