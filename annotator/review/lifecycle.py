"""The life cycle of a document. Every change of its state is made here, under the project's lock.

State         Its labels are          It is served          An answer
waiting       the suggestion          to anyone             makes it answered, or sealed
leased        the suggestion          to its holder         the same, whoever gives it
in bulk       what leads gave it      as a check of them    replaces them, as if it were waiting
sealed        the suggestion          to a second reader    by another makes it answered or disputed
answered      the latest answer       no more               replaces its author's own, or disputes another's
disputed      the latest answer       no more               the same, until a ruling or agreement ends it
ruled         the ruling              no more               is refused: only a lead's next ruling changes it
in an audit   withheld                blind, to one reader  counts for the audit if it was given blind
withdrawn     in no export            no more               is refused: no imported file holds the document

A rereading, which a lead asks for, replaces the answers before it and disputes none.

Reviews and bulk acts are only appended or withdrawn, and `settle` derives the state from them. So undoing a
change leaves the state that there would have been without it. Each change names what its author had `Seen`.
If that is out of date, the change is refused, or kept as a dispute, and its author is told.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.purposes.lookup import purpose_of
from annotator.review import assignments
from annotator.review.models import RECHOOSE, Assignment, Lease
from annotator.training.models import QueueEntry
from annotator.training.requests import overtake_figures, request_refresh
from annotator.training.suggestions import published_suggestions
from corpus import sql
from corpus.bulk_answers import acts_on, answer_from
from corpus.catalog import Catalog
from corpus.duplicates import share_with_copies
from corpus.errors import Refusal, Stale
from corpus.fields import LabelIds
from corpus.models import Document, Project, Review
from corpus.reviews import (
    ANSWER_FIELDS,
    LISTED,
    REREAD,
    SECOND_REVIEW,
    add_to_counts,
    deciding,
    disagree,
    in_force,
    is_reviewed_twice,
    reviews_of,
    tally,
)

LONGEST_NOTE, LONGEST_REASON = 10_000, 500
SETTLED_FIELDS = (*ANSWER_FIELDS, "corrected", "disputed", "needs_second_review", "original_id")
FIND = f"""SELECT d.id, d.key, d.example_labels, d.set_apart, d.{", d.".join(SETTLED_FIELDS)}
    FROM corpus_document d JOIN corpus_import i ON i.id = d.upload_id
    WHERE d.project_id = %s AND i.state = 'done' AND """
OWN_LEASE = "SELECT * FROM review_lease WHERE document_id = %s AND holder_id = %s"
RULED = "A lead has ruled on this document, and only a lead's next ruling changes that."
ANSWERED_ELSEWHERE = (
    "You have already answered this document in another window. Your history can change that."
)
DISPUTED = "Someone else has answered this document differently, so a lead will see a dispute."


@dataclass(frozen=True)
class Seen:
    """What was on the person's screen."""

    suggestion: LabelIds | None
    newest_label: int
    run_id: int | None = None
    chances: list[list[Any]] = field(default_factory=list)
    batch: str = ""  # Of the assignment that it was served for.
    at: float | None = None  # When it was served. A program that holds no lease names no time.
    flag: str | None = None  # The note of the person's own flag, if they had raised one.
    note: str = ""  # What the note box held.
    drawn_blind: bool = False  # The suggestion and the chances were hidden.

    @classmethod
    def from_lease(cls, lease: Lease) -> "Seen":
        suggestion, batch = (
            None if lease.is_for_audit else lease.suggestion,
            lease.assignment and lease.assignment.batch,
        )
        at = lease.created_at.timestamp()
        hint = suggestion, lease.newest_label, lease.run_id, lease.chances
        return cls(*hint, batch or "", at, drawn_blind=lease.drawn_blind)

    @property
    def is_blind(self) -> bool:
        return self.suggestion is None or self.drawn_blind

    @classmethod
    def unserved(cls, project: Project, document: Document, catalog: Catalog) -> "Seen":
        """For an answer that nobody asked for: what the document showed at the time."""
        if document.labels is not None:
            return cls(document.labels, catalog.newest_label)
        if entry := QueueEntry.objects.filter(document=document).first():
            return cls(entry.suggestion, catalog.newest_label, entry.run_id, entry.chances)
        published = published_suggestions(project).of(document.pk)
        return cls(published[0] if published else None, catalog.newest_label)


class Receipt(NamedTuple):
    review: Review
    is_new: bool = True
    notice: str = ""  # What its author should be told.


def find_document(project: Project, named: int | str) -> Document | None:
    """By its primary key, or by the id in its file. The text is not loaded."""
    column = "d.key" if isinstance(named, str) else "d.id"
    return next(iter(Document.objects.raw(f"{FIND}{column} = %s", [project.pk, named])), None)


def require_document(project: Project, document_id: int) -> Document:
    if document_id < 2**63 and (document := find_document(project, document_id)):
        return document
    raise Stale("That document is no longer in the project.")


def answer(
    project: Project,
    user: User,
    document: Document,
    labels: Iterable[int],
    catalog: Catalog,
    *,
    seen: Seen | None = None,
    kind: Review.Kind = Review.Kind.REVIEW,
    note: str = "",
    reason: str = "",
    listed: bool = False,
    seconds: float | None = None,
    request_key: UUID | None = None,
    replaces: UUID | None = None,
) -> Receipt:
    """If it refuses, it has changed nothing. It needs no lease, so no answer is lost to one that has run out.

    `replaces` is the key of the answer that the same screen gave before. `listed` is for a row of a list.
    """
    check_note(note)
    reviews = reviews_of(document, request_key)
    if request_key and (sent_before := sent_with(request_key, user, document, reviews)):
        return Receipt(sent_before, False, notice_for(sent_before, document))
    if seen is None and (lease := next(iter(Lease.objects.raw(OWN_LEASE, [document.pk, user.pk])), None)):
        seen = Seen.from_lease(lease)
    cards = purpose_of(project).cards
    seen = cards.shown(seen or Seen.unserved(project, document, catalog))
    valid = in_force(reviews, catalog)
    own = own_among(valid, user, ruling=kind == Review.Kind.RULING)
    asked = assignments.asked_of(document)
    assignment = assignments.answered_by(user, asked, reviews, seen.batch)
    # A reader who corrects their blind answer is still answering the audit.
    served_for = assignment or (own if own and own.answers_audit else None)
    for_audit = bool(served_for and served_for.blind)
    unassigned = LISTED if listed else cards.unserved_batch if seen.at is None else ""
    review = Review(
        project=project,
        document=document,
        reviewer=user,
        kind=Review.Kind.AUDIT if for_audit and kind == Review.Kind.REVIEW else kind,
        batch=served_for.batch if served_for else unassigned,
        labels=tuple(labels),
        newest_label=seen.newest_label,
        retired_labels=catalog.not_offered,
        note=note,
        reason=reason,
        suggestion=None if for_audit else seen.suggestion,
        run_id=seen.run_id,
        blind=for_audit or seen.drawn_blind,
        seconds=timezone.now().timestamp() - seen.at if seconds is None and seen.at else seconds,
        request_key=request_key,
        copy_of=document.original_id,
    )
    if is_ruled(valid, catalog) and not (for_audit or review.is_ruling):
        raise Stale(RULED)
    if (
        own
        and seen.at
        and own.created_at.timestamp() > seen.at
        and (not replaces or own.request_key != replaces)
    ):
        raise Stale(ANSWERED_ELSEWHERE)
    check_labels(review, catalog)
    check_reason(review, project)
    if own and not (request_key or assignment) and repeats(review, own, valid):
        return Receipt(own, False, notice_for(own, document))
    review.save()
    reviews.append(review)
    if assignment:
        asked.remove(assignment)
        assignment.delete()
    settle(project, document, catalog, reviews, asked, seen.chances)
    if document.labels is None or asked:  # Others may yet be served it, but this person is done with it.
        document.skips.filter(user=user).delete()
        Lease.objects.filter(document=document, holder=user).delete()
    assignments.follow_up(project, review)
    if review.copy_of:
        purpose_of(project).duplicates.follow_answer(project, document)
    return Receipt(review, True, notice_for(review, document))


def withdraw(project: Project, user: User, review: Review, catalog: Catalog) -> bool:
    """Take back one's own review, which stays in the history. Returns whether it had not been already."""
    if review.reviewer_id != user.pk:
        raise Refusal("Only its author can undo a review.")
    if review.withdrawn_at:
        return False
    document = require_document(project, review.document_id)
    reviews = reviews_of(document)
    left = [each for each in reviews if each != review and not each.withdrawn_at]
    if any(each.is_ruling and each.pk > review.pk for each in left):
        raise Stale("A lead has ruled on this document since, so that can no longer be undone.")
    if not any(each.batch == review.batch for each in left):
        assignments.ask_again(project, review)
    review.withdrawn_at = reviews[reviews.index(review)].withdrawn_at = timezone.now()
    review.save(update_fields=["withdrawn_at"])
    settle(project, document, catalog, reviews, reseal=any(each.batch == SECOND_REVIEW for each in reviews))
    assignments.follow_up(project, review)
    purpose_of(project).duplicates.follow_answer(project, document)
    if review.kind != Review.Kind.REVIEW:  # One review less moves the figures as little as one more.
        overtake_figures(project)
    return True


def settle(
    project: Project,
    document: Document,
    catalog: Catalog,
    reviews: list[Review] | None = None,
    asked: list[Assignment] | None = None,
    chances: Sequence[list[float]] = (),
    *,
    reseal: bool = False,
) -> None:
    """Derive the document's state from its reviews, and bring its copies, the counts and the queue in line.

    A caller passes what it has already read. `chances` are shown to a second reader.
    """
    reviews = reviews_of(document) if reviews is None else reviews
    asked = assignments.asked_of(document) if asked is None else asked
    valid, before = in_force(reviews, catalog), tally(document)
    # The first of two answers does not count until the second is in, so nothing can give it away.
    document.needs_second_review = (
        [review.kind for review in valid] == [Review.Kind.REVIEW]
        and (reseal or document.needs_second_review or not before["reviewed_count"])
        and not document.is_example
        and is_reviewed_twice(project, document.key)
        and bool(assignments.readers(project) - {valid[0].reviewer_id})
    )
    document.disputed = disagree(valid, catalog)
    take_labels(document, reviews, [] if document.needs_second_review else valid, catalog)
    document.changed_at = timezone.now()
    document.save(update_fields=[*SETTLED_FIELDS, "changed_at"])
    change = tally(document)
    change.subtract(before)
    if sql.rows("SELECT 1 FROM corpus_document WHERE original_id = %s LIMIT 1", document.pk):
        change.update(share_with_copies(document))
    add_to_counts(project, change)

    second = None
    if document.needs_second_review:
        # What a later review was shown may be its author's own earlier answer, which must not be passed on.
        second = {"suggestion": reviews[0].suggestion or (), "run_id": reviews[0].run_id, "chances": chances}
    assignments.keep(project, document, asked, SECOND_REVIEW, second)
    unchosen = document.labels and catalog.has_lost_choice(document.labels)
    assignments.keep(
        project, document, asked, RECHOOSE, {"suggestion": document.labels} if unchosen else None
    )
    if {review.kind for review in valid} != {Review.Kind.REVIEW}:  # Undone, audited or ruled on.
        assignments.keep(project, document, asked, REREAD, None)
    if document.labels is not None:
        sql.execute("DELETE FROM review_skip WHERE document_id = %s", document.pk)
        sql.execute("DELETE FROM review_lease WHERE document_id = %s AND assignment_id IS NULL", document.pk)
    request_refresh(project)


def unread(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Those whose state follows from bulk acts alone."""
    answers = Review.objects.filter(document=OuterRef("pk"), withdrawn_at=None)
    return documents.filter(~Exists(answers), example_labels=None, original=None)


def settle_unread(project: Project, document_ids: Collection[int], catalog: Catalog) -> int:
    """`settle` for thousands of `unread` documents at once. Returns how many have other labels now."""
    alike, changed = defaultdict(list), 0
    for pk, acts in acts_on(document_ids).items():
        alike[acts].append(pk)
    for acts, ids in alike.items():
        fields = answer_from(acts, catalog)
        members = Document.objects.filter(Q(pk__in=ids) | Q(original__in=ids))
        before = Counter(members.values_list("labels", flat=True))
        changed += sum(n for had, n in before.items() if (had and catalog.current(had)) != fields["labels"])
        members.update(**fields)
        waiting = 0 if fields["labels"] else before.total()
        add_to_counts(project, Counter(bulk_count=before[None] - waiting))
        if fields["labels"]:
            project.skips.filter(document__in=ids).delete()
        if fields["labels"] or before[None] < before.total():  # Their cards show other labels.
            project.queue.filter(document__in=ids).delete()
            project.leases.filter(document__in=ids, assignment=None).delete()
    return changed


def take_labels(document: Document, reviews: list[Review], counting: list[Review], catalog: Catalog) -> None:
    """From the reviews that count; else from its original, its file or bulk acts; else none."""
    given = [review for review in reviews if not review.withdrawn_at]
    document.original = original = None if given else original_of(document, reviews)
    answered_at, document.corrected = document.answered_at, False
    for name in ANSWER_FIELDS:
        setattr(document, name, original and getattr(original, name))
    document.source = document.source or Document.Source.SUGGESTION
    if counting:
        last = deciding(counting)
        document.source, document.answered_at = Document.Source.REVIEW, answered_at or timezone.now()
        document.labels, document.newest_label = last.labels, last.newest_label
        document.retired_labels = last.retired_labels
        # Later reviews start from a person's answer, so only the first shows what the machine had.
        shown = given[0].suggestion
        document.corrected = shown is not None and catalog.current(shown) != catalog.current(last.labels)
    elif document.is_example and not given and not has_lapsed(document.example_labels, catalog):
        document.source, document.labels = Document.Source.EXAMPLE, document.example_labels
    elif not (document.is_example or given or original):
        for name, value in answer_from(acts_on([document.pk])[document.pk], catalog).items():
            setattr(document, name, value)


def has_lapsed(labels: LabelIds, catalog: Catalog) -> bool:
    return catalog.has_lost_choice(labels) and not catalog.current(labels)


def original_of(document: Document, reviews: list[Review]) -> Document | None:
    """A copy that has answers of its own stands alone, and joins its group again when they are undone."""
    earlier = document.original_id or next((review.copy_of for review in reviews if review.copy_of), None)
    if not earlier or document.set_apart or document.is_example or document.copies.exists():
        return None
    group = Document.objects.filter(Q(pk=earlier) | Q(copies=earlier), original=None, example_labels=None)
    return group.filter(project__isnull=False).only(*ANSWER_FIELDS).exclude(pk=document.pk).first()


def is_ruled(valid: list[Review], catalog: Catalog) -> bool:
    return bool(valid) and valid[0].is_ruling and not catalog.has_lost_choice(valid[0].labels)


def own_among(valid: list[Review], user: User, *, ruling: bool = False) -> Review | None:
    return next((each for each in valid if (each.reviewer_id, each.is_ruling) == (user.pk, ruling)), None)


def sent_with(request_key: UUID, user: User, document: Document, reviews: list[Review]) -> Review | None:
    review = next((each for each in reviews if each.request_key == request_key), None)
    if review and (review.reviewer_id, review.document_id) != (user.pk, document.pk):
        raise Refusal(f"That request_key belongs to another review. Send a new one for {document.key}.")
    return review


def repeats(review: Review, own: Review, valid: list[Review]) -> bool:
    """A program that sends a review again, because the reply was lost, changes nothing."""
    compared = "labels", "note", "reason", "newest_label"
    is_same = all(getattr(own, name) == getattr(review, name) for name in compared)
    return is_same and not (review.is_ruling and len(valid) > 1)


def check_note(note: str) -> None:
    if len(note) > LONGEST_NOTE:
        raise Refusal(f"A note can have {LONGEST_NOTE:,} characters, and this one has {len(note):,}.")


def check_reason(review: Review, project: Project) -> None:
    """It need not be among the project's reasons: a lead may have changed them while the person read."""
    if review.reason:
        purpose_of(project).require("reasons")
        if review.labels:
            raise Refusal("Only an exclusion can have a reason.")
    if len(review.reason) > LONGEST_REASON:
        raise Refusal(f"A reason can have {LONGEST_REASON} characters, not {len(review.reason):,}.")


def check_labels(review: Review, catalog: Catalog) -> None:
    """A label retired while the person read is dropped. Only a confirmed single choice is enforced."""
    if catalog.has_lost_choice(review.labels):
        raise Stale("The label that you chose has just been retired. Choose another.")
    review.labels = catalog.current(review.labels)
    for group in catalog.broken_choices(review.labels, review.newest_label):
        if group.confirmed:
            where = f" in “{group.name}”" if group.name else ""
            raise Refusal(
                f"Choose exactly one label{where}, not {catalog.count_in(group.pk, review.labels)}."
            )
        review.breaks_guess = True


def notice_for(review: Review, document: Document) -> str:
    """An audit's reader learns nothing of other answers, as they may yet correct their own."""
    return DISPUTED if document.disputed and not review.answers_audit else ""
